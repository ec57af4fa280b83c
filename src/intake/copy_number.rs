//! Copy number, by gene or as segments, joined to the study's samples.

use std::{collections::BTreeMap, sync::Arc};

use ndarray::Array2;

use super::{
    Bundle, Work,
    by_gene::{GeneTable, first_values, match_samples, report_coverage},
    flags::{COPY_NUMBER_SCALE, GENOME_BUILD},
    kinds::COPY_NUMBER,
    link::Alias,
    parts::Part,
    peek::Peek,
    review::counted,
    samples::Sample,
};
use crate::{
    Result,
    formats::{
        cells::slug,
        segments::{self, Profile},
    },
    numeric::rank::median,
    study::{CopyNumberAssay, GenePositions, Position, Study},
};

/// The log2 ratios that stand for GISTIC's calls from -2 to 2, so that only the outer two are lesions.
const RATIOS_OF_CALLS: [f32; 5] = [-1.3, -0.4, 0.0, 0.4, 1.3];
/// A gene with no copy left has no logarithm. Programs write -30 or so for it, and one such value would decide a test.
const LOWEST_RATIO: f32 = -3.0;
/// The median of log2 ratios lies near 0, and that of plain ratios or copies at 1 or more.
const LEAST_MEDIAN_OF_COPIES: f64 = 0.75;
/// GISTIC caps log2 ratios at -1.5, which is this change in copies.
const GISTIC_FLOOR: f32 = -1.293;
/// Fewer genes were chosen for being altered, so their median is not a tumour's, or a chromosome's, usual number.
const LEAST_GENES_FOR_A_MEDIAN: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum CopyScale {
    Log2Ratio,
    /// The number of copies less 2, as GISTIC writes `all_data_by_genes.txt`.
    CopyChange,
    Calls,
    Copies,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Grch38,
    Grch37,
}

/// Whether a table's first rows are GISTIC's calls, or repeat the row above as the genes of one segment do.
pub fn looks_like_copy_number(peek: &Peek) -> bool {
    let rows = first_values(peek);
    let values = || rows.iter().flatten();
    let are_calls = values().all(|value| is_call(*value as f32));
    let repeats = rows.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1])).filter(|(above, value)| above == value);
    let repeated_fractions = repeats.filter(|(_, value)| value.fract() != 0.0).count();
    // Expression at its floor repeats too, but with one value in all samples.
    let varies = |row: &Vec<f64>| row.iter().any(|value| *value < 0.0) && row.iter().any(|value| *value > 0.0);
    rows.iter().filter(|row| varies(row)).count() > rows.len() / 2
        && (are_calls || 2 * repeated_fractions > values().count())
}

fn is_call(value: f32) -> bool {
    value.fract() == 0.0 && value.abs() <= 2.0
}

/// One file's values in the study's samples.
struct Measured {
    genes: Vec<String>,
    values: Array2<f32>,
    /// What the review says of the file.
    format: &'static str,
    content: String,
    /// One of the file's sample ids.
    example_id: String,
}

pub fn add(
    study: &mut Study,
    parts: &[Part],
    samples: &[Sample],
    aliases: &[Alias],
    bundle: &Bundle,
    work: &mut Work,
) -> Result<()> {
    let mut all = Vec::new();
    for part in parts.iter().filter(|part| part.kind == COPY_NUMBER) {
        let measured = if segments::is_segments(&part.source.head()?) {
            read_segments(part, samples, aliases, bundle, work)?
        } else {
            Some(read_by_gene(part, samples, aliases, bundle, work)?)
        };
        if let Some(mut measured) = measured {
            let scale = work.decisions.settle_or(
                &COPY_NUMBER_SCALE,
                "",
                scale_of(&measured.values, part.source.file_name()),
            )?;
            let (_, label) = COPY_NUMBER_SCALE.spelling(scale);
            work.review.file(part.index, measured.format, format!("{}. {label}", measured.content));
            if scale == CopyScale::Calls && !measured.values.iter().any(|call| call.abs() == 2.0) {
                work.review.caution(format!(
                    "No call in {} is 2 or -2, and only those count as an amplification or a deletion. Give log2 ratios.",
                    part.source.file_name()
                ));
            }
            to_log2_ratios(&mut measured.values, scale)?;
            if scale != CopyScale::Calls {
                centre_sex_chromosomes(&mut measured, &bundle.gene_positions()?);
            }
            all.push((scale, measured));
        }
    }
    // cBioPortal gives both calls and ratios, and the ratios say more.
    all.sort_by_key(|(scale, _)| *scale as u8);
    let all: Vec<Measured> = all.into_iter().map(|(_, measured)| measured).collect();
    let Some(example_id) = all.first().map(|measured| measured.example_id.clone()) else { return Ok(()) };
    let assay = merge(all, samples.len());
    let covered = (0..samples.len()).filter(|&sample| assay.is_measured(sample)).count();
    report_coverage("copy-number", covered, &example_id, samples, work);
    study.assays.copy_number = (covered > 0).then(|| Arc::new(assay));
    Ok(())
}

