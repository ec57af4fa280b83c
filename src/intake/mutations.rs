//! Mutation tables, joined to the study's samples.

use std::{
    collections::{BTreeSet, HashMap},
    rc::Rc,
    sync::Arc,
};

use super::{
    Work,
    by_gene::{GeneTable, first_values, match_samples, report_coverage, status_columns},
    flags::{MUTATED_IN, MUTATION_GENES},
    kinds::MUTATIONS,
    link::Alias,
    memo::Memo,
    parts::Part,
    peek::Peek,
    roles,
    samples::Sample,
};
use crate::{
    Result,
    contract::Widget,
    error,
    formats::mutations::{DEFAULT_PATIENTS, Mutations, Recurrence, is_maf, patient_key},
    study::{Effect, Entry, Lesion, LesionKind, Mutation, MutationAssay, Origin, Study, counted, ids::loose},
};

/// One table, and which of its samples each of the study's is.
pub struct Calls {
    table: Rc<Mutations>,
    sequenced: Vec<Vec<usize>>,
}

/// Whether a table's first rows hold only 0 and 1.
pub fn looks_like_mutations(peek: &Peek) -> bool {
    let values = first_values(peek).concat();
    values.contains(&1.0) && values.iter().all(|value| [0.0, 1.0].contains(value))
}

pub fn read(parts: &[Part], samples: &[Sample], aliases: &[Alias], memo: &Memo, work: &mut Work) -> Result<Vec<Calls>> {
    let mut all = Vec::new();
    for part in parts.iter().filter(|part| part.kind == MUTATIONS) {
        let is_matrix = !status_columns(&part.peek, &work.names).is_empty()
            || first_values(&part.peek).iter().any(|row| row.len() > 2);
        let is_by_gene = is_matrix && !is_maf(&part.source.head()?);
        let table = if is_by_gene {
            read_by_gene(part, memo, work).map(Rc::new)
        } else {
            memo.recall(&part.source, (), || Mutations::read(&part.source, &work.names))
        };
        let table = table.map_err(|fault| work.review.blame(part, fault))?;
        let mut content = format!(
            "{} in {}",
            counted(table.mutations.len(), "mutation"),
            counted(table.samples.names.len(), "sequenced sample")
        );
        if table.withdrawn > 0 {
            content += &format!("; {} marked as invalid or not somatic", counted(table.withdrawn, "row"));
        }
        work.review.file(part.index, if is_by_gene { "by gene" } else { "MAF" }, content);
        all.push(Calls { sequenced: match_samples(&table.samples.names, samples, aliases), table });
    }
    Ok(all)
}

/// A table of 0 and 1, or of words for them. A sample without any value was not sequenced.
fn read_by_gene(part: &Part, memo: &Memo, work: &mut Work) -> Result<Mutations> {
    let GeneTable { values, genes } = GeneTable::read(part, memo, work)?;
    let mut table = Mutations::default();
    for (column, sample) in values.samples.iter().enumerate() {
        if genes.values().flatten().all(|&row| values.value(row, column).is_nan()) {
            continue;
        }
        for (gene, rows) in &genes {
            let mut known = rows.iter().map(|&row| values.value(row, column)).filter(|value| !value.is_nan());
            // Some tables count a gene's mutations.
            if let Some(stray) = known.clone().find(|value| *value < 0.0 || value.fract() != 0.0) {
                return Err(error!(
                    "{} has {stray} for {gene}, so it is no table of mutations. Give 1 for mutated and 0 for wild type, \
                     or give a MAF with the columns Hugo_Symbol and Tumor_Sample_Barcode.",
                    part.source.name
                ));
            }
            let is_tested = known.clone().next().is_some();
            table.add_status(sample, gene, is_tested.then(|| known.any(|value| value > 0.0)));
        }
    }
    if table.samples.names.is_empty() {
        return Err(error!("{} has no values. Give 1 for mutated and 0 for wild type.", part.source.name));
    }
    if table.mutations.len() + table.untested.len() == table.genes.names.len() * table.samples.names.len() {
        return Err(error!(
            "{} has no 0, so its blanks could be wild type or unknown. Give 0 for wild type.",
            part.source.name
        ));
    }
    Ok(table)
}

