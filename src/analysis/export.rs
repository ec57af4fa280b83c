//! The study as the analyses see it, for R or Python.

use std::{fmt::Write as _, io::Write as _};

use flate2::{Compression, write::GzEncoder};

use super::{File, Session};
use crate::{
    Result, error,
    formats::export::tsv,
    numeric::vector::row,
    study::{Study, Table, inert},
};

const IN_MEMORY: &str = "memory takes any write";

impl Session {
    /// The prepared matrix, if there is one, and the edited clinical table. Both list the samples in one order.
    pub(crate) fn export(&self) -> Result<Vec<File>> {
        let study = self.presented(self.study());
        if study.samples.is_empty() {
            return Err(error!("There is no study to export. Give a matrix.").remedy("expression", "FILE"));
        }
        let mut files = vec![File::new("clinical.tsv", tsv(&clinical_table(&study), &study), true)];
        if !study.genes.is_empty() {
            files.insert(0, File::new("expression.tsv.gz", packed_matrix(&study), true));
        }
        Ok(files)
    }
}

/// Each value has the fewest digits that read back as the same 32-bit number.
fn packed_matrix(study: &Study) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::new(2));
    let ids: Vec<_> = study.samples.iter().map(|id| inert(id)).collect();
    writeln!(packed, "gene\t{}", ids.join("\t")).expect(IN_MEMORY);
    for (gene, name) in study.genes.iter().enumerate() {
        let mut line = inert(name).into_owned();
        for value in row(&study.values, gene) {
            if value.is_nan() {
                line += "\tNA";
            } else {
                write!(line, "\t{value}").expect(IN_MEMORY);
            }
        }
        writeln!(packed, "{line}").expect(IN_MEMORY);
    }
    packed.finish().expect(IN_MEMORY)
}

/// The clinical columns, and what was worked out from the files: whose sample it is, and how deep its library was.
fn clinical_table(study: &Study) -> Table {
    let samples = 0..study.samples.len();
    // A column of the user's keeps its name.
    let free = |name: &str| {
        let mut name = name.to_string();
        while study.clinical.attribute(&name).is_ok() {
            name += "_id";
        }
        name
    };
    let mut table = Table::new("clinical", "").samples(&free("sample"), "", samples.clone());
    for column in &study.clinical.attributes {
        table = table.text(&column.name, "", column.values.iter().map(|value| value.as_deref().unwrap_or("NA")));
    }
    if samples.clone().any(|sample| study.patients[sample] != sample) && study.clinical.attribute("patient").is_err() {
        table = table.text("patient", "", study.patients.iter().map(|first| format!("P{:04}", first + 1)));
    }
    if !study.depths.is_empty() {
        let depths = samples.map(|sample| study.depth(sample));
        let sizes = depths.clone().map(|depth| depth.map_or(f64::NAN, |depth| depth.size));
        let factors = depths.map(|depth| depth.map_or("NA".into(), |depth| depth.factor.to_string()));
        table = table.numbers(&free("library_size"), "", sizes).text(&free("tmm_factor"), "", factors);
    }
    table
}
