//! CLS files: labels alone, in the order of a matrix's columns.

use std::ops::ControlFlow;

use super::{
    Work,
    flags::CLS_LABELS,
    orientation::{Oriented, stem},
    parts::Part,
    peek::Peek,
    sheet::Sheet,
};
use crate::{Result, fail, study::fold};

pub const CLS: &str = "CLS";
/// The heading of a column of labels, until they are named. The names follow it.
const UNNAMED: &str = "#";

/// A line with the numbers of samples and classes and a 1, or `#numeric`.
pub fn is_cls(peek: &Peek) -> bool {
    let first = peek.lines.first().map(|line| line.cells.join(" ")).unwrap_or_default();
    let numbers: Vec<_> = first.split_whitespace().map(|word| word.parse::<u32>().ok()).collect();
    matches!(numbers[..], [Some(_), Some(_), Some(1)]) || peek.has_preamble("#numeric")
}

pub fn read(part: &Part) -> Result<Sheet> {
    // Each line that starts with `#`, with the words of the lines below it.
    let (source, mut sections) = (&part.source, vec![(String::new(), Vec::<String>::new())]);
    source.scan(|row| {
        let text = row.cells.join(" ");
        match (text.strip_prefix('#'), sections.last_mut()) {
            (None, Some((_, words))) => words.extend(text.split_whitespace().map(String::from)),
            (heading, _) => sections.push((heading.unwrap_or_default().trim().into(), Vec::new())),
        }
        Ok(ControlFlow::Continue(()))
    })?;
    sections.retain(|(_, words)| !words.is_empty());
    if !part.peek.has_preamble("#numeric") {
        let mut words = sections.iter().flat_map(|(_, words)| words).cloned();
        let (stated, labels) = (words.next().unwrap_or_default(), words.skip(2).collect::<Vec<_>>());
        if stated != labels.len().to_string() {
            let problem =
                format!("this says {stated} samples, and there are {} labels. Mend one of them.", labels.len());
            return Err(source.fault(part.peek.lines[0].number, 1, problem));
        }
        let names = sections.pop().map(|(names, _)| names).unwrap_or_default();
        sections = vec![(format!("{UNNAMED}{names}"), labels)];
    }
    let count = sections.first().map_or(0, |(_, labels)| labels.len());
    if let Some((name, labels)) = sections.iter().find(|(_, labels)| labels.len() != count) {
        fail!(
            "In {}, \"{name}\" has {} values and the first profile {count}. Mend one of them.",
            source.name,
            labels.len()
        );
    } else if count == 0 {
        fail!("{} has no labels. Get the whole file.", source.name);
    }
    let rows = (0..count).map(|row| sections.iter().map(|(_, labels)| labels[row].clone()).collect()).collect();
    Ok(Sheet::new(part.index, &source.name, CLS, sections.into_iter().map(|(name, _)| name).collect(), rows))
}

/// Names the labels, and gives them the ids of the matrix with as many samples; of the same name if there are several.
pub fn complete(sheet: &mut Sheet, matrices: &[Oriented], work: &mut Work) -> Result<()> {
    if sheet.format != CLS {
        return Ok(());
    }
    name_labels(sheet, work)?;
    let mut fitting: Vec<&Oriented> =
        matrices.iter().filter(|matrix| matrix.samples.len() == sheet.rows.len()).collect();
    if fitting.len() > 1 {
        fitting.retain(|matrix| stem(&matrix.matrix.name) == stem(&sheet.name));
    }
    let [matrix] = fitting[..] else {
        let (name, count) = (&sheet.name, sheet.rows.len());
        fail!(
            "{name} labels {count} samples by position, and no single matrix has that many. Give it with its \
             own matrix, under the same name."
        );
    };
    sheet.header.insert(0, "sample".into());
    sheet.rows.iter_mut().zip(&matrix.samples).for_each(|(row, id)| row.insert(0, id.clone()));
    Ok(())
}

/// Labels are the names themselves, their numbers from 0, or other words that take the names in order.
fn name_labels(sheet: &mut Sheet, work: &mut Work) -> Result<()> {
    let Some(names) = sheet.header[0].strip_prefix(UNNAMED).map(String::from) else { return Ok(()) };
    let names: Vec<&str> = names.split_whitespace().collect();
    sheet.header[0] = "class".into();
    let mut seen = Vec::<String>::new();
    for label in sheet.column(0) {
        if seen.len() <= names.len() && !seen.contains(label) {
            seen.push(label.clone());
        }
    }
    if seen.iter().any(|label| names.iter().any(|name| fold(name) == fold(label))) {
        return Ok(());
    }
    let number = |label: &String| label.parse().ok().filter(|&number: &usize| number < names.len());
    let mut is_by_number = seen.iter().all(|label| number(label).is_some());
    if is_by_number && seen.iter().enumerate().any(|(at, label)| number(label) != Some(at)) {
        let Some(answer) = work.decisions.settle(&CLS_LABELS, "", work.decisions.is_replay().then_some(true))? else {
            let (at, label) =
                seen.iter().enumerate().find(|(at, label)| number(label) != Some(*at)).expect("one differs");
            work.decisions.ask(format!(
                "The labels in {} do not first appear in the order 0, 1. Is {label} \"{}\", as GenePattern reads it, or \
                 \"{}\", as GSEA does?",
                sheet.name,
                names[number(label).unwrap_or_default()],
                names.get(at).unwrap_or(&"")
            ));
            return Ok(());
        };
        is_by_number = answer;
    }
    for row in &mut sheet.rows {
        let place = if is_by_number { number(&row[0]) } else { seen.iter().position(|label| *label == row[0]) };
        if let Some(name) = place.and_then(|place| names.get(place)) {
            row[0] = name.to_string();
        }
    }
    Ok(())
}
