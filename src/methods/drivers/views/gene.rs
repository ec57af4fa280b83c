//! One gene: where it is mutated, how that shows in expression, and who survives.

use std::collections::{BTreeMap, BTreeSet};

use super::oncoplot::effects;
use crate::{
    Result,
    contract::{Axis, Boxes, Chart, Colour, Exhibit, Fact, Layer, Mark, Scope, field, nested},
    error,
    methods::drivers::{cohort::by_status, footprint, report::Detail},
    numeric::vector::row,
    settings,
    stats::basic::pick,
    study::{GenePositions, Lesion, LesionKind, Link, MutationAssay, Pick, Target},
    validate::survival::Explorer,
};

const FACTS: [(&str, &str); 8] = [
    ("rank", "Rank"),
    ("altered", "Tumours"),
    ("expected", "By chance"),
    ("p_truncating", "Truncation p"),
    ("p_hotspot", "Hotspot p"),
    ("p_cis", "Own expression p"),
    ("p_footprint", "Footprint p"),
    ("q", "q"),
];
const LABELLED_CODONS: usize = 5;

settings! {
    pub struct Settings {
        /// The gene whose lesions are shown.
        gene: usize = field::gene("Gene"),
        /// Each gene's coding length.
        positions: Pick<GenePositions> = field::gene_positions().advanced(),
    }
}

/// Its mutation if any tumour has one, and the lesion of each region that holds it.
fn lesions_of(gene: &str, detail: &Detail, scope: &Scope) -> Result<Vec<Lesion>> {
    let mut lesions = Vec::new();
    let is_mutated = |assay: &MutationAssay| {
        assay.of_gene(gene).any(|mutation| detail.sequenced.contains(&(mutation.sample as usize)))
    };
    if scope.study.assays.mutations.as_deref().is_some_and(is_mutated) {
        lesions.push(Lesion::new(gene, LesionKind::Mutation));
    }
    let regions = detail.regions.iter().filter(|region| region.genes.iter().any(|held| held == gene));
    lesions.extend(regions.map(|region| Lesion::new(gene, region.lesion.kind)));
    if lesions.is_empty() {
        return Err(error!(
            "{gene} is mutated in none of these tumours, and lies in no region. Choose a gene from the table."
        ));
    }
    Ok(lesions)
}

pub fn show(Settings { gene, positions }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, detail) = (&scope.study, scope.findings.detail::<Detail>()?);
    let name = &study.genes[gene];
    let mut exhibits = Vec::new();
    let table = &scope.findings.tables[0];
    if let Some(at) = table.find_row(name, study) {
        let fact = |(key, label): (&str, &str)| {
            let column = table.columns.iter().find(|column| column.name == key)?;
            Some(Fact::new(label, column.cells.display(at, study), &column.help))
        };
        exhibits.push(Exhibit::Facts(FACTS.into_iter().filter_map(fact).collect()));
    }
    for lesion in lesions_of(name, &detail, scope)? {
        exhibits.push(follow_ups(&lesion, scope));
        match (lesion.kind, &study.assays.mutations) {
            (LesionKind::Mutation, Some(assay)) => {
                let length = positions.load()?.genes.get(name).and_then(|position| position.coding_length);
                exhibits.extend(along_protein(name, assay, &detail.sequenced, length));
                exhibits.push(own_expression(gene, &lesion, &detail.sequenced, scope));
                exhibits.extend(footprint(&lesion, &detail, scope));
            }
            _ => exhibits.push(own_expression(gene, &lesion, &detail.with_copy_number, scope)),
        }
    }
    Ok(exhibits)
}

/// Buttons that compare the tumours that have a lesion with those that do not.
pub fn follow_ups(lesion: &Lesion, scope: &Scope) -> Exhibit {
    let levels = lesion.kind.levels();
    let covariates =
        scope.findings.design.as_ref().map(|design| design.covariate_names().join(",")).unwrap_or_default();
    let compare = |text: String, analysis: &str| {
        let mut target = Target::analysis(analysis).with("group", lesion.column_name());
        target = target.with("case", levels.altered).with("control", levels.unaltered);
        Link::new(text, if covariates.is_empty() { target } else { target.with("covariates", &covariates) })
    };
    Exhibit::Buttons(vec![
        compare(format!("What differs where {} is {}?", lesion.gene, levels.altered), "differential"),
        compare("What is rewired? (DISCERN)".into(), "discern"),
        compare("Which interactions break? (IDEA)".into(), "idea"),
    ])
}

