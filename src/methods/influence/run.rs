//! EGO and FD from settings to findings.

use std::{collections::BTreeSet, sync::Arc};

use ndarray::{Array2, ArrayView1};

use super::{
    CITATION, baselines,
    chance::Network,
    change::{Contrast, Measure},
    cohorts::{Inputs, Setup},
    consistency::{Control, Listed, control_patients, overlap_table},
    design::{Matrix, Model, Scaling},
    fit::{Changes, FitPatients, PatientFit, Selection},
    outcome::{Outcome, RankedNodes, twin_groups},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Purpose, field, nested},
    numeric::{
        rank::median,
        vector::{add_scaled, row},
    },
    settings,
    study::{Findings, Kept, Ranking, ScoreKind, Study, rounded},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "influence",
    name: "EGO",
    question: "Which genes explain their neighbours' changes in each patient?",
    needs: "cases, controls and a network",
    citation: CITATION,
    purpose: Purpose::Discover,
    revision: 3,
};

settings! {
    pub struct Settings {
        inputs: Inputs = nested(),
        /// How far a gene's influence reaches.
        model: Model = field::choice("Model", &[
            ("ego", "EGO: first and second neighbours", Model::Ego),
            ("fd", "FD: first neighbours", Model::Fd),
        ]),
        measure: Measure = nested(),
        selection: Selection = nested(),
        /// Penalises all columns alike, which brings out second-order influence and takes several times as long.
        standardise: bool = field::switch("Standardise columns").advanced(),
        /// All cases are measured against the same controls, whose chance quirks therefore recur in every patient.
        consistency: bool = field::choice("A consistent gene", &[
            ("tested", "Recurs, and beyond the controls' own error", true),
            ("share", "Recurs in over half, as in the paper", false),
        ]).advanced(),
        /// Each shuffle of the gene labels refits up to 24 patients of each cohort, as a control; 0 skips it.
        shuffles: usize = field::count("Shuffles", 0..=1000).default(5).advanced(),
    }
}

pub async fn run(mut settings: Settings, context: Context) -> Result<Findings> {
    let Context { study: unadjusted, seed, job, is_ranking_only, .. } = context;
    if is_ranking_only {
        (settings.shuffles, settings.consistency) = (0, false);
    }
    let mut setup = settings.inputs.set_up(&unadjusted, seed)?;
    let study = setup.design.adjusted(&unadjusted, Kept::GroupsAndSpreads);
    let contrast = Contrast::new(&settings.measure, &setup, &study)?;
    let matrix =
        Matrix::new(&setup.topology, settings.model, Scaling { by_degree: true, standardised: settings.standardise })?;
    let changes = Arc::new(all_changes(&contrast, &mut setup, &study));
    let (groups, everyone) = (twin_groups(&matrix), Vec::from_iter(0..contrast.patients.len()));
    job.needs_memory(2 * matrix.bytes() + 8 * changes.values.len() as u64 + 60_000_000);

    let refitted = control_patients(&contrast, seed);
    let shuffled =
        (0..settings.shuffles).flat_map(|shuffle| refitted.iter().map(move |&patient| (patient, Some(shuffle))));
    let patients = everyone.iter().map(|&patient| (patient, None)).chain(shuffled).collect();
    let selection = settings.selection.clone();
    let matrix = Arc::new(matrix);
    let task = FitPatients {
        matrix: job.share(matrix.clone()),
        changes: job.share(changes.clone()),
        selection,
        patients,
        seed,
    };
    let mut fits = task.all(&job.divided(true), "Fitting patients", 0.95).await;
    let shuffled = fits.split_off(everyone.len());

    let (topology, genes) = (setup.topology.clone(), setup.genes.clone());
    let mut outcome = Outcome {
        model: settings.model,
        topology,
        genes,
        groups,
        contrast,
        changes: mean_change(&changes, &everyone),
        fits,
        adjusted_p: Vec::new(),
    };
    if settings.consistency {
        let network = Network { matrix: &matrix, shared: task.matrix };
        outcome.adjusted_p = network.test(&job.portion(0.05), &outcome, &setup, &unadjusted, seed).await;
    }
    let mut findings = Findings::new(summary(&outcome), methods(&settings, &setup, &outcome));
    findings.cautions = [setup.cautions.clone(), cautions(&outcome)].concat();
    findings.design = Some(setup.design.clone());
    add_genes(&mut findings, &outcome, &study);
    add_rivals(&mut findings, &outcome, &setup, &changes, &study);
    if !shuffled.is_empty() {
        let control = Control::new(&outcome, &refitted, &shuffled);
        findings
            .cautions
            .extend(control.caution().filter(|_| outcome.consistent().iter().any(|genes| !genes.is_empty())));
        findings.tables.push(control.table());
        findings.methods += &format!(
            " As a control, {} patients were refitted under {} shuffles of the gene labels.",
            refitted.len(),
            settings.shuffles
        );
    }
    findings.set_detail(&outcome);
    Ok(findings)
}

