//! From files to a study.

mod containers;
mod corrections;
mod damage;
mod editing;
mod evidence;
mod formats;
mod genes;
mod meaning;
mod one_table;
mod outcomes;
mod preparation;
mod real;
mod recipes;
mod saving;

use std::rc::Rc;

use crate::{
    Result, cli,
    contract::Exhibit,
    formats::{export::tsv, source::Source},
    intake::{Bundle, Imported, import},
    study::{Library, Resource, Study},
    testing::{
        self, assert_has,
        small::{noise, sheet},
    },
};

const MATRIX: &str =
    "gene\tS1\tS2\tS3\tS4\nTP53\t1.5\t2.25\t3\t4.125\nMYC\t5.5\tNA\t-0.75\t8.5\nEGFR\t9.5\t10.5\t11.5\t0.001\n";
const CLINICAL: &str =
    "sample\tgroup\tos_months\tos_event\nS1\ttumour\t1.5\t1\nS2\ttumour\t20\t0\nS3\ttumour\tNA\t1\nS4\tnormal\t7\t0\n";

thread_local! {
    static BUNDLE: Bundle = cli::bundle();
}

fn try_sources(sources: &[Source], decisions: &[(&str, &str)]) -> Result<Imported> {
    BUNDLE.with(|bundle| import(sources, &testing::values(decisions), bundle))
}

/// Reads (name, text) files as if they were dropped on the page.
fn try_read(files: &[(&str, &str)], decisions: &[(&str, &str)]) -> Result<Imported> {
    try_sources(&files.iter().map(|(name, text)| Source::from_bytes(*name, *text)).collect::<Vec<_>>(), decisions)
}

#[track_caller]
fn read(files: &[(&str, &str)], decisions: &[(&str, &str)]) -> Imported {
    let imported = try_read(files, decisions).unwrap();
    assert_eq!(question(&imported), None);
    imported
}

#[track_caller]
fn study(files: &[(&str, &str)]) -> Rc<Study> {
    read(files, &[]).study
}

#[track_caller]
fn refusal(files: &[(&str, &str)], decisions: &[(&str, &str)]) -> String {
    cli::describe(&try_read(files, decisions).err().expect("a refusal"))
}

/// The key of the first open question.
fn question(imported: &Imported) -> Option<&str> {
    imported.controls.iter().find(|control| control.problem.is_some()).map(|control| control.key.as_str())
}

#[track_caller]
fn sample(study: &Study, id: &str) -> usize {
    study.samples.iter().position(|sample| sample == id).unwrap_or_else(|| panic!("no {id} in {:?}", study.samples))
}

#[track_caller]
fn value(study: &Study, gene: &str, id: &str) -> f32 {
    study.values[[study.gene(gene).unwrap_or_else(|| panic!("no {gene}")), sample(study, id)]]
}

#[track_caller]
fn cell<'a>(study: &'a Study, column: &str, id: &str) -> Option<&'a str> {
    study.clinical.attribute(column).unwrap().values[sample(study, id)].as_deref()
}

/// The first outcome's (sample, time, event), in order of id.
#[track_caller]
fn survival(study: &Study) -> Vec<(&str, f64, bool)> {
    let found = study.outcomes(&study.endpoints[0].time, &study.endpoints[0].event).unwrap();
    let row = |(at, &sample): (usize, &usize)| {
        (study.samples[sample].as_str(), found.survival.times[at], found.survival.events[at])
    };
    let mut rows: Vec<_> = found.samples.iter().enumerate().map(row).collect();
    rows.sort_by_key(|&(id, ..)| id);
    rows
}

#[track_caller]
fn resource<T: Resource>(imported: &Imported) -> Rc<T> {
    let mut library = Library::default();
    library.add(&imported.entries, &crate::study::Standing::AtHand);
    library.offered::<T>().next().expect("such a resource").load().unwrap()
}

/// The words of the review.
fn review(imported: &Imported) -> String {
    let text = |exhibit: &Exhibit| match exhibit {
        Exhibit::Table(table) => tsv(table, &imported.study),
        Exhibit::Caution(text) => format!("{text}\n"),
        Exhibit::Sentence(parts) | Exhibit::Buttons(parts) => crate::study::Link::join(parts),
        Exhibit::Download(product) => product.text.clone(),
        _ => String::new(),
    };
    let doubts = imported.doubts.iter().filter_map(|doubt| doubt.problem.clone());
    imported.review.iter().map(text).chain(doubts).collect()
}

/// The keys of the questions that leave the rest of the study usable.
fn doubts(imported: &Imported) -> Vec<&str> {
    imported.doubts.iter().map(|doubt| doubt.key.as_str()).collect()
}

/// Reads files, which may be another copy, as the recipe of this import would.
#[track_caller]
fn replay(imported: &Imported, files: &[(&str, &str)]) -> Imported {
    let decisions = crate::intake::replaying(&imported.decisions);
    let replayed = read(files, &decisions.iter().map(|(key, value)| (&**key, &**value)).collect::<Vec<_>>());
    assert_eq!(digests(&replayed.study), digests(&imported.study), "{decisions:?}");
    assert_eq!(replayed.study.endpoints, imported.study.endpoints);
    replayed
}

const GENES: [&str; 12] =
    ["TP53", "MYC", "EGFR", "ESR1", "KRAS", "PTEN", "BRCA1", "CDK1", "VIM", "CD4", "GATA3", "BAX"];

/// A matrix of twelve genes.
fn matrix_of_samples(ids: &[impl AsRef<str>]) -> String {
    let row = |(row, gene): (usize, &str)| {
        format!("{gene}{}\n", (0..ids.len()).map(|at| format!("\t{:.2}", noise(row, at))).collect::<String>())
    };
    let header: Vec<&str> = ids.iter().map(AsRef::as_ref).collect();
    format!("gene\t{}\n{}", header.join("\t"), GENES.into_iter().enumerate().map(row).collect::<String>())
}

fn numbered(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("P{number}")).collect()
}

fn stored(name: &str) -> Source {
    testing::file(&std::path::Path::new("tests/data/import").join(name))
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut packed, bytes).unwrap();
    packed.finish().unwrap()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn cells(text: &str) -> Vec<Vec<&str>> {
    text.lines().map(|line| line.split('\t').collect()).collect()
}

fn joined(rows: &[Vec<&str>]) -> String {
    rows.iter().map(|row| row.join("\t") + "\n").collect()
}

fn transposed(text: &str) -> String {
    let rows = cells(text);
    joined(&(0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).collect()).collect::<Vec<_>>())
}

/// What a recipe would record of the study.
fn digests(study: &Study) -> std::collections::BTreeMap<String, String> {
    crate::analysis::digests::study_digests(study)
}
