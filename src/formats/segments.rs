//! Copy number as segments: the SEG files of IGV and cBioPortal, and those of GDC, Xena and DNAcopy.

use std::{collections::BTreeMap, ops::ControlFlow};

use super::{
    cells::{is_missing, is_named, number, possible_headers, quoted},
    source::Source,
};
use crate::{Result, fail, study::chromosome_name};

const SAMPLE: &[&str] = &["sample", "id", "sample_id", "sampleid", "tumor_sample_barcode", "gdc_aliquot", "samplename"];
const CHROMOSOME: &[&str] = &["chromosome", "chrom", "chr"];
const START: &[&str] = &["start", "loc_start", "start_position", "startpos", "chromstart", "start_bp"];
const END: &[&str] = &["end", "loc_end", "end_position", "endpos", "chromend", "end_bp", "stop"];
const MEAN: &[&str] = &["segment_mean", "seg_mean", "segmean", "seg_cn", "log2", "log2ratio", "mean", "value"];

pub struct Segment {
    /// The first and the last base.
    pub start: u32,
    pub end: u32,
    pub value: f32,
}

/// One sample's segments, by chromosome.
pub type Profile = BTreeMap<String, Vec<Segment>>;

/// The places of the sample, the chromosome, the start, the end and the value.
fn columns_of(header: &[impl AsRef<str>]) -> Option<[usize; 5]> {
    let find = |names: &[&str]| header.iter().position(|cell| is_named(cell.as_ref(), names));
    Some([find(SAMPLE)?, find(CHROMOSOME)?, find(START)?, find(END)?, find(MEAN)?])
}

pub fn is_segments(head: &str) -> bool {
    possible_headers(head).any(|header| columns_of(&header).is_some())
}

/// By convention, a segment's mean is a log2 ratio.
pub fn is_headed_as_log(head: &str) -> bool {
    let says_log = |heading: &String| heading.contains("mean") || heading.contains("log2");
    possible_headers(head).any(|header| columns_of(&header).is_some_and(|[.., value]| says_log(&header[value])))
}

/// Each sample's profile, by its id.
pub fn read(source: &Source) -> Result<BTreeMap<String, Profile>> {
    let mut profiles = BTreeMap::<String, Profile>::new();
    let mut columns: Option<[usize; 5]> = None;
    source.scan(|row| {
        let Some([sample, chromosome, start, end, value]) = columns else {
            columns = columns_of(row.cells);
            return Ok(ControlFlow::Continue(()));
        };
        let cell = |column: usize| row.cells.get(column).copied().unwrap_or_default();
        // Files that were joined end to end repeat their header.
        if row.is_comment() || is_missing(cell(value)) || is_named(cell(value), MEAN) {
            return Ok(ControlFlow::Continue(()));
        }
        let read_number = |column: usize| {
            let problem = || format!("{} is not a number. Give one.", quoted(cell(column)));
            let found = number(cell(column)).filter(|number| number.is_finite());
            found.ok_or_else(|| source.fault(row.line, column + 1, problem()))
        };
        let segment = Segment {
            start: read_number(start)? as u32,
            end: read_number(end)? as u32,
            value: read_number(value)? as f32,
        };
        // Firehose numbers the sex chromosomes, and pandas may write 7.0.
        let chromosome = match chromosome_name(cell(chromosome).trim_end_matches(".0")) {
            name if name == chromosome_name("23") => chromosome_name("X"),
            name if name == chromosome_name("24") => chromosome_name("Y"),
            name => name,
        };
        profiles.entry(cell(sample).into()).or_default().entry(chromosome).or_default().push(segment);
        Ok(ControlFlow::Continue(()))
    })?;
    if profiles.is_empty() {
        fail!("{} lists no segments. Give the columns Sample, Chromosome, Start, End and Segment_Mean.", source.name);
    }
    Ok(profiles)
}