/// Unknown changes count as none.
fn all_changes(contrast: &Contrast, setup: &mut Setup, study: &Study) -> Changes {
    let mut changes = Array2::zeros((contrast.patients.len(), setup.genes.len()));
    for (patient, mut row) in changes.rows_mut().into_iter().enumerate() {
        row.assign(&ArrayView1::from(&contrast.changes(patient, study, &setup.genes)));
    }
    let missing = changes.iter().filter(|change| !change.is_finite()).count();
    if missing > 0 {
        setup
            .cautions
            .push(format!("{missing} of {} changes were missing, and were taken as no change.", changes.len()));
        changes.mapv_inplace(|change: f32| if change.is_finite() { change } else { 0.0 });
    }
    Changes { values: changes }
}

fn mean_change(changes: &Changes, patients: &[usize]) -> Vec<f32> {
    let mut means = vec![0.0; changes.values.ncols()];
    patients
        .iter()
        .for_each(|&patient| add_scaled(&mut means, 1.0 / patients.len() as f32, row(&changes.values, patient)));
    means
}

fn add_genes(findings: &mut Findings, outcome: &Outcome, study: &Study) {
    let RankedNodes { nodes, shares, sizes } = outcome.ranked();
    let influential = &nodes[..shares.partition_point(|&share| share > 0.0)];
    let genes: Vec<usize> = nodes.iter().map(|&node| outcome.genes[node]).collect();
    findings.rank_genes(
        outcome.model.name(),
        ScoreKind::Strength,
        study,
        &genes,
        outcome.gene_table(&nodes, shares, study),
    );
    findings.break_ties_by(&sizes);
    findings.tables.extend([outcome.patient_table(), outcome.influence_table()]);
    if !influential.is_empty() {
        findings.scores.push(outcome.scores(influential, study));
        findings.modules.push(outcome.modules(influential, study));
    }
}

/// Adds the rivals' rankings and, between cohorts, the overlap of as many of their genes as were consistent.
fn add_rivals(findings: &mut Findings, outcome: &Outcome, setup: &Setup, changes: &Changes, study: &Study) {
    let cases: Vec<usize> = setup.cohorts.iter().flat_map(|cohort| cohort.cases.clone()).collect();
    let controls: BTreeSet<usize> = setup.cohorts.iter().flat_map(|cohort| cohort.controls.clone()).collect();
    let rank = |(name, scores): (&str, Vec<f64>)| {
        Ranking::new(name, ScoreKind::Strength, study.gene_names(&setup.genes).into_iter().zip(scores))
    };
    let rankings = baselines::scores(setup, study, [&cases, &Vec::from_iter(controls)], &outcome.changes).map(rank);
    findings.rankings.extend(rankings.into_iter().filter(|ranking| !ranking.genes.is_empty()));
    if setup.cohorts.len() < 2 {
        return;
    }
    let lists = outcome.consistent_groups();
    let universe = outcome.as_groups(0..setup.genes.len()).len();
    let mut methods = vec![Listed { method: outcome.model.name(), lists, universe }];
    for (index, cohort) in setup.cohorts.iter().enumerate() {
        let means = mean_change(changes, &outcome.contrast.members(index));
        for (rival, (method, scores)) in
            (1..).zip(baselines::scores(setup, study, [&cohort.cases, &cohort.controls], &means))
        {
            let ranking = rank((method, scores));
            let node = |name: &String| setup.genes.binary_search(&study.gene(name)?).ok();
            let top = ranking.genes.iter().take(methods[0].lists[index].len()).filter_map(node).collect();
            if index == 0 {
                methods.push(Listed { method, lists: Vec::new(), universe: setup.genes.len() });
            }
            methods[rival].lists.push(top);
        }
    }
    findings.tables.push(overlap_table(&methods, &outcome.contrast.cohort_names, &setup.genes, study));
}

