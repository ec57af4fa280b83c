//! Copy number, by gene or as segments, joined to the study's samples.

mod scale;
mod sex_chromosomes;

use std::{collections::BTreeMap, sync::Arc};

use ndarray::Array2;

pub use self::scale::CopyScale;
use super::{
    Bundle, Work,
    by_gene::{GeneTable, first_values, match_samples, report_coverage},
    decisions::{Given, Spelling},
    flags::{COPY_NUMBER_SCALE, GENOME_BUILD},
    kinds::COPY_NUMBER,
    link::Alias,
    parts::Part,
    peek::Peek,
    samples::Sample,
};
use crate::{
    Result,
    contract::Control,
    formats::segments::{self, Profile},
    study::{CopyNumberAssay, Position, Study, counted, quality::stated_as_male},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Grch38,
    Grch37,
}

/// Whether a table's first rows are GISTIC's calls, or repeat the row above as the genes of one segment do.
pub fn looks_like_copy_number(peek: &Peek) -> bool {
    let rows = first_values(peek);
    let values = || rows.iter().flatten();
    let are_calls = values().all(|value| value.abs() <= 2.0 && scale::is_whole(*value as f32));
    let repeats = rows.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1])).filter(|(above, value)| above == value);
    let repeated_fractions = repeats.filter(|(_, value)| value.fract() != 0.0).count();
    // Expression at its floor repeats too, but with one value in all samples.
    let varies = |row: &Vec<f64>| row.iter().any(|value| *value < 0.0) && row.iter().any(|value| *value > 0.0);
    rows.iter().filter(|row| varies(row)).count() > rows.len() / 2
        && (are_calls || 2 * repeated_fractions > values().count())
}

/// One file's values in the study's samples.
struct FileValues {
    genes: Vec<String>,
    values: Array2<f32>,
    /// Whether the file has only whole numbers. Those in `values` can be means of several.
    is_whole: bool,
    /// Whether the name of the file, or of its column of values, says log2 ratios.
    is_named_log: bool,
    /// See [`scale::spans_genome`].
    spans_genome: bool,
    /// What the review says of the file.
    format: &'static str,
    content: String,
    /// One of the file's sample ids.
    example_id: String,
}

impl FileValues {
    /// How many samples have any value.
    fn sample_count(&self) -> usize {
        self.values.columns().into_iter().filter(|sample| sample.iter().any(|value| !value.is_nan())).count()
    }
}

pub fn add(
    study: &mut Study,
    parts: &[Part],
    samples: &[Sample],
    aliases: &[Alias],
    bundle: &Bundle,
    work: &mut Work,
) -> Result<()> {
    let stated_scales = work.decisions.choices(COPY_NUMBER_SCALE.flag, &COPY_NUMBER_SCALE.values())?;
    let mut all = Vec::new();
    for part in parts.iter().filter(|part| part.kind == COPY_NUMBER) {
        let measured = if segments::is_segments(&part.source.head()?) {
            read_segments(part, samples, aliases, bundle, work)?
        } else {
            Some(read_by_gene(part, samples, aliases, bundle, work)?)
        };
        let Some(mut measured) = measured else { continue };
        work.review.file(part.index, measured.format, measured.content.clone());
        let Some(scale) = settle_scale(part, &measured, &stated_scales, work)? else { continue };
        let Spelling { value: _, label } = COPY_NUMBER_SCALE.spelling(scale);
        work.review.file(part.index, measured.format, format!("{}. {label}", measured.content));
        let name = part.source.file_name();
        if scale == CopyScale::Calls && !measured.values.iter().any(|call| call.abs().round() == 2.0) {
            work.review.caution(format!(
                "No call in {name} is 2 or -2, and only those count as an amplification or a deletion. Give log2 ratios."
            ));
        }
        scale::to_log2_ratios(&mut measured, scale)?;
        if scale != CopyScale::Calls {
            let lost = sex_chromosomes::centre(&mut measured, &*bundle.gene_positions()?, &stated_as_male(study));
            if lost > 0 {
                work.review.caution(format!(
                    "On the sex chromosomes, {name} has {} that would be normal in one sex and a deletion in the other, \
                     and so unknown. Add a clinical column \"sex\".",
                    counted(lost, "value")
                ));
            }
        }
        all.push((scale, measured));
    }
    work.decisions.refuse_unused(COPY_NUMBER_SCALE.flag, &stated_scales, "file of copy number")?;
    // cBioPortal gives both calls and ratios, and the ratios say more.
    all.sort_by_key(|(scale, _)| *scale as u8);
    let all: Vec<FileValues> = all.into_iter().map(|(_, measured)| measured).collect();
    let Some(example_id) = all.first().map(|measured| measured.example_id.clone()) else { return Ok(()) };
    let assay = merge(all, samples.len());
    let covered = (0..samples.len()).filter(|&sample| assay.is_measured(sample)).count();
    report_coverage("copy-number", covered, &example_id, samples, work);
    study.assays.copy_number = (covered > 0).then(|| Arc::new(assay));
    Ok(())
}

