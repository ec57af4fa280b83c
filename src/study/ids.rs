//! Sample ids, and finding one in a column of others.

use std::collections::HashMap;

use super::fold;

/// The form in which ids are compared once R or a spreadsheet has been at them: `X01.a` is `1-A`.
pub fn loose(id: &str) -> String {
    let id = fold(id).replace(|letter: char| !letter.is_alphanumeric(), "-");
    let bare = id.strip_prefix('x').filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    bare.unwrap_or(&id).trim_start_matches('0').into()
}

/// A TCGA or TARGET barcode in upper case with hyphens.
pub fn barcode(id: &str) -> Option<String> {
    let starts_with = |project: &str| id.get(..project.len()).is_some_and(|start| start.eq_ignore_ascii_case(project));
    let expected = match () {
        _ if starts_with("TCGA") => [4, 2, 4],
        _ if starts_with("TARGET") => [6, 2, 6],
        _ => return None,
    };
    let code = id.to_ascii_uppercase().replace(['.', '_'], "-");
    (id.is_ascii() && code.split('-').take(3).map(str::len).eq(expected)).then_some(code)
}

/// How many letters of a barcode name the patient. Three more name the sample, and one more its vial.
fn patient_length(code: &str) -> usize {
    if code.starts_with("TCGA") { 12 } else { 16 }
}

pub fn patient_of(id: &str) -> Option<String> {
    barcode(id).map(|code| code[..patient_length(&code)].into())
}

/// A barcode's two digits for the kind of sample: 1 for a primary tumour, 10 to 19 for normal tissue.
pub fn sample_type(id: &str) -> Option<u8> {
    let code = barcode(id)?;
    code.get(patient_length(&code) + 1..patient_length(&code) + 3)?.parse().ok()
}

pub fn is_normal_barcode(id: &str) -> bool {
    sample_type(id).is_some_and(|code| (10..20).contains(&code))
}

/// Whether a barcode is that of a laboratory's control, which comes from no patient.
pub fn is_control_barcode(id: &str) -> bool {
    sample_type(id).is_some_and(|code| (20..30).contains(&code))
}

/// What an id starts with, up to each mark in it, the longest first; then its folders. `run/S1_L2.bam` gives
/// `S1_L2.bam`, `S1_L2`, `S1` and `run`. Letters after its last digit count as a mark, so `P34T` gives `P34`.
pub fn starts(id: &str) -> impl Iterator<Item = &str> {
    let starts_of = |name| {
        let is_mark = move |&(at, letter): &(usize, char)| {
            let follows_digit = str::as_bytes(name)[..at].last().is_some_and(u8::is_ascii_digit);
            !letter.is_alphanumeric() || follows_digit && name[at..].bytes().all(|byte| byte.is_ascii_alphabetic())
        };
        let marks = str::char_indices(name).rev().filter(is_mark).map(|(at, _)| at);
        [str::len(name)].into_iter().chain(marks).filter(|&end| end > 0).map(move |end| &name[..end])
    };
    id.rsplit(['/', '\\']).flat_map(starts_of).take(24)
}

/// The rows that each id of a column stands in.
#[derive(Default)]
pub struct Index {
    exact: HashMap<String, Vec<usize>>,
    /// With the one id that has this loose form, or nothing if several do.
    loose: HashMap<String, Option<String>>,
    /// Under each barcode's vial and sample, and a tumour's also under its patient and a star.
    shortened: HashMap<String, Vec<usize>>,
}

impl Index {
    pub fn new<'a>(ids: impl Iterator<Item = &'a String>) -> Self {
        let mut index = Self::default();
        for (row, id) in ids.enumerate().filter(|(_, id)| !id.is_empty()) {
            let code = barcode(id);
            if let Some(code) = code.as_ref().filter(|code| code.len() >= patient_length(code) + 3) {
                let patient = patient_length(code);
                let is_primary = matches!(sample_type(code), Some(1 | 3 | 9));
                let tumour =
                    (!is_normal_barcode(code)).then(|| format!("{}*{}", &code[..patient], u8::from(is_primary)));
                let starts = [4, 3].into_iter().filter_map(|more| code.get(..patient + more).map(String::from));
                starts.chain(tumour).for_each(|start| index.shortened.entry(start).or_default().push(row));
            }
            let key = code.unwrap_or_else(|| fold(id));
            index.loose.entry(loose(id)).or_insert(Some(key.clone())).take_if(|known| *known != key);
            index.exact.entry(key).or_default().push(row);
        }
        index
    }

    /// The rows with this id, or else with its loose form or the longest start of its barcode.
    pub fn rows(&self, id: &str) -> &[usize] {
        let found = match barcode(id) {
            None => self.exact.get(&fold(id)).or_else(|| self.exact.get(self.loose.get(&loose(id))?.as_ref()?)),
            Some(code) => {
                let at_length =
                    |length: usize| self.exact.get(code.get(..length)?).or(self.shortened.get(&code[..length]));
                // A patient's barcode in a matrix stands for the tumour, and the primary one if there are more.
                let tumour = || ["*1", "*0"].iter().find_map(|end| self.shortened.get(&format!("{code}{end}")));
                let patient = patient_length(&code);
                [code.len(), patient + 4, patient + 3, patient].into_iter().find_map(at_length).or_else(tumour)
            }
        };
        found.map_or(&[], Vec::as_slice)
    }
}