fn summary(outcome: &Outcome) -> String {
    let sizes: Vec<f64> = outcome.fits.iter().map(|fit| outcome.size(fit) as f64).collect();
    let (size, patients, genes) = (rounded(median(&sizes)), sizes.len(), outcome.genes.len());
    if patients == 1 {
        return format!("Genes of influence in this patient: {size} of {genes}.");
    }
    let lists = outcome.consistent_groups();
    let counts = lists.iter().map(|list| list.len().to_string()).collect::<Vec<_>>().join(", ");
    let in_all = lists[0].iter().filter(|node| lists.iter().all(|list| list.contains(node))).count();
    let consistent = match lists.len() {
        1 => format!("Consistent in over half of them: {counts}."),
        cohorts => format!("Consistent in over half of a cohort: {counts}; in all {cohorts} cohorts: {in_all}."),
    };
    let recurring = (0..lists.len()).map(|cohort| outcome.as_groups(outcome.tally(cohort).recurring_nodes()).len());
    let doubtful = match recurring.sum::<usize>() - lists.iter().map(BTreeSet::len).sum::<usize>() {
        0 => String::new(),
        count => format!(" Another {count} recur as often, but chance in the controls could make them so."),
    };
    format!(
        "The {patients} patients have a median of {size} genes of influence, out of {genes}. {consistent}{doubtful}"
    )
}

fn cautions(outcome: &Outcome) -> Vec<String> {
    let count = |test: fn(&PatientFit) -> bool, what: &str| match outcome.fits.iter().filter(|fit| test(fit)).count() {
        0 => None,
        count => Some(format!("In {count} of {} patients {what}.", outcome.fits.len())),
    };
    let cautions = [
        count(|fit| fit.columns.is_empty(), "no gene explains enough to be chosen"),
        count(|fit| fit.is_cut_off, "the BIC was still falling where the path ends, so their lists may be too short"),
        count(|fit| !fit.converged, "the fit did not fully converge, so the sizes of influence are rough"),
    ];
    cautions.into_iter().flatten().collect()
}

fn methods(settings: &Settings, setup: &Setup, outcome: &Outcome) -> String {
    let reach = if settings.model == Model::Ego { "first- and second-neighbour matrices" } else { "adjacency matrix" };
    let tested = match settings.consistency {
        true => {
            " A gene was consistent if it had influence in over half of a cohort, and its neighbours differed between cases and \
                 controls by more than any gene's did in 95% of the shuffles of those labels."
        }
        false => "",
    };
    let standardised = if settings.standardise { " with standardised columns" } else { "" };
    format!(
        "{}, as reconstructed from the paper's prose, compared {}.{} A gene's change was {}. Each patient's changes were \
         regressed on the degree-normalised {reach}{standardised} by the elastic net. {} \
         Genes with the same neighbours shared their influence and were counted once.{tested} The \
         baselines were a moderated t-test, degree, and a random walk that restarts with probability {} at genes drawn by \
         the size of their mean change.",
        settings.model.name(),
        settings.inputs.describe(setup),
        setup.design.describe_adjustment(),
        outcome.contrast.describe(),
        settings.selection.describe(),
        baselines::RESTART,
    )
}