/// The scale that was given for this file, or for all, or else the one that its values show. Nothing while that is asked.
fn settle_scale(part: &Part, measured: &FileValues, stated: &[Given], work: &mut Work) -> Result<Option<CopyScale>> {
    let flag = COPY_NUMBER_SCALE.flag;
    let for_this_file = part.among(flag, stated, &mut work.decisions);
    let scale = if let Some(given) = for_this_file {
        part.record(flag, &given.value, &mut work.decisions);
        Some(COPY_NUMBER_SCALE.meaning(&given.value)?)
    } else if let Some(given) = stated.iter().rfind(|given| given.subject.is_empty()) {
        work.decisions.record(flag, &given.value);
        Some(COPY_NUMBER_SCALE.meaning(&given.value)?)
    } else {
        scale::guess(measured, part.source.file_name())
    };
    let Control { widget, value, .. } = COPY_NUMBER_SCALE.control("", scale);
    let control = part.control(flag, widget, &value);
    if scale.is_some() {
        work.review.files[part.index].controls.push(control);
    } else {
        let question = format!(
            "What do the values of {} stand for? They fit more than one scale of copy number. Until that is known they \
             are not used.",
            part.source.file_name()
        );
        ask_about(part, control, question, work);
    }
    Ok(scale)
}

/// A file that was merely dropped with the others must not hold them up.
fn ask_about(part: &Part, control: Control, question: String, work: &mut Work) {
    if part.is_stated {
        work.decisions.offer(control);
        work.decisions.ask(question);
    } else {
        work.decisions.doubt(control, question);
    }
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
) -> Result<FileValues> {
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
    let is_whole_row = |row: usize| table.matrix.row(row).iter().all(|&value| value.is_nan() || scale::is_whole(value));
    let genes: Vec<String> = genes.into_keys().collect();
    Ok(FileValues {
        is_whole: (0..table.matrix.height()).all(is_whole_row),
        is_named_log: part.source.file_name().to_lowercase().contains("log2"),
        spans_genome: scale::spans_genome(&genes, &*bundle.gene_positions()?),
        genes,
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
) -> Result<Option<FileValues>> {
    let profiles = bundle.memo.recall(&part.source, (), || segments::read(&part.source));
    let profiles = profiles.map_err(|fault| work.review.blame(part, fault))?;
    let (format, content) = ("segments", counted(profiles.len(), "sample"));
    work.review.file(part.index, format, content.clone());
    let name = part.source.file_name();
    let build = work.decisions.settle(&GENOME_BUILD, "", None)?;
    let question = match build {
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
        ask_about(part, GENOME_BUILD.control("", build), question, work);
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
    Ok(Some(FileValues {
        genes: positions.genes.keys().cloned().collect(),
        values,
        is_whole: profiles.values().flat_map(Profile::values).flatten().all(|segment| scale::is_whole(segment.value)),
        is_named_log: segments::is_headed_as_log(&part.source.head()?),
        spans_genome: true,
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

/// Where files overlap, the first prevails.
fn merge(mut all: Vec<FileValues>, sample_count: usize) -> CopyNumberAssay {
    if all.len() == 1 {
        let FileValues { genes, values, .. } = all.remove(0);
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
