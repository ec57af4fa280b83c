//! Merging and renaming the levels of a category, and noticing those that are one level misspelt.

use std::collections::BTreeMap;

use super::{is_personal, placeholders::placeholders};
use crate::{
    Result,
    contract::{Control, Widget, field::split_list},
    formats::cells::{is_missing, number, slug},
    intake::{
        Work,
        decisions::Given,
        flags::{LEVELS, STAGES},
    },
    study::{Attribute, fold},
};

const MAX_LEVELS: usize = 500;
/// Misspellings are looked for among this many levels at most.
const MAX_COMPARED: usize = 60;
const ROMAN: [(&str, &str); 4] = [("1", "I"), ("2", "II"), ("3", "III"), ("4", "IV")];

/// One level as its file has it.
struct Level {
    count: usize,
    /// Its name in the study; "missing" if it was emptied.
    now: String,
}

/// The levels of each column that can be edited, by its folded name and then as they were given.
#[derive(Default)]
pub struct Renamed {
    by_column: BTreeMap<String, BTreeMap<String, Level>>,
}

impl Renamed {
    pub fn controls(&self, column: &str) -> Vec<Control> {
        let control = |(given, Level { count, now }): (&String, &Level)| Control {
            label: format!("{given} ({count})"),
            help: "Give several values one name to merge them, or write \"missing\".".into(),
            ..LEVELS.control(&format!("{column}:{given}"), Widget::Text, now)
        };
        self.by_column.get(&fold(column)).into_iter().flatten().map(control).collect()
    }
}

/// `IIIA`, `Stage IIIA1` or `3b` without its substage.
fn main_stage(level: &str) -> Option<String> {
    let has_word = level.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("stage"));
    let rest = if has_word { level[5..].trim_start() } else { level };
    let numerals = ["IV", "III", "II", "I", "0", "1", "2", "3", "4"];
    let numeral = numerals.into_iter().find(|numeral| rest.to_ascii_uppercase().starts_with(numeral))?;
    let is_substage = matches!(rest[numeral.len()..].trim().as_bytes(), [] | [b'A'..=b'D' | b'a'..=b'd'] | [b'A'..=b'D' | b'a'..=b'd', b'1'..=b'3']);
    is_substage.then(|| format!("{}{numeral}", &level[..level.len() - rest.len()]))
}

/// What is left of a level without the marks that people type by accident or by taste. `ER+` keeps its sign.
fn bare(level: &str) -> String {
    let letters: Vec<char> = fold(level).trim_matches(['.', ',', ';', ':', ' ', '\'', '"']).chars().collect();
    let is_between_letters = |at: usize| {
        at > 0 && letters[at - 1].is_alphabetic() && letters.get(at + 1).is_some_and(|next| next.is_alphabetic())
    };
    let has_word_around = |at: usize| at > 2 && letters.len() > at + 3 && !letters.contains(&'+');
    let is_kept = |&(at, letter): &(usize, &char)| {
        !([' ', '_', '-'].contains(letter) && is_between_letters(at) && has_word_around(at))
    };
    letters.iter().enumerate().filter(is_kept).map(|(_, letter)| letter).collect()
}

/// Whether one word becomes the other by one letter more, one other letter, or two letters swapped.
fn is_one_slip_apart(a: &str, b: &str) -> bool {
    let [a, b]: [Vec<char>; 2] = [a, b].map(|word| fold(word).chars().collect());
    let same = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let same_end = a[same..].iter().rev().zip(b[same..].iter().rev()).take_while(|(a, b)| a == b).count();
    let is_word = |word: &[char]| word.len() >= 4 && word.iter().all(|letter| letter.is_alphabetic());
    // In "LumA" and "LumB" the last letter is the point.
    let is_last_letter = same_end == 0 && a.len() == b.len() && same + 1 == a.len();
    is_word(&a)
        && is_word(&b)
        && !is_last_letter
        && match (&a[same..a.len() - same_end], &b[same..b.len() - same_end]) {
            ([] | [_], [] | [_]) => true,
            ([first, second], [third, fourth]) => first == fourth && second == third,
            _ => false,
        }
}

/// The levels that the decisions name in this column, with their new names.
fn chosen_names(
    column: &Attribute,
    levels: &[(&str, usize)],
    all: &[Given],
    work: &mut Work,
) -> Result<BTreeMap<String, String>> {
    let mut names = BTreeMap::new();
    for given in all {
        let mut colons = given.subject.match_indices(':').map(|(at, _)| at);
        let Some(colon) = colons.find(|&at| fold(&given.subject[..at]) == fold(&column.name)) else { continue };
        let find = |name: &str| levels.iter().find(|(level, _)| fold(level) == fold(name));
        let listed = &given.subject[colon + 1..];
        let named = if given.is_listed { split_list(listed, |name| find(name).is_some()) } else { vec![listed.into()] };
        if given.is_listed && levels.is_empty() && !work.decisions.is_replay() {
            return Err(
                LEVELS.refusal(format!("\"{}\" is no category, and its values could name patients.", column.name))
            );
        }
        for (level, _) in named.iter().filter_map(|name| find(name)) {
            names.insert(level.to_string(), given.value.clone());
        }
        if named.iter().all(|name| find(name).is_some()) {
            work.decisions.mark_used(LEVELS, given);
        }
    }
    Ok(names)
}