/// The mean of those that are known. It is exact enough in 64 bits for the order of the file to play no part.
fn mean_of_known(values: impl Iterator<Item = f32>) -> f32 {
    let known = values.filter(|value| !value.is_nan());
    let (count, sum) = known.fold((0, 0.0), |(count, sum), value| (count + 1, sum + f64::from(value)));
    if count == 0 { f32::NAN } else { (sum / f64::from(count)) as f32 }
}

fn read_by_gene(
    part: &Part,
    samples: &[Sample],
    aliases: &[Alias],
    bundle: &Bundle,
    work: &mut Work,
) -> Result<Measured> {
    let GeneTable { values: table, genes } = GeneTable::read(part, &bundle.memo, work)?;
    let content = format!("{} in {}", counted(genes.len(), "gene"), counted(table.samples.len(), "sample"));
    let columns = match_samples(&table.samples, samples, aliases);
    let rows: Vec<&Vec<usize>> = genes.values().collect();
    let values = Array2::from_shape_fn((rows.len(), samples.len()), |(gene, sample)| {
        match (&rows[gene][..], &columns[sample][..]) {
            (&[row], &[column]) if !table.value(row, column).is_nan() => table.value(row, column) + 0.0,
            (rows, columns) => {
                let cells = rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)));
                mean_of_known(cells.map(|(row, column)| table.value(row, column)))
            }
        }
    });
    Ok(Measured {
        genes: genes.into_keys().collect(),
        values,
        format: "by gene",
        content,
        example_id: table.samples[0].clone(),
    })
}

/// Nothing while the genome build is not known.
fn read_segments(
    part: &Part,
    samples: &[Sample],
    aliases: &[Alias],
    bundle: &Bundle,
    work: &mut Work,
) -> Result<Option<Measured>> {
    let profiles = bundle.memo.recall(&part.source, (), || segments::read(&part.source));
    let profiles = profiles.map_err(|fault| work.review.blame(part, fault))?;
    let (format, content) = ("segments", counted(profiles.len(), "sample"));
    work.review.file(part.index, format, content.clone());
    let name = part.source.file_name();
    let question = match work.decisions.settle(&GENOME_BUILD, "", None)? {
        Some(Build::Grch38) => None,
        Some(Build::Grch37) => Some(format!(
            "The segments of {name} are on GRCh37 (hg19), and gene positions are at hand only for GRCh38. Give copy \
             number by gene, or lift the segments over to GRCh38."
        )),
        None => {
            Some(format!("Which genome build are the segments of {name} on? Until that is known they are not used."))
        }
    };
    if let Some(question) = question {
        if part.is_stated {
            work.decisions.ask(question);
        } else {
            work.decisions.doubt(GENOME_BUILD.control("", None), question);
        }
        return Ok(None);
    }

    let positions = bundle.gene_positions()?;
    let ids: Vec<String> = profiles.keys().cloned().collect();
    let mut by_chromosome = BTreeMap::<&str, Vec<(usize, &Position)>>::new();
    for (gene, position) in positions.genes.values().enumerate() {
        by_chromosome.entry(&position.chromosome).or_default().push((gene, position));
    }
    by_chromosome.values_mut().for_each(|genes| genes.sort_by_key(|(_, position)| middle(position)));
    let mut values = Array2::from_elem((positions.genes.len(), samples.len()), f32::NAN);
    for (sample, places) in match_samples(&ids, samples, aliases).into_iter().enumerate() {
        let by_place: Vec<Vec<f32>> =
            places.iter().map(|&place| at_genes(&profiles[&ids[place]], &by_chromosome, values.nrows())).collect();
        for (gene, value) in values.column_mut(sample).iter_mut().enumerate() {
            *value = mean_of_known(by_place.iter().map(|values| values[gene]));
        }
    }
    Ok(Some(Measured {
        genes: positions.genes.keys().cloned().collect(),
        values,
        format,
        content,
        example_id: ids[0].clone(),
    }))
}

fn middle(position: &Position) -> u32 {
    position.start.midpoint(position.end)
}

