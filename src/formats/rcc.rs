//! NanoString's RCC files: the counts of one lane, between tags.

use std::{fmt::Write, ops::ControlFlow};

use super::{rows, source::Source};
use crate::{Result, fail};

/// Starts the table that an RCC file becomes. The sample's id follows it.
pub const MARK: &str = "#nanostring-rcc";
/// The classes of probe that check the assay, and measure no gene.
const CONTROLS: [&str; 7] = ["positive", "negative", "spikein", "ligation", "binding", "purification", "message"];
/// A PlexSet lane holds this many samples, whose classes end in `1s` to `8s`.
const PLEX: usize = 8;

pub fn is_rcc(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    start.trim_start_matches(['\u{feff}', '"']).trim_start().starts_with("<Header>") && start.contains("FileVersion")
}

/// Whether a `CodeClass`, here or in a table from nSolver, is that of a control.
pub fn is_control(class: &str) -> bool {
    CONTROLS.iter().any(|control| class.get(..control.len()).is_some_and(|start| start.eq_ignore_ascii_case(control)))
}

/// The genes' counts as a plain table.
pub fn as_table(source: &Source) -> Result<Source> {
    let (mut section, mut sample, mut is_closed) = (String::new(), String::new(), false);
    // The genes and counts of a lane of one sample, then of each sample of a PlexSet.
    let mut counts = vec![Vec::<(String, String)>::new(); 1 + PLEX];
    rows::scan(source, source.text_of(source)?, |row| {
        match (section.as_str(), row.cells) {
            (_, [tag, ..]) if tag.starts_with('<') => {
                is_closed |= *tag == "</Code_Summary>";
                section = tag.to_string();
            }
            ("<Sample_Attributes>", ["ID", id, ..]) => sample = id.replace(['\t', '"'], " "),
            ("<Code_Summary>", [class, ..]) if *class == "CodeClass" || is_control(class) => {}
            ("<Code_Summary>", [class, gene, _accession, count, ..]) if count.parse::<f64>().is_ok() => {
                let plex = (1..=PLEX).find(|plex| class.ends_with(&format!("{plex}s"))).unwrap_or(0);
                // On miRNA panels a name ends with a factor for its background, as in `hsa-let-7a-5p|0.014`.
                let gene = gene.split('|').next().unwrap_or_default();
                counts[plex].push((gene.replace(['\t', '"'], " "), count.to_string()));
            }
            ("<Code_Summary>", _) => {
                let problem = "an RCC file has a class, a name, an accession and a count here. Get the whole file.";
                return Err(source.fault(row.line, 1, problem));
            }
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if !is_closed {
        fail!("{} is an RCC file that ends before </Code_Summary>. Get the whole file.", source.name);
    }
    let lanes: Vec<usize> = (0..=PLEX).filter(|&plex| !counts[plex].is_empty()).collect();
    let genes = |plex: usize| counts[plex].iter().map(|(gene, _)| gene);
    if lanes.is_empty() || lanes.iter().any(|&plex| !genes(plex).eq(genes(lanes[0]))) {
        fail!("{} is an RCC file without the same genes for each sample. Export it with nSolver.", source.name);
    }
    let stem = source.file_name().split('.').next().unwrap_or_default();
    let heading = |&plex: &usize| if lanes.len() == 1 { "count".into() } else { format!("{stem}_{plex}") };
    let mut text =
        format!("\u{feff}{MARK}\t{sample}\ngene\t{}", lanes.iter().map(heading).collect::<Vec<_>>().join("\t"));
    for (row, gene) in genes(lanes[0]).enumerate() {
        let cells: Vec<&str> = lanes.iter().map(|&plex| &counts[plex][row]).map(|(_, count)| count.as_str()).collect();
        write!(text, "\n{gene}\t{}", cells.join("\t")).expect("writing to a string cannot fail");
    }
    Ok(source.inner(source.name.clone(), text + "\n"))
}
