//! What a file that was given with the study is for. A role is the key of the setting whose default it becomes.

use super::Bundle;
use crate::{
    Result,
    formats::cells::slug,
    study::{Entry, GeneList, Network, Peaks, Resource, interactome::Interactome},
};

/// In place of a role: the file is used only where it is picked.
pub const NO_ROLE: &str = "none";
const KNOWN: &str = "known";

pub struct Role {
    pub key: &'static str,
    pub label: &'static str,
    /// A file's name suggests the role if it has a word that starts like one of each group.
    words: &'static [&'static [&'static str]],
}

const fn role(key: &'static str, label: &'static str, words: &'static [&'static [&'static str]]) -> Role {
    Role { key, label, words }
}

const CASE: &[&str] = &["tumour", "tumor", "cancer", "case"];
const CONTROL: &[&str] = &["normal", "control"];
const OPEN: &[&str] = &["open", "dnase", "atac"];
const MARKED: &[&str] = &["h3k27ac"];

const OF_LISTS: &[Role] = &[
    role("regulators", "Regulators", &[&["regulator", "tf"]]),
    role("modulators", "Modulators", &[&["modulator"]]),
    role("factors", "Transcription factors", &[&["factor"]]),
    role(KNOWN, "Known genes", &[&["known", "driver"]]),
];
const OF_NETWORKS: &[Role] = &[
    role("negatives", "Pairs known not to interact", &[&["negative"]]),
    role("gold", "Gold standard", &[&["gold"]]),
    role("network", "The network of every method", &[]),
];
const OF_PEAKS: &[Role] = &[
    role("case-open", "Open chromatin, case", &[CASE, OPEN]),
    role("control-open", "Open chromatin, control", &[CONTROL, OPEN]),
    role("case-h3k27ac", "H3K27ac, case", &[CASE, MARKED]),
    role("control-h3k27ac", "H3K27ac, control", &[CONTROL, MARKED]),
];

/// A list is one of regulators, whatever its name, if it is this long and nearly all of it is.
const LEAST_REGULATORS: usize = 100;
const REGULATOR_SHARE: f64 = 0.8;

/// The roles that a kind of resource can have; none if it has only one use.
pub fn of_kind(kind: &str) -> &'static [Role] {
    match kind {
        _ if kind == GeneList::kind() => OF_LISTS,
        _ if kind == Network::kind() || kind == Interactome::kind() => OF_NETWORKS,
        _ if kind == Peaks::kind() => OF_PEAKS,
        _ => &[],
    }
}

/// The key of every role.
pub fn all() -> Vec<&'static str> {
    [OF_LISTS, OF_NETWORKS, OF_PEAKS].into_iter().flatten().map(|role| role.key).chain([NO_ROLE]).collect()
}

/// The role that a file most likely has, if its kind has several.
pub fn guess(entry: &Entry, bundle: &Bundle) -> Result<Option<&'static str>> {
    let roles = of_kind(entry.kind);
    let name = slug(&entry.title);
    // Short words must stand alone, or in the plural: "tfs" is one, and "tfeb_targets" is not.
    let has_word = |word: &&str| match word.len() {
        ..=4 => name.split('_').any(|part| part.strip_suffix('s').unwrap_or(part) == *word),
        _ => name.contains(word),
    };
    let is_suggested = |role: &&Role| role.words.iter().all(|group| group.iter().any(has_word));
    Ok(match roles.iter().find(is_suggested) {
        Some(role) => Some(role.key),
        None if entry.kind == GeneList::kind() => {
            Some(if is_of_regulators(entry, bundle)? { "regulators" } else { KNOWN })
        }
        None => (!roles.is_empty()).then_some(NO_ROLE),
    })
}

fn is_of_regulators(entry: &Entry, bundle: &Bundle) -> Result<bool> {
    let content: std::rc::Rc<dyn std::any::Any> = entry.content()?;
    let Some(list) = content.downcast_ref::<GeneList>().filter(|list| list.genes.len() >= LEAST_REGULATORS) else {
        return Ok(false);
    };
    let regulators = bundle.regulators()?;
    let shared = list.genes.iter().filter(|gene| regulators.contains(gene)).count();
    Ok(shared as f64 >= REGULATOR_SHARE * list.genes.len() as f64)
}
