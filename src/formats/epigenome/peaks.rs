//! BED and narrowPeak files.

use std::collections::{BTreeMap, HashMap};

use super::position;
use crate::{
    Result, fail,
    formats::{cells::number, gene_names::GeneNames, source::Source},
    study::{Peak, Peaks, chromosome_name},
};

/// Names that recur this often, on average, are factors and not the ids of single peaks.
const PEAKS_PER_FACTOR: usize = 5;

pub fn read(source: &Source, _: &GeneNames) -> Result<Peaks> {
    let (mut chromosomes, mut names) = (BTreeMap::<String, Vec<Peak>>::new(), HashMap::<String, u32>::new());
    let (mut count, mut first_base, mut has_header) = (0, 0, false);
    source.for_each_row(|line, cells| {
        if matches!(cells[0].split(' ').next(), Some("track" | "browser")) || cells[0].starts_with('#') {
            return Ok(());
        }
        let [chromosome, start, end, rest @ ..] = cells else {
            return Err(source.fault(
                line,
                cells.len(),
                "a peak needs a chromosome, a start and an end. Give a BED file.",
            ));
        };
        if count == 0 && !has_header && number(start).is_none() && number(end).is_none() {
            // MACS's own table, unlike its BED files, counts from 1.
            (has_header, first_base) = (true, u32::from(rest.contains(&"abs_summit")));
            return Ok(());
        }
        let place = |column: usize, cell: &str| {
            position(cell)
                .ok_or_else(|| source.fault(line, column, "this is not a position. Give a whole number from 0."))
        };
        let (start, end) = (place(2, start)?.saturating_sub(first_base), place(3, end)?);
        if end < start {
            return Err(source.fault(line, 3, "the peak ends before it starts. Put the start first."));
        }
        let next = names.len() as u32;
        let factor = *names.entry(rest.first().map_or(String::new(), |name| name.to_uppercase())).or_insert(next);
        chromosomes.entry(chromosome_name(chromosome)).or_default().push(Peak { start, end, factor });
        count += 1;
        Ok(())
    })?;
    if count == 0 {
        fail!("{} has no peaks. Give a BED or narrowPeak file.", source.name);
    }
    let factors = sort_peaks(&mut chromosomes, names, count);
    Ok(Peaks { chromosomes, factors, build: stated_build(&source.head()?) })
}

/// Brings the peaks into canonical form, and returns the names if they are those of factors.
fn sort_peaks(chromosomes: &mut BTreeMap<String, Vec<Peak>>, names: HashMap<String, u32>, count: usize) -> Vec<String> {
    let is_word = |name: &String| name.starts_with(char::is_alphabetic);
    let are_factors = (2..=count / PEAKS_PER_FACTOR).contains(&names.len()) && names.keys().all(is_word);
    let mut places = vec![0; names.len()];
    let factors = if are_factors { BTreeMap::from_iter(names) } else { BTreeMap::new() };
    (0..).zip(factors.values()).for_each(|(place, &first_seen)| places[first_seen as usize] = place);
    for peaks in chromosomes.values_mut() {
        peaks.iter_mut().for_each(|peak| peak.factor = places[peak.factor as usize]);
        peaks.sort_unstable();
    }
    factors.into_keys().collect()
}

fn stated_build(head: &str) -> Option<String> {
    let track = head.lines().find(|line| line.starts_with("track"))?;
    track.split_whitespace().find_map(|word| word.strip_prefix("db=")).map(|build| build.trim_matches('"').into())
}