/// Gives the levels of these columns their new names.
pub fn rename(columns: &mut [Attribute], work: &mut Work) -> Result<()> {
    let all = work.decisions.texts(LEVELS)?;
    for column in columns {
        let mut levels = if column.has_more_levels(MAX_LEVELS) { Vec::new() } else { column.levels() };
        if levels.is_empty() || is_personal(column) {
            // A stray text among numbers, such as ">89", can still be mended.
            levels = if column.stray_text().is_some() { column.levels() } else { Vec::new() };
            levels.retain(|(level, _)| number(level).is_none());
            levels.truncate(10);
        } else if !column.is_category() && column.numbers().is_some() {
            levels.clear();
        }
        let suspects = if levels.is_empty() { placeholders(column) } else { Vec::new() };
        levels.extend(&suspects);
        let mut names = chosen_names(column, &levels, &all, work)?;
        for (level, _) in suspects.iter().filter(|(level, _)| !names.contains_key(*level)) {
            work.review.caution(format!(
                "\"{}\" has the value {level}, far from its others. If that stands for unknown, rename it \"missing\".",
                column.name
            ));
        }
        if !work.decisions.is_replay() {
            tidy(&column.name, &levels, &mut names, work);
        }
        names
            .iter()
            .for_each(|(level, name)| work.decisions.record_text(LEVELS, &format!("{}:{level}", column.name), name));
        merge_stages(&column.name, &levels, &mut names, work)?;

        // A level is spelled one way throughout.
        let mut spellings: BTreeMap<String, String> = BTreeMap::new();
        if !names.is_empty() {
            spellings.extend(
                levels
                    .iter()
                    .filter(|(level, _)| !names.contains_key(*level))
                    .map(|(level, _)| (fold(level), level.to_string())),
            );
        }
        for name in names.values_mut() {
            *name = spellings.entry(fold(name)).or_insert(name.clone()).clone();
        }
        let known = work.renamed.by_column.entry(fold(&column.name)).or_default();
        for &(level, count) in &levels {
            let now = names.get(level).map_or(level, String::as_str).into();
            known.entry(level.into()).or_insert(Level { count: 0, now }).count += count;
        }
        for value in column.values.iter_mut().filter(|_| !names.is_empty()) {
            if let Some(name) = value.as_ref().and_then(|level| names.get(level)) {
                *value = (!is_missing(name)).then(|| name.clone());
            }
        }
    }
    Ok(())
}

/// Merges `male.` into `male`, and points out `mael`. The levels come commonest first.
fn tidy(column: &str, levels: &[(&str, usize)], names: &mut BTreeMap<String, String>, work: &mut Work) {
    if levels.len() > MAX_COMPARED || levels.iter().all(|(level, _)| number(level).is_some()) {
        return;
    }
    let bares: Vec<String> = levels.iter().map(|(level, _)| bare(level)).collect();
    for (at, &(level, count)) in
        levels.iter().enumerate().filter(|(_, (level, _))| !names.contains_key(*level)).collect::<Vec<_>>()
    {
        let is_slip =
            |&&(common, often): &&(&str, usize)| count <= 2 && often >= 5 * count && is_one_slip_apart(level, common);
        if let Some(first) = bares[..at].iter().position(|other| *other == bares[at] && !other.is_empty()) {
            let (common, _) = levels[first];
            work.review.caution(format!("In \"{column}\", \"{level}\" is taken for \"{common}\"."));
            names.insert(level.into(), names.get(common).cloned().unwrap_or(common.into()));
        } else if let Some((common, _)) = levels[..at].iter().find(is_slip) {
            work.review
                .caution(format!("\"{column}\" has \"{level}\" beside \"{common}\". If they are one, rename it."));
        }
    }
}

/// Offers to merge IA and IB into I, where a column has such stages.
fn merge_stages(
    column: &str,
    levels: &[(&str, usize)],
    names: &mut BTreeMap<String, String>,
    work: &mut Work,
) -> Result<()> {
    let stages: Vec<(&str, String)> =
        levels.iter().filter_map(|(level, _)| Some((*level, main_stage(level)?))).collect();
    let is_of_stages = slug(column).contains("stage")
        || stages.len() >= 3 && stages.len() == levels.len() && stages.iter().all(|(_, main)| main.contains('I'));
    // Another cohort's stages may have no substages, and must still be spelled like these.
    let is_relevant = stages.iter().any(|(level, main)| fold(level) != fold(main))
        || !stages.is_empty() && work.decisions.chosen(&STAGES, column)? == Some(true);
    if !is_of_stages || !is_relevant {
        return Ok(());
    }
    let is_merged = work.decisions.settle_or(&STAGES, column, false)?;
    let control = work.decisions.controls.last_mut().expect("it was just settled");
    control.label = format!("Substages in \"{column}\"");
    for (level, main) in stages.into_iter().filter(|_| is_merged) {
        // Bare digits would turn the stages into a number, and a model would fit one slope to them.
        let name = ROMAN.iter().find(|(digit, _)| *digit == main).map_or(main.clone(), |(_, roman)| roman.to_string());
        names.entry(level.into()).or_insert(name);
    }
    Ok(())
}
