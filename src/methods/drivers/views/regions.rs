//! Copy number along the genome, and one region.

use super::gene::follow_ups;
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, Form, Layer, Mark, Offer, Scope, field},
    error,
    methods::drivers::{
        regions::{Landscape, Region},
        report::Detail,
    },
    settings,
    stats::tails::LEVEL,
    study::{GenePositions, HIGH_LEVEL, LesionKind, Link, Pick, Statement, rounded},
};

/// Along the genome, each of this many stretches shows its most often altered gene.
const STRETCHES: usize = 600;
const LABELLED_REGIONS: usize = 10;
const LISTED_GENES: usize = 60;

settings! {
    pub struct Settings {
        /// The region to look at.
        region: usize = field::one_of("Region", |form: &Form| {
            let Ok(detail) = form.scope.findings.detail::<Detail>() else { return Vec::new() };
            detail.regions.iter().map(|region| Offer::new(region.name(), region.name())).collect()
        }),
        /// Each gene's place on its chromosome.
        positions: Pick<GenePositions> = field::gene_positions().advanced(),
    }
}

pub fn show(Settings { region, positions }: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (detail, positions) = (scope.findings.detail::<Detail>()?, positions.load()?);
    let assay = scope.study.assays.copy_number.as_ref().ok_or_else(|| error!("The study has no copy number."))?;
    let region = &detail.regions[region];
    let mut exhibits = vec![along_genome(&Landscape::new(assay, &positions, &detail.with_copy_number), &detail)];
    exhibits.extend(scope.findings.table("regions").cloned().map(Exhibit::Table));
    let genes = region.genes.iter().map(|gene| scope.study.gene(gene).map_or(Link::plain(gene), |_| Link::gene(gene)));
    let start = format!("Any gene of the {} may be its driver: ", region.name());
    exhibits.push(Exhibit::Sentence(Statement::listing(&start, genes, LISTED_GENES).parts));
    exhibits.push(follow_ups(&region.lesion, scope));
    exhibits.extend(dosage(region, &detail.with_copy_number, scope));
    Ok(exhibits)
}

fn along_genome(genome: &Landscape, detail: &Detail) -> Exhibit {
    let positions: Vec<_> = genome.frequencies(LesionKind::Deletion).map(|(position, _)| position).collect();
    let count = positions.len();
    let width = count.div_ceil(STRETCHES);
    let mut chart = Chart::new(
        Axis::new("Genes in the order of the genome; bands are chromosomes 1 to 22 and X").range(0.0, count as f64),
        Axis::new("Deleted or amplified (% of tumours)"),
    );
    let (mut labels, mut bars, mut reach) = (Vec::new(), Vec::new(), 1.0f64);
    for (kind, sign, colour) in
        [(LesionKind::Amplification, 100.0, Colour::CONTRAST), (LesionKind::Deletion, -100.0, Colour::MAIN)]
    {
        let shares: Vec<f64> = genome.frequencies(kind).map(|(_, share)| share).collect();
        let mut ends = Vec::new();
        for (at, stretch) in shares.chunks(width).enumerate() {
            let (middle, height) = ((at as f64 + 0.5) * width as f64, stretch.iter().copied().fold(0.0, f64::max));
            reach = reach.max(100.0 * height);
            if height > 0.0 {
                ends.extend([(middle, 0.0), (middle, sign * height)]);
            }
        }
        bars.push(Layer::new(Mark::Segments, colour, ends).named(format!("{}s", kind.noun())));
        let called = detail.regions.iter().filter(|region| region.p.is_below(LEVEL)).take(LABELLED_REGIONS);
        for region in called.filter(|region| region.lesion.kind == kind) {
            let is_inside = |at: &usize| {
                positions[*at].chromosome == region.chromosome
                    && (region.start..=region.end).contains(&positions[*at].start)
            };
            if let Some(peak) = (0..count).filter(is_inside).max_by(|&a, &b| shares[a].total_cmp(&shares[b])) {
                labels.push(((peak as f64, sign * shares[peak]), region.band.clone()));
            }
        }
    }
    let (mut start, mut bands) = (0, Vec::new());
    for (at, chromosome) in positions.chunk_by(|a, b| a.chromosome == b.chromosome).enumerate() {
        if at % 2 == 0 {
            bands.extend([(start as f64, -1.1 * reach), ((start + chromosome.len()) as f64, 1.1 * reach)]);
        }
        start += chromosome.len();
    }
    let (points, names): (Vec<_>, Vec<_>) = labels.into_iter().unzip();
    chart.layers.push(Layer::new(Mark::Boxes, Colour::FAINT, bands));
    chart.layers.extend(bars);
    chart.layers.push(Layer::new(Mark::Labels, Colour::INK, points).labelled(names));
    let chart = chart.note(format!("{} tumours; log2 ratios beyond ±{HIGH_LEVEL}", detail.with_copy_number.len()));
    Exhibit::figure(
        "copy-number",
        "Copy number along the genome",
        "The leading regions that exceed chance are named.",
        chart,
    )
}

fn dosage(region: &Region, samples: &[usize], scope: &Scope) -> Option<Exhibit> {
    let (study, name) = (&scope.study, &region.lesion.gene);
    let (gene, ratios) = (study.gene(name)?, study.assays.copy_number.as_ref()?.of_gene(name)?);
    let known = samples.iter().filter(|&&sample| !(ratios[sample] + study.values[[gene, sample]]).is_nan());
    let points = known.clone().map(|&sample| (ratios[sample].into(), study.values[[gene, sample]].into()));
    let threshold = if region.lesion.kind == LesionKind::Deletion { -HIGH_LEVEL } else { HIGH_LEVEL };
    let chart = Chart::new(
        Axis::new(format!("{name} copy number (log2 ratio)")),
        Axis::new(format!("{name} expression (log2)")),
    )
    .layer(Layer::new(Mark::Points, Colour::MAIN, points).labelled(known.clone().map(|&sample| &study.samples[sample])))
    .layer(Layer::new(Mark::VerticalRule, Colour::MUTED, [(threshold.into(), 0.0)]))
    .note(format!(
        "{} tumours; Pearson's r = {}, p = {}",
        known.count(),
        rounded(region.correlation),
        region.p_expression
    ));
    let title = format!("Copy number and expression of {name}, at {}", region.band);
    Some(Exhibit::figure("dosage", title, "Beyond the dashed line a tumour counts as altered.", chart).of_patients())
}
