//! Dose-response tables: a row for each measurement, with sample, drug, dose and viability.

use std::collections::BTreeMap;

use super::{
    cells::{Notation, is_missing, possible_headers, quoted, slug},
    gene_names::GeneNames,
    reader::Reader,
    source::Source,
    text::NumberedRow,
};
use crate::{
    Result, fail,
    numeric::rank::{quantile, sorted},
    study::{Doses, Series, fold},
};

/// The words that name each column. The first four columns are needed.
const COLUMNS: [&[&str]; 6] = [
    &["sample", "patient", "cell", "specimen", "barcode"],
    &["drug", "compound", "inhibitor", "treatment"],
    &["dose", "concentration", "conc"],
    &["viability", "viable"],
    &["batch"],
    &["unit", "units"],
];
const SAMPLE: usize = 0;
const DRUG: usize = 1;
const DOSE: usize = 2;
const VIABILITY: usize = 3;
const BATCH: usize = 4;
const UNIT: usize = 5;
/// Powers of ten of a mole per litre.
const UNITS: [(&str, f64); 7] =
    [("pm", -12.0), ("nm", -9.0), ("um", -6.0), ("µm", -6.0), ("μm", -6.0), ("mm", -3.0), ("m", 0.0)];

pub fn readers() -> Vec<Reader> {
    vec![Reader::new(|_, head| possible_headers(head).any(is_header), read)]
}

/// A title could hold all three words, so each must name a column of its own.
fn is_header(names: Vec<String>) -> bool {
    [DRUG, DOSE, VIABILITY].into_iter().all(|column| names.iter().any(|name| kind_of(name) == Some(column)))
}

/// What a column holds. "Drug dose" is a dose and "Dose unit" a unit, so later kinds have the first claim.
fn kind_of(slug: &str) -> Option<usize> {
    COLUMNS.iter().rposition(|words| slug.split('_').any(|word| words.contains(&word)))
}

fn find_columns(source: &Source, header: &[String]) -> Result<[Option<usize>; 6]> {
    let names: Vec<String> = header.iter().map(|name| slug(name)).collect();
    let mut found = [None; 6];
    for (column, words) in COLUMNS.iter().enumerate() {
        let mut fitting: Vec<usize> = (0..names.len()).filter(|&at| kind_of(&names[at]) == Some(column)).collect();
        let is_plain = |at: usize| ["", "_id", "_name"].iter().any(|end| names[at] == format!("{}{end}", words[0]));
        if let Some(plain) = fitting.iter().copied().filter(|&at| is_plain(at)).min_by_key(|&at| (names[at].len(), at))
        {
            fitting.retain(|&at| names[at] == names[plain]);
        }
        found[column] = match fitting[..] {
            [] if column <= VIABILITY => fail!(
                "{} has no column \"{}\". A dose-response table needs sample, drug, dose and viability.",
                source.name,
                words[0]
            ),
            [] => None,
            [at] if column == DOSE && names[at].contains("log") => {
                fail!("{} gives doses as logarithms ({}). Give the doses themselves.", source.name, quoted(&header[at]))
            }
            [at] => Some(at),
            [a, b, ..] => fail!(
                "In {}, both {} and {} could be the {}. Keep one, and give repeats a row each.",
                source.name,
                quoted(&header[a]),
                quoted(&header[b]),
                words[0]
            ),
        };
    }
    Ok(found)
}

/// A cell's number, and the unit or percent sign after it.
fn split_unit(cell: &str) -> (&str, &str) {
    let amount = cell.trim_end_matches(|letter: char| letter.is_alphabetic() || "/%".contains(letter));
    (amount.trim_end(), &cell[amount.len()..])
}

/// The log10 dose, in moles per litre if it has a molar unit, and what it is then measured in.
fn log_dose(cell: &str, unit: &str, mut notation: Notation) -> Option<(f64, String)> {
    let (amount, own_unit) = split_unit(cell);
    let unit = fold(if own_unit.is_empty() { unit } else { own_unit });
    let amount = libm::log10(notation.read(amount).filter(|amount| (0.0..f64::MAX).contains(amount))?);
    let molar = UNITS.iter().find(|&&(name, _)| name == unit);
    // Rounding makes 1000 nM and 1 µM one dose.
    let tidy = |dose: f64| (dose * 1e9).round() / 1e9;
    Some(molar.map_or((tidy(amount), unit), |&(_, exponent)| (tidy(amount + exponent), "M".into())))
}

