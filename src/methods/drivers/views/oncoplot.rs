//! Lesions by tumours, with clinical tracks.

use std::cmp::Reverse;

use ndarray::Array2;

use crate::{
    Result,
    contract::{Colour, Exhibit, HeatMap, Ramp, Scope, Tracks, field, nested},
    methods::drivers::{
        cohort::altered_count,
        report::{Detail, Leader},
    },
    settings,
    stats::{basic::pick, tails::LEVEL},
    study::{Design, Effect, Findings, Lesion, LesionKind, Study},
};

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Unaltered,
    Mutated(Effect),
    Amplified,
    Deleted,
}

const KEY: [(Cell, &str, Colour); 7] = [
    (Cell::Unaltered, "Unaltered", Colour::FAINT),
    (Cell::Mutated(Effect::Missense), "Missense", Colour::THIRD),
    (Cell::Mutated(Effect::InFrame), "In-frame", Colour::FOCUS),
    (Cell::Mutated(Effect::Truncating), "Truncating", Colour::INK),
    (Cell::Mutated(Effect::Other), "Mutated", Colour::FOURTH),
    (Cell::Amplified, "Amplified", Colour::CONTRAST),
    (Cell::Deleted, "Deleted", Colour::MAIN),
];

/// The name and the colour of each effect.
pub(super) fn effects() -> impl Iterator<Item = (Effect, &'static str, Colour)> {
    KEY.into_iter().filter_map(|(cell, name, colour)| match cell {
        Cell::Mutated(effect) => Some((effect, name, colour)),
        Cell::Unaltered | Cell::Amplified | Cell::Deleted => None,
    })
}

settings! {
    pub struct Settings {
        /// How many of the ranking's first mutated genes to show.
        shown_genes: usize = field::count("Genes", 0..=60).default(15),
        /// How many of the regions that exceed chance to show.
        shown_regions: usize = field::count("Regions", 0..=30).default(5),
        tracks: Tracks = nested(),
    }
}

/// A result's first mutated genes, and its first regions that exceed chance.
pub fn leaders(findings: &Findings, genes: usize, regions: usize) -> Result<Vec<Leader>> {
    let (detail, mut leaders) = (findings.detail::<Detail>()?, Vec::new());
    if detail.ranks_mutated_genes {
        leaders.extend(findings.rankings[0].genes.iter().take(genes).map(|gene| Leader::of_gene(gene)));
    }
    let called = detail.regions.iter().filter(|region| region.p.is_below(LEVEL));
    leaders.extend(called.take(regions).map(Leader::of_region));
    Ok(leaders)
}

pub fn show(settings: Settings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let findings = &scope.findings;
    let leaders = leaders(findings, settings.shown_genes, settings.shown_regions)?;
    let samples = findings.design.as_ref().map(Design::samples).unwrap_or_default();
    let mut exhibits = Vec::from_iter(figure(&leaders, &samples, &settings.tracks, &scope.study));
    exhibits.extend(findings.statements.iter().map(|statement| Exhibit::Sentence(statement.parts.clone())));
    Ok(exhibits)
}

/// A tumour with several mutations in a gene shows the most severe.
fn cells_of(lesion: &Lesion, study: &Study) -> Vec<Option<Cell>> {
    let altered = match lesion.kind {
        LesionKind::Mutation => Cell::Mutated(Effect::Other),
        LesionKind::Amplification => Cell::Amplified,
        LesionKind::Deletion => Cell::Deleted,
    };
    let status = lesion.status(&study.assays).unwrap_or(vec![None; study.samples.len()]);
    let mut cells: Vec<Option<Cell>> =
        status.iter().map(|known| known.map(|is_altered| if is_altered { altered } else { Cell::Unaltered })).collect();
    if let (LesionKind::Mutation, Some(assay)) = (lesion.kind, &study.assays.mutations) {
        for mutation in assay.of_gene(&lesion.gene) {
            cells[mutation.sample as usize] = Some(Cell::Mutated(mutation.effect));
        }
    }
    cells
}

/// Nothing if there is no lesion to show.
pub fn figure(leaders: &[Leader], samples: &[usize], tracks: &Tracks, study: &Study) -> Option<Exhibit> {
    struct Row {
        name: String,
        is_region: bool,
        percentage: usize,
        cells: Vec<Option<Cell>>,
    }
    let row = |leader: &Leader| {
        let status = pick(&leader.lesion.status(&study.assays)?, samples);
        let percentage =
            (100.0 * altered_count(&status) as f64 / status.iter().flatten().count() as f64).round() as usize;
        let is_region = leader.lesion.kind != LesionKind::Mutation;
        Some(Row {
            name: format!("{} ({percentage}%)", leader.name),
            is_region,
            percentage,
            cells: cells_of(&leader.lesion, study),
        })
    };
    let mut rows: Vec<Row> = leaders.iter().filter_map(row).collect();
    if rows.is_empty() {
        return None;
    }
    rows.sort_by_key(|row| (row.is_region, Reverse(row.percentage)));
    let mut samples = samples.to_vec();
    samples.sort_by_cached_key(|&sample| {
        Reverse(rows.iter().map(|row| row.cells[sample].map(|cell| cell != Cell::Unaltered)).collect::<Vec<_>>())
    });

    let is_used = |cell: Cell| rows.iter().any(|row| samples.iter().any(|&sample| row.cells[sample] == Some(cell)));
    let key: Vec<(Cell, &str, Colour)> = KEY.into_iter().filter(|(cell, ..)| is_used(*cell)).collect();
    let values = Array2::from_shape_fn((rows.len(), samples.len()), |(row, at)| {
        let place = key.iter().position(|(cell, ..)| Some(*cell) == rows[row].cells[samples[at]]);
        place.map_or(f32::NAN, |place| place as f32)
    });
    let map = HeatMap {
        rows: rows.into_iter().map(|row| row.name).collect(),
        columns: Vec::new(),
        columns_label: format!("{} tumours", samples.len()),
        values,
        values_label: "Lesion".into(),
        ramp: Ramp::Levels(key.into_iter().map(|(_, name, colour)| (name.into(), colour)).collect()),
        strips: Vec::new(),
    }
    .of_samples(study, &samples, tracks);
    let caption = "Each column is a tumour. Shares are of the tumours that were measured, and the others are blank. A \
                   region shows the status of its leading gene.";
    Some(Exhibit::figure("oncoplot", "The leading lesions in each tumour", caption, map).of_patients())
}
