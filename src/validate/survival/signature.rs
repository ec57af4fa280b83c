//! Weighted signatures: their scores, who they were fitted on, and random signatures to set beside them.

use ndarray::Array2;

use super::patients::Patients;
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark},
    fail,
    job::wire,
    numeric::{
        random::Random,
        vector::{Moments, add_scaled, row, row_mut, standardise_rows},
    },
    stats::{
        survival::{Survival, Z_95},
        tails::LnP,
    },
    study::{Signature, Study, rounded},
};

/// Random signatures times their genes times patients; about what can be done between two redraws.
const DRAW_BUDGET: usize = 30_000_000;
/// Random signatures draw from a random pool of at least this many genes, so that few need standardising.
const LEAST_POOL: usize = 1000;

/// Recognises a cohort's outcomes whatever the unit of time, without naming or describing any patient.
pub fn fingerprint(survival: &Survival) -> String {
    let mut outcomes: Vec<(f64, bool)> = survival.times.iter().copied().zip(survival.events.iter().copied()).collect();
    outcomes.sort_by(|(a_time, a_event), (b_time, b_event)| a_time.total_cmp(b_time).then(a_event.cmp(b_event)));
    format!("outcomes-{}", &wire::digest(&outcomes.iter().map(|&(_, event)| event).collect::<Vec<_>>())[..12])
}

impl Signature {
    /// Whether each sample is of a patient that the signature was fitted on, as far as that can be told: the whole
    /// study and each clinical group are tried, under `patients`' endpoint and every recognised one.
    pub(super) fn fitted_samples(&self, study: &Study, patients: &Patients) -> Vec<bool> {
        let mut is_fitted = vec![false; study.samples.len()];
        if self.fitted_on.is_empty() {
            return is_fitted;
        }
        let recognised =
            study.endpoints.iter().filter_map(|endpoint| study.outcomes(&endpoint.time, &endpoint.event).ok());
        let recognised = recognised.map(|outcomes| Patients::new(outcomes, ""));
        let columns: Vec<_> = study.clinical.attributes.iter().filter(|column| column.is_category()).collect();
        for all in recognised.chain([patients.clone()]) {
            let groups = columns.iter().flat_map(|column| all.levels(column)).map(|(_, members)| members);
            for group in groups.chain([all.positions(|_| true)]) {
                if self.fitted_on.contains(&fingerprint(&all.baseline.survival.select(&group))) {
                    group.iter().for_each(|&at| is_fitted[study.patients[all.samples[at]]] = true);
                }
            }
        }
        study.patients.iter().map(|&patient| is_fitted[patient]).collect()
    }

    /// The study's genes that have a weight.
    pub fn weights_in(&self, study: &Study) -> Vec<(usize, f64)> {
        self.genes.iter().filter_map(|(gene, weight)| Some((study.gene(gene)?, *weight))).collect()
    }
}

/// Each patient's weighted sum of standardised genes, and the weights of the genes that vary in these patients.
pub fn score(study: &Study, patients: &Patients, weights: &[(usize, f64)]) -> Result<(Vec<f32>, Vec<f64>)> {
    let Some(scored) = score_all(study, patients, &[weights]).remove(0) else {
        fail!("None of the signature's genes varies in these patients. Check that it uses the matrix's gene ids.");
    };
    Ok(scored)
}

/// A row of scores for each of many signatures. NaN where none of its genes varies.
pub fn score_each(study: &Study, patients: &Patients, signatures: &[Vec<(usize, f64)>]) -> Array2<f32> {
    let mut scores = Array2::from_elem((signatures.len(), patients.samples.len()), f32::NAN);
    for (at, scored) in score_all(study, patients, signatures).into_iter().enumerate() {
        if let Some((sums, _)) = scored {
            row_mut(&mut scores, at).copy_from_slice(&sums);
        }
    }
    scores
}

