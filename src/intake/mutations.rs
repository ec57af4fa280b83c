//! Mutation tables, joined to the study's samples.

use std::{collections::HashMap, rc::Rc};

use super::{
    Work,
    flags::{MUTATED_IN, MUTATION_GENES},
    kinds::MUTATIONS,
    link::Alias,
    memo::Memo,
    parts::Part,
    review::counted,
    roles,
    samples::Sample,
};
use crate::{
    Result,
    contract::Widget,
    formats::mutations::{DEFAULT_PATIENTS, Mutations, Recurrence, patient_key},
    study::{
        Attribute, Entry, Origin, Study,
        ids::{Index, loose, patient_of, starts},
    },
};

pub const MUTATED: &str = "mutated";

/// One table, and which of its samples each of the study's is. A normal sample is none of them.
pub struct Calls {
    pub table: Rc<Mutations>,
    pub sequenced: Vec<Vec<usize>>,
}

impl Calls {
    /// A sample has its own mutations, or its patient's if the table names only the patient. It never has those of the
    /// patient's other tumours.
    fn new<'a>(table: Rc<Mutations>, samples: &'a [Sample], aliases: &'a [Alias]) -> Self {
        let index = Index::new(table.samples.names.iter());
        let find = |ids: &dyn Fn(usize) -> Vec<&'a str>| -> Vec<Vec<usize>> {
            let rows = |at: usize| ids(at).into_iter().map(|id| index.rows(id)).find(|rows| !rows.is_empty());
            (0..samples.len())
                .map(|at| rows(at).filter(|_| !samples[at].is_normal).unwrap_or_default().to_vec())
                .collect()
        };
        let is_plain = |at: usize| patient_of(&samples[at].key).is_none();
        let mut sequenced = find(&|at| {
            if is_plain(at) { vec![&samples[at].key, &samples[at].patient] } else { vec![&samples[at].key] }
        });
        let count = |sequenced: &Vec<Vec<usize>>| sequenced.iter().filter(|rows| !rows.is_empty()).count();
        if count(&sequenced) == 0 {
            let by_alias = aliases
                .iter()
                .map(|alias| find(&|at| Vec::from_iter(alias.ids[at].as_deref().filter(|_| is_plain(at)))));
            let by_start = find(&|at| starts(&samples[at].key).filter(|_| is_plain(at)).collect());
            let is_convincing =
                |found: &Vec<Vec<usize>>| 2 * count(found) >= samples.len().min(table.samples.names.len());
            sequenced = by_alias.chain([by_start]).filter(is_convincing).max_by_key(count).unwrap_or(sequenced);
        }
        Self { table, sequenced }
    }
}

pub fn read(parts: &[Part], samples: &[Sample], aliases: &[Alias], memo: &Memo, work: &mut Work) -> Result<Vec<Calls>> {
    let mut all = Vec::new();
    for part in parts.iter().filter(|part| part.kind == MUTATIONS) {
        let table = memo.recall(&part.source, (), || Mutations::read(&part.source, &work.names));
        let table = table.map_err(|fault| work.review.blame(part, fault))?;
        let mut content = format!(
            "{} in {}",
            counted(table.mutations.len(), "mutation"),
            counted(table.samples.names.len(), "sequenced sample")
        );
        if table.withdrawn > 0 {
            content += &format!("; {} marked as invalid or not somatic", counted(table.withdrawn, "row"));
        }
        work.review.file(part.index, "MAF", content);
        all.push(Calls::new(table, samples, aliases));
    }
    Ok(all)
}

/// Whether each sample has a mutation that changes the gene's protein. Missing for those that were not sequenced.
pub fn status(gene: &str, all: &[Calls]) -> Attribute {
    let mut is_mutated = vec![None; all.first().map_or(0, |calls| calls.sequenced.len())];
    for Calls { table, sequenced } in all {
        let (wanted, mut is_hit) = (table.genes.find(gene), vec![false; table.samples.names.len()]);
        table
            .coding()
            .filter(|mutation| Some(mutation.gene) == wanted)
            .for_each(|mutation| is_hit[mutation.sample as usize] = true);
        for (is_mutated, rows) in is_mutated.iter_mut().zip(sequenced).filter(|(_, rows)| !rows.is_empty()) {
            *is_mutated = Some(*is_mutated == Some(true) || rows.iter().any(|&row| is_hit[row]));
        }
    }
    let word = |is_mutated: bool| if is_mutated { MUTATED } else { "wild type" }.to_string();
    Attribute {
        name: format!("{gene}_mutation"),
        values: is_mutated.into_iter().map(|known| known.map(word)).collect(),
    }
}

/// The list of recurrently mutated genes. Adds the chosen genes' status to the clinical table.
pub fn add(all: &[Calls], study: &mut Study, samples: &[Sample], work: &mut Work) -> Result<Option<Entry>> {
    if all.is_empty() {
        return Ok(None);
    }
    // A clinical table may say that two sequenced samples are one patient's.
    let owners: HashMap<String, String> =
        samples.iter().map(|sample| (loose(&sample.key), patient_key(&sample.patient))).collect();
    let tables: Vec<&Mutations> = all.iter().map(|calls| &*calls.table).collect();
    let recurrence = Recurrence::of(&tables, |id| owners.get(&loose(id)).cloned().unwrap_or_else(|| patient_key(id)));
    let patients =
        work.decisions.number(MUTATED_IN, 1.0..=1e6, Some(DEFAULT_PATIENTS as f64))?.unwrap_or(1.0).ceil() as usize;
    let named =
        |given: &str| given.split([',', ' ']).filter(|id| !id.is_empty()).map(|id| work.names.resolve(id)).collect();
    let mut genes: Vec<String> = work.decisions.given(MUTATION_GENES).map_or_else(|| recurrence.commonest(5), named);
    genes.dedup();
    work.decisions.offer(MUTATION_GENES.control("", Widget::Text, &genes.join(",")));
    work.decisions.record(MUTATION_GENES, &genes.join(","));
    let covered = (0..samples.len()).filter(|&at| all.iter().any(|calls| !calls.sequenced[at].is_empty())).count();
    let tumours = samples.iter().filter(|sample| !sample.is_normal).count();
    work.review.matched("Tumours with mutation data", covered, tumours, "by sample");
    if let (0, Some(sample)) = (covered, samples.first()) {
        work.review.caution(format!(
            "No sequenced sample (such as \"{}\") is one of the study's (such as \"{}\"). Give both the same ids.",
            tables[0].samples.names[0], sample.key
        ));
    }
    for gene in genes.iter().filter(|_| covered > 0) {
        let status = status(gene, all);
        if status.samples_with(MUTATED).is_empty() {
            work.review.caution(format!("No tumour of the study has a mutation in \"{gene}\"."));
        }
        match study.clinical.attribute(&status.name) {
            Ok(given) => {
                work.review.caution(format!("The clinical table has \"{}\" already, and that is kept.", given.name))
            }
            Err(_) => study.clinical.attributes.push(status),
        }
    }
    let (list, title) = (recurrence.in_at_least(patients).ok(), format!("Mutated in at least {patients} patients"));
    let listed = list.as_ref().map_or(&[][..], |list| &list.genes);
    let measured = study.genes_among(listed).len();
    work.review.matched(&title, measured, listed.len(), "genes in the matrix; a list named \"mutated\"");
    Ok(list.map(|list| Entry::new("mutated", title, Origin::User, || Ok(list)).for_role(roles::KNOWN)))
}