/// All tables as one assay of the study's samples.
fn join(all: &[Calls], sample_count: usize) -> MutationAssay {
    let names: BTreeSet<&String> = all.iter().flat_map(|calls| &calls.table.genes.names).collect();
    let genes: Vec<String> = names.into_iter().cloned().collect();
    let mut mutations = Vec::new();
    for Calls { table, sequenced } in all {
        let gene_places: Vec<u32> =
            table.genes.names.iter().map(|name| genes.partition_point(|gene| gene < name) as u32).collect();
        let mut samples_of = vec![Vec::new(); table.samples.names.len()];
        for (sample, places) in (0..).zip(sequenced) {
            places.iter().for_each(|&place| samples_of[place].push(sample));
        }
        for mutation in table.coding() {
            let gene = gene_places[mutation.gene as usize];
            mutations.extend(samples_of[mutation.sample as usize].iter().map(|&sample| Mutation {
                gene,
                sample,
                ..mutation
            }));
        }
    }
    let mut is_sequenced = vec![false; sample_count];
    for (sample, is_sequenced) in is_sequenced.iter_mut().enumerate() {
        let tables: Vec<&Calls> = all.iter().filter(|calls| !calls.sequenced[sample].is_empty()).collect();
        *is_sequenced = !tables.is_empty();
        // A panel says nothing of the genes that it lacks.
        if *is_sequenced && tables.iter().all(|calls| calls.table.is_panel()) {
            for (gene, name) in (0..).zip(&genes) {
                if !tables.iter().any(|calls| calls.has_tested(name, sample)) {
                    let sample = sample as u32;
                    mutations.push(Mutation { gene, sample, effect: Effect::Untested, codon: None, base: None });
                }
            }
        }
    }
    MutationAssay::new(genes, is_sequenced, mutations)
}

impl Calls {
    fn has_tested(&self, gene: &str, sample: usize) -> bool {
        let Some(gene) = self.table.genes.find(gene) else { return false };
        self.sequenced[sample].iter().any(|&place| !self.table.untested.contains(&(gene, place as u32)))
    }
}

/// Adds the assay, and the chosen genes' status to the clinical table. Returns the list of recurrently mutated genes.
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

    let assay = join(all, samples.len());
    let covered = assay.is_sequenced.iter().filter(|&&is_sequenced| is_sequenced).count();
    report_coverage("mutation", covered, &tables[0].samples.names[0], samples, work);
    study.assays.mutations = (covered > 0).then(|| Arc::new(assay));
    let lists_all_it_tested = tables.iter().all(|table| table.is_by_gene);
    for gene in &genes {
        if lists_all_it_tested && tables.iter().all(|table| table.genes.find(gene).is_none()) {
            work.review.caution(format!("The table of mutations has no row for \"{gene}\", so its status is unknown."));
        } else {
            add_column(&Lesion::new(gene, LesionKind::Mutation), study, work);
        }
    }

    let (list, title) = (recurrence.in_at_least(patients).ok(), format!("Mutated in at least {patients} patients"));
    let listed = list.as_ref().map_or(&[][..], |list| &list.genes);
    let measured = study.genes_among(listed).len();
    work.review.matched(&title, measured, listed.len(), "genes in the matrix; a list named \"mutated\"");
    // Most of these genes are passengers, so the list never stands for the known drivers unless it is chosen.
    Ok(list.map(|list| Entry::new("mutated", title, Origin::User, || Ok(list)).for_role(roles::NO_ROLE)))
}

fn add_column(lesion: &Lesion, study: &mut Study, work: &mut Work) {
    let Some(column) = lesion.column(&study.assays) else { return };
    let levels = lesion.kind.levels();
    if column.samples_with(levels.altered).is_empty() {
        work.review.caution(format!("No tumour of the study has a mutation in \"{}\".", lesion.gene));
    }
    if let Ok(given) = study.clinical.attribute(&column.name) {
        work.review.caution(format!("The clinical table has \"{}\" already, and that is kept.", given.name));
    } else {
        study.clinical.references.insert(column.name.clone(), levels.unaltered.into());
        study.clinical.attributes.push(column);
    }
}