fn read(source: &Source, _: &GeneNames) -> Result<Doses> {
    let rows = source.rows()?;
    let (header, rows) = rows.split_first().map_or((&[][..], &[][..]), |(header, rows)| (&header.cells, rows));
    let columns = find_columns(source, header)?;
    let numbers = rows.iter().flat_map(|NumberedRow { line, cells }| {
        let places = [DOSE, VIABILITY].into_iter().filter_map(|column| columns[column]);
        places.filter_map(|at| {
            let (number, _) = split_unit(cells.get(at)?);
            Some((*line, at, number))
        })
    });
    let mut notation = source.notation(numbers)?;
    let mut series = BTreeMap::<[String; 3], Series>::new();
    // Each drug's first spelling in the alphabet, and its unit.
    let mut drugs = BTreeMap::<String, (String, String)>::new();
    let mut has_percent_signs = false;
    for &NumberedRow { line, ref cells } in rows {
        let cell = |column: usize| columns[column].and_then(|at| cells.get(at)).map_or("", String::as_str);
        let fault = |column: usize, problem: &str| {
            source.fault(line, columns[column].unwrap_or(0) + 1, format!("{} {problem}", quoted(cell(column))))
        };
        if is_missing(cell(VIABILITY)) {
            continue;
        }
        let (dose, unit) = log_dose(cell(DOSE), cell(UNIT), notation)
            .ok_or_else(|| fault(DOSE, "is not a dose. Give a number, 0 for a control."))?;
        // Controls have no place on a log axis, and viability is already relative to them.
        if dose.is_infinite() {
            continue;
        } else if let Some(empty) = [SAMPLE, DRUG].into_iter().find(|&column| cell(column).is_empty()) {
            return Err(fault(empty, "is empty. Name the sample and the drug in every row."));
        }
        has_percent_signs |= cell(VIABILITY).ends_with('%');
        let viability = notation
            .read(cell(VIABILITY).trim_end_matches(['%', ' ']))
            .filter(|viability| viability.abs() < 1e12)
            .ok_or_else(|| fault(VIABILITY, "is not a viability. Give a number, or leave it empty."))?;
        let (spelling, first_unit) = drugs.entry(fold(cell(DRUG))).or_insert_with(|| (cell(DRUG).into(), unit.clone()));
        if *first_unit != unit {
            return Err(fault(DOSE, "has another unit than this drug's earlier doses. Use one unit, or molar ones."));
        } else if cell(DRUG) < spelling.as_str() {
            *spelling = cell(DRUG).into();
        }
        let key = [DRUG, SAMPLE, BATCH].map(|column| fold(cell(column)));
        let new =
            Series { drug: key[0].clone(), batch: key[2].clone(), points: Vec::new(), sample: cell(SAMPLE).into() };
        series.entry(key).or_insert(new).points.push((dose, viability));
    }

    let mut series: Vec<Series> = series.into_values().collect();
    let control = control_level(source, &series, has_percent_signs)?;
    for curve in &mut series {
        let (spelling, _) = &drugs[&curve.drug];
        curve.drug = spelling.clone();
        curve.points.iter_mut().for_each(|(_, viability)| *viability = (*viability / control * 1e9).round() / 1e9);
        curve.points.sort_by(|(dose, viability), (other_dose, other)| {
            dose.total_cmp(other_dose).then(viability.total_cmp(other))
        });
    }
    series.sort_by(|a, b| a.partial_cmp(b).expect("measurements are finite"));
    Ok(Doses { series })
}

/// 1 or 100: what untreated cells read, going by the high values.
fn control_level(source: &Source, series: &[Series], has_percent_signs: bool) -> Result<f64> {
    let values =
        sorted(&series.iter().flat_map(|curve| &curve.points).map(|&(_, viability)| viability).collect::<Vec<_>>());
    let control = match quantile(&values, 0.9) {
        _ if values.is_empty() => fail!("{} holds no measurement at a dose above 0. Add them.", source.name),
        ..=2.5 if !has_percent_signs => 1.0,
        20.0..=250.0 => 100.0,
        high => fail!(
            "Viabilities in {} reach about {high:.0}. Give them relative to the control, with the control at 1 or 100.",
            source.name
        ),
    };
    let highest = values[values.len() - 1];
    if highest > 10.0 * control {
        fail!(
            "{} has a viability of {highest} where the control seems to be {control}. Use one scale throughout.",
            source.name
        );
    }
    Ok(control)
}
