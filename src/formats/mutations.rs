//! Mutation tables (MAF).

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Result, error, fail,
    formats::{cells::is_named, gene_names::GeneNames, source::Source},
    study::{
        GeneList,
        ids::{loose, patient_of},
    },
};

pub const DEFAULT_PATIENTS: usize = 3;
/// The classes that leave the protein as it is.
const SILENT: [&str; 10] =
    ["silent", "intron", "3_utr", "5_utr", "3_flank", "5_flank", "igr", "rna", "lincrna", "splice_region"];

pub fn is_maf(head: &str) -> bool {
    let header = head.lines().find(|line| line.to_lowercase().contains("tumor_sample_barcode"));
    header.is_some_and(|header| header.to_lowercase().contains("hugo_symbol"))
}

#[derive(Default)]
pub struct Mutations {
    /// Every patient with a row, of whatever class.
    pub sequenced: BTreeSet<String>,
    pub by_gene: BTreeMap<String, BTreeSet<String>>,
}

pub fn patient_key(id: &str) -> String {
    loose(&patient_of(id).unwrap_or(id.into()))
}

impl Mutations {
    pub fn read(source: &Source, names: &GeneNames) -> Result<Self> {
        let (mut mutations, mut columns) = (Self::default(), None);
        source.for_each_row(|line, cells| {
            let Some((gene, sample, class)) = columns else {
                let column = |name: &str| cells.iter().position(|cell| is_named(cell, &[name]));
                let named = column("hugo_symbol").zip(column("tumor_sample_barcode"));
                columns = named.map(|(gene, sample)| (gene, sample, column("variant_classification")));
                return Ok(());
            };
            if cells.len() <= gene.max(sample).max(class.unwrap_or(0)) {
                return Err(source.fault(line, cells.len() + 1, "the row ends early. Mend it, or get the whole file."));
            }
            let patient = patient_key(cells[sample]);
            if !class.is_some_and(|class| is_named(cells[class], &SILENT)) && !is_named(cells[gene], &["", "unknown"]) {
                mutations.by_gene.entry(names.resolve(cells[gene])).or_default().insert(patient.clone());
            }
            mutations.sequenced.insert(patient);
            Ok(())
        })?;
        if mutations.sequenced.is_empty() {
            fail!("{} lists no mutations. Give the columns Hugo_Symbol and Tumor_Sample_Barcode.", source.name);
        }
        Ok(mutations)
    }

    pub fn join(&mut self, other: Self) {
        self.sequenced.extend(other.sequenced);
        other.by_gene.into_iter().for_each(|(gene, patients)| self.by_gene.entry(gene).or_default().extend(patients));
    }

    pub fn recurrent(&self, patients: usize) -> Result<GeneList> {
        let list = GeneList::new(self.by_gene.iter().filter(|own| own.1.len() >= patients).map(|own| own.0.clone()));
        if list.genes.is_empty() {
            let problem = error!(
                "No gene is mutated in {patients} patients or more. Give the table with the study, and lower that number."
            );
            return Err(problem.remedy("mutated-in", ""));
        }
        Ok(list)
    }

    pub fn commonest(&self, count: usize) -> Vec<String> {
        let mut genes: Vec<_> = self.by_gene.iter().collect();
        genes.sort_by_key(|gene| std::cmp::Reverse(gene.1.len()));
        genes.into_iter().take(count).map(|gene| gene.0.clone()).collect()
    }
}