/// Each gene takes the value of the segment that covers its middle, or the largest in size if several do.
fn at_genes(profile: &Profile, by_chromosome: &BTreeMap<&str, Vec<(usize, &Position)>>, count: usize) -> Vec<f32> {
    let mut values = vec![f32::NAN; count];
    for (chromosome, segments) in profile {
        let Some(genes) = by_chromosome.get(chromosome.as_str()) else { continue };
        for segment in segments {
            let first = genes.partition_point(|(_, position)| middle(position) < segment.start);
            for &(gene, _) in genes[first..].iter().take_while(|(_, position)| middle(position) <= segment.end) {
                if values[gene].is_nan() || segment.value.abs() > values[gene].abs() {
                    values[gene] = segment.value;
                }
            }
        }
    }
    values
}

fn scale_of(values: &Array2<f32>, file_name: &str) -> CopyScale {
    let known = || values.iter().copied().filter(|value| !value.is_nan());
    let some: Vec<f32> = known().step_by(values.len() / 10_007 + 1).collect();
    let lowest = known().fold(0.0, f32::min);
    let is_named_copy_change = ["all_data_by_genes", "linear_cna"].iter().any(|words| slug(file_name).contains(words));
    if median(&some) >= LEAST_MEDIAN_OF_COPIES && known().all(|value| value >= 0.0) {
        CopyScale::Copies
    } else if known().all(is_call) {
        CopyScale::Calls
    } else if (is_named_copy_change || (lowest - GISTIC_FLOOR).abs() < 1e-3) && lowest >= -2.0 {
        CopyScale::CopyChange
    } else {
        CopyScale::Log2Ratio
    }
}

fn to_log2_ratios(values: &mut Array2<f32>, scale: CopyScale) -> Result<()> {
    match scale {
        CopyScale::Log2Ratio => {}
        CopyScale::CopyChange => values.mapv_inplace(|change| log2_ratio(change + 2.0, 2.0)),
        CopyScale::Calls => {
            for value in values.iter_mut().filter(|value| !value.is_nan()) {
                if value.abs() > 2.0 {
                    let problem =
                        format!("GISTIC's calls run from -2 to 2, and the table has {value}. Choose another scale.");
                    return Err(COPY_NUMBER_SCALE.flag.refusal(problem));
                }
                *value = RATIOS_OF_CALLS[(*value + 2.0).round() as usize];
            }
        }
        CopyScale::Copies => {
            for mut sample in values.columns_mut() {
                let usual = usual_value(sample.iter().copied()).map_or(2.0, |usual| usual.max(1.0));
                sample.mapv_inplace(|copies| log2_ratio(copies, usual));
            }
        }
    }
    values.mapv_inplace(|ratio| if ratio < LOWEST_RATIO { LOWEST_RATIO } else { ratio });
    Ok(())
}

fn log2_ratio(copies: f32, usual: f32) -> f32 {
    if copies.is_nan() { f32::NAN } else { libm::log2f(copies.max(0.0) / usual) }
}

fn usual_value(values: impl Iterator<Item = f32>) -> Option<f32> {
    let known: Vec<f32> = values.filter(|value| !value.is_nan()).collect();
    (known.len() >= LEAST_GENES_FOR_A_MEDIAN).then(|| median(&known) as f32)
}

/// A man's single X is no deletion, so each sex chromosome is taken against its own median in the tumour.
fn centre_sex_chromosomes(Measured { genes, values, .. }: &mut Measured, positions: &GenePositions) {
    for chromosome in ["X", "Y"] {
        let lies_on_it =
            |gene: &usize| positions.genes.get(&genes[*gene]).is_some_and(|position| position.chromosome == chromosome);
        let rows: Vec<usize> = (0..genes.len()).filter(lies_on_it).collect();
        for mut sample in values.columns_mut() {
            let Some(usual) = usual_value(rows.iter().map(|&row| sample[row])) else { continue };
            for &row in &rows {
                if !sample[row].is_nan() {
                    sample[row] -= usual;
                }
            }
        }
    }
}

/// Where files overlap, the first prevails.
fn merge(mut all: Vec<Measured>, sample_count: usize) -> CopyNumberAssay {
    if all.len() == 1 {
        let Measured { genes, values, .. } = all.remove(0);
        return CopyNumberAssay { genes, values };
    }
    let mut genes: Vec<String> = all.iter().flat_map(|measured| measured.genes.clone()).collect();
    genes.sort();
    genes.dedup();
    let mut values = Array2::from_elem((genes.len(), sample_count), f32::NAN);
    for measured in &all {
        for (name, given) in measured.genes.iter().zip(measured.values.rows()) {
            let mut merged = values.row_mut(genes.partition_point(|gene| gene < name));
            merged.zip_mut_with(&given, |value, &given| *value = if value.is_nan() { given } else { *value });
        }
    }
    CopyNumberAssay { genes, values }
}