/// Nothing if the table gives no protein changes.
fn along_protein(gene: &str, assay: &MutationAssay, samples: &[usize], coding_length: Option<u32>) -> Option<Exhibit> {
    let mutations: Vec<_> =
        assay.of_gene(gene).filter(|mutation| samples.binary_search(&(mutation.sample as usize)).is_ok()).collect();
    let last_codon = mutations.iter().filter_map(|mutation| mutation.codon).max()?;
    let codons = last_codon.max(coding_length.unwrap_or(0) / 3);
    let (mut heads, mut all_points) = (Vec::new(), Vec::new());
    for (effect, name, colour) in effects() {
        let mut tumours_at = BTreeMap::<u32, BTreeSet<u32>>::new();
        for mutation in mutations.iter().filter(|mutation| mutation.effect == effect) {
            if let Some(codon) = mutation.codon {
                tumours_at.entry(codon).or_default().insert(mutation.sample);
            }
        }
        let points: Vec<(f64, f64)> =
            tumours_at.iter().map(|(&codon, tumours)| (f64::from(codon), tumours.len() as f64)).collect();
        if !points.is_empty() {
            let labels = tumours_at.keys().map(|codon| format!("codon {codon}"));
            heads.push(Layer::new(Mark::Points, colour, points.clone()).named(name).labelled(labels));
            all_points.extend(points);
        }
    }
    all_points.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let (_, tallest) = all_points[0];
    let stems = all_points.iter().flat_map(|&(codon, tumours)| [(codon, 0.0), (codon, tumours)]);
    let named: Vec<(f64, f64)> =
        all_points.iter().copied().take(LABELLED_CODONS).filter(|&(_, tumours)| tumours > 2.0).collect();
    let x = Axis::new("Amino acid").range(0.0, codons.into());
    let mut chart = Chart::new(x, Axis::new("Tumours").range(0.0, (1.1 * tallest).max(5.0)));
    chart.layers.push(Layer::new(Mark::Segments, Colour::MUTED, stems));
    chart.layers.extend(heads);
    chart.layers.push(
        Layer::new(Mark::Labels, Colour::INK, named.clone()).labelled(named.iter().map(|(codon, _)| codon.to_string())),
    );
    let placed = mutations.iter().filter(|mutation| mutation.codon.is_some()).count();
    let chart = chart.note(format!("{placed} of {} mutations have a known position", mutations.len()));
    let caption = "Mutations that switch a gene on gather at a few codons. Those that destroy it are often truncating, and scattered.";
    Some(Exhibit::figure("mutations-along-protein", format!("Mutations along {gene}"), caption, chart).of_patients())
}

fn own_expression(gene: usize, lesion: &Lesion, samples: &[usize], scope: &Scope) -> Exhibit {
    let (study, noun) = (&*scope.study, lesion.kind.noun());
    let groups = by_status(lesion, samples, study);
    let boxes = Boxes { study, groups: &groups, values: row(&study.values, gene), joins_patients: false };
    let chart = boxes.chart(&lesion.gene, &format!("{} expression (log2)", lesion.gene));
    let title = format!("Expression of {} by its {noun}", lesion.gene);
    Exhibit::figure(
        &format!("expression-by-{noun}"),
        title,
        format!("Values are not adjusted. {}", Boxes::READING),
        chart,
    )
    .of_patients()
}

/// Nothing unless there are two tumours of each status.
fn footprint(lesion: &Lesion, detail: &Detail, scope: &Scope) -> Option<Exhibit> {
    let study = &*scope.study;
    let groups = by_status(lesion, &detail.sequenced, study);
    if groups.iter().any(|group| group.samples.len() < 2) || detail.components.nrows() == 0 {
        return None;
    }
    let status = pick(&lesion.status(&study.assays)?, &detail.sequenced);
    let mut values = vec![f32::NAN; study.samples.len()];
    for (&sample, score) in detail.sequenced.iter().zip(footprint::scores(&detail.components, &status)) {
        values[sample] = score;
    }
    let chart =
        Boxes { study, groups: &groups, values: &values, joins_patients: false }.chart(&lesion.gene, "Footprint score");
    let caption = format!(
        "How much a tumour's expression resembles that of the other mutated tumours. Its own status plays no part in its \
         score. Unlike the test, the score does not allow for burden. {}",
        Boxes::READING
    );
    Some(
        Exhibit::figure("footprint", format!("The footprint of {} mutation", lesion.gene), caption, chart)
            .of_patients(),
    )
}

settings! {
    pub struct SurvivalSettings {
        /// The gene whose lesions split the patients.
        gene: usize = field::gene("Gene"),
        explorer: Explorer = nested(),
    }
}

pub fn survival(SurvivalSettings { gene, explorer }: SurvivalSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, detail) = (&scope.study, scope.findings.detail::<Detail>()?);
    let analysed = |sample: &usize| detail.sequenced.contains(sample) || detail.with_copy_number.contains(sample);
    let patients = explorer.patients(study)?.without(|sample| !analysed(&sample), "no part in this analysis");
    let mut exhibits = Vec::new();
    for lesion in lesions_of(&study.genes[gene], &detail, scope)? {
        if let Some(column) = lesion.column(&study.assays) {
            exhibits.extend(explorer.show_category(
                &format!("{}-survival", lesion.kind.noun()),
                patients.clone(),
                &column,
            )?);
        }
    }
    Ok(exhibits)
}
