//! Sample ids, and finding one in a column of others.

use std::collections::HashMap;

use super::fold;

/// The form in which ids are compared once R or a spreadsheet has been at them: `X01.a` is `1-A`.
pub fn loose(id: &str) -> String {
    let id = fold(id).replace(|letter: char| !letter.is_alphanumeric(), "-");
    let bare = id.strip_prefix('x').filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    bare.unwrap_or(&id).trim_start_matches('0').into()
}

/// A TCGA barcode in upper case with hyphens.
pub fn barcode(id: &str) -> Option<String> {
    id.get(..4).filter(|start| start.eq_ignore_ascii_case("TCGA") && id.is_ascii())?;
    let code = id.to_ascii_uppercase().replace(['.', '_'], "-");
    let lengths: Vec<usize> = code.split('-').take(3).map(str::len).collect();
    (lengths == [4, 2, 4]).then_some(code)
}

pub fn patient_of(id: &str) -> Option<String> {
    barcode(id).map(|code| code[..12].into())
}

/// A barcode's two digits for the kind of sample: 1 for a primary tumour, 10 to 19 for normal tissue.
pub fn sample_type(id: &str) -> Option<u8> {
    barcode(id)?.get(13..15)?.parse().ok()
}

pub fn is_normal_barcode(id: &str) -> bool {
    sample_type(id).is_some_and(|code| (10..20).contains(&code))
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
            if let Some(code) = code.as_ref().filter(|code| code.len() >= 15) {
                let tumour = (!is_normal_barcode(code))
                    .then(|| format!("{}*{}", &code[..12], u8::from(sample_type(code) == Some(1))));
                let starts = [16, 15].into_iter().filter_map(|length| code.get(..length).map(String::from));
                starts.chain(tumour).for_each(|start| index.shortened.entry(start).or_default().push(row));
            }
            let key = code.unwrap_or_else(|| fold(id));
            index.loose.entry(loose(id)).or_insert(Some(key.clone())).take_if(|own| *own != key);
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
                [code.len(), 16, 15, 12].into_iter().find_map(at_length).or_else(tumour)
            }
        };
        found.map_or(&[], Vec::as_slice)
    }
}