/// What [`score`] gives for each signature. Genes that they share are standardised once.
fn score_all(
    study: &Study,
    patients: &Patients,
    signatures: &[impl AsRef<[(usize, f64)]>],
) -> Vec<Option<(Vec<f32>, Vec<f64>)>> {
    let mut is_used = vec![false; study.genes.len()];
    signatures.iter().flat_map(AsRef::as_ref).for_each(|&(gene, _)| is_used[gene] = true);
    let genes: Vec<usize> = (0..is_used.len()).filter(|&gene| is_used[gene]).collect();
    let (rows, varies) = standardised(study, patients, &genes);
    let mut places = vec![None; study.genes.len()];
    varies.into_iter().for_each(|at| places[genes[at]] = Some(at));
    let score = |weights: &[(usize, f64)]| {
        let weighted = weights.iter().filter(|&&(_, weight)| weight != 0.0);
        let (used, weights): (Vec<_>, Vec<_>) =
            weighted.filter_map(|(gene, weight)| Some((places[*gene]?, *weight))).unzip();
        let mut sums = vec![0.0; rows.ncols()];
        add_rows(&mut sums, &rows, &used, &weights);
        (!used.is_empty()).then_some((sums, weights))
    };
    signatures.iter().map(AsRef::as_ref).map(score).collect()
}

/// The genes' standardised rows, and the positions of those that vary.
fn standardised(study: &Study, patients: &Patients, genes: &[usize]) -> (Array2<f32>, Vec<usize>) {
    let mut rows = patients.expression(study, genes);
    let moments: Vec<Moments> = standardise_rows(&mut rows);
    (rows, (0..genes.len()).filter(|&at| moments[at].sd > 0.0).collect())
}

fn add_rows(sums: &mut [f32], rows: &Array2<f32>, chosen: &[usize], weights: &[f64]) {
    chosen.iter().zip(weights).for_each(|(&at, &weight)| add_scaled(sums, weight as f32, row(rows, at)));
}

/// The signature beside others that give its weights to random genes (after Venet, Dumont and Detours 2011).
/// `patients` carry the covariates to adjust for. There is nothing to show where a Cox model would say nothing.
pub fn beside_random(
    name: &str,
    study: &Study,
    patients: &Patients,
    weights: &[(usize, f64)],
    seed: u64,
) -> Option<Exhibit> {
    patients.fit().ok()?;
    let (of_signature, weights) = score(study, patients, weights).ok()?;
    let random = &mut Random::new(seed, "random signatures", 0);
    let (pool, mut varying) =
        standardised(study, patients, &random.subset(study.genes.len(), LEAST_POOL.max(4 * weights.len())));
    if varying.len() < 2 * weights.len() {
        let (size, others) = (weights.len(), varying.len());
        return Some(Exhibit::Note(format!("{others} genes are too few to draw random signatures of {size} from.")));
    }
    let draws = (DRAW_BUDGET / weights.len() / of_signature.len()).clamp(99, 999);
    let mut scores = Array2::zeros((1 + draws, of_signature.len()));
    row_mut(&mut scores, 0).copy_from_slice(&of_signature);
    for draw in 1..=draws {
        for place in 0..weights.len() {
            let other = place + random.below(varying.len() - place);
            varying.swap(place, other);
        }
        add_rows(row_mut(&mut scores, draw), &pool, &varying, &weights);
    }
    let sizes: Vec<f64> = patients.baseline.associations(scores).ok()?.into_iter().map(f64::abs).collect();
    let (observed, others) = (sizes[0], &sizes[1..]);
    let reached = others.iter().filter(|&&other| other >= observed).count();
    let significant = others.iter().filter(|&&other| other > Z_95).count();
    let end = sizes.iter().fold(3.0, |end, &size| size.max(end)) * 1.05;
    let mut chart = Chart::new(Axis::new("Association with survival (size of z)").range(0.0, end), Axis::new("Share"))
        .note(format!(
            "{reached} of {draws} random signatures of {} genes do as well: p = {}",
            weights.len(),
            LnP::of_permutations(reached, draws)
        ))
        .layer(Layer::histogram(Colour::MUTED, others, (0.0, end), 30).named("Random signatures"))
        .layer(
            Layer::new(Mark::VerticalRule, Colour::CONTRAST, [(observed, 0.0)])
                .named(format!("This one, {}", rounded(observed))),
        );
    chart.notes.extend(patients.notes());
    let caption = format!(
        "Many genes follow proliferation, so random ones can predict survival too: here {:.0}% of the random signatures \
         would pass for significant. Each gives this signature's weights to other genes.",
        100.0 * significant as f64 / draws as f64
    );
    Some(Exhibit::figure(&format!("{name}-random"), "Beside random signatures", caption, chart))
}
