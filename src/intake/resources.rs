//! The files beside the study: mutation tables, lists, sets and networks.

use std::{any::Any, rc::Rc};

use super::{
    Work,
    bundle::Bundle,
    flags::{MUTATED_IN, MUTATION_GENES, ROLE},
    kinds::{CLINICAL, EXPRESSION, MUTATIONS, PLATFORM, Part, UNUSED},
    readers, roles,
    samples::Sample,
};
use crate::{
    Result,
    contract::{Offer, Widget},
    formats::mutations::{DEFAULT_PATIENTS, Mutations},
    study::{Entry, GeneList, GeneSets, Network, Origin, Resource, Study},
};

/// The list of recurrently mutated genes. Adds the chosen genes' status to the clinical table.
pub fn mutations(parts: &[Part], study: &mut Study, samples: &[Sample], work: &mut Work) -> Result<Option<Entry>> {
    let mut all = Mutations::default();
    for Part { source, .. } in parts.iter().filter(|part| part.kind == MUTATIONS) {
        let own = Mutations::read(source, &work.names)?;
        work.review.file(&source.name, "mutation table (MAF)", format!("{} patients", own.sequenced.len()));
        all.join(own);
    }
    if all.sequenced.is_empty() {
        return Ok(None);
    }
    all.by_patient(samples);
    let patients =
        work.decisions.number(MUTATED_IN, 1.0..=1e6, Some(DEFAULT_PATIENTS as f64))?.unwrap_or(1.0).ceil() as usize;
    let named =
        |given: &str| given.split([',', ' ']).filter(|id| !id.is_empty()).map(|id| work.names.resolve(id)).collect();
    let genes: Vec<String> = work.decisions.given(MUTATION_GENES).map_or_else(|| all.commonest(5), named);
    work.decisions.offer(MUTATION_GENES.control("", Widget::Text, &genes.join(",")));
    work.decisions.record(MUTATION_GENES, &genes.join(","));
    let covered = samples.iter().filter(|sample| all.covers(sample)).count();
    work.review.matched(
        "Tumours with mutation data",
        covered,
        samples.iter().filter(|own| !own.is_normal).count(),
        "by patient",
    );
    for gene in &genes {
        let status = all.status(gene, samples);
        if covered > 0 && status.samples_with("mutated").is_empty() {
            work.review.caution(format!("No tumour of the study has a mutation in \"{gene}\"."));
        }
        study.clinical.attributes.extend((covered > 0).then_some(status));
    }
    let (list, title) = (all.recurrent(patients).ok(), format!("Mutated in at least {patients} patients"));
    work.review.matched(
        &title,
        list.as_ref().map_or(0, |own| study.genes_among(&own.genes).len()),
        list.as_ref().map_or(0, |own| own.genes.len()),
        "genes in the matrix; a list named \"mutated\"",
    );
    Ok(list.map(|list| Entry::new("mutated", title, Origin::User, || Ok(list)).for_role(roles::KNOWN)))
}

/// The library's entries. Those that the user did not describe are read now, to show what they hold.
pub fn entries(parts: &[Part], study: &Study, bundle: &Bundle, work: &mut Work) -> Result<Vec<Entry>> {
    let mut all = Vec::new();
    for Part { source, kind, is_stated, .. } in parts {
        if [EXPRESSION, CLINICAL, PLATFORM, MUTATIONS].contains(&kind.as_str()) {
            continue;
        }
        // Without a role, the reader that recognised the file reads it.
        let mut entries = if *is_stated || kind == UNUSED {
            Vec::new()
        } else {
            readers::entries(source, &work.names, &Origin::User)?
        };
        if entries.first().is_none_or(|entry| entry.kind != kind) {
            entries = readers::entries(&source.clone().with_kind(kind), &work.names, &Origin::User)?;
        }
        let content = entries.first().filter(|_| !is_stated).map(|entry| entry.content()).transpose()?;
        let described = content.map(|content| describe(source.file_name(), content, study, work));
        let role = entries.first().map(|entry| settle_role(entry, bundle, work)).transpose()?.flatten();
        let purpose = role.as_ref().map(|role| format!("used as: {}", role.label));
        work.review.file(
            &source.name,
            kind,
            described.into_iter().chain(purpose).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; "),
        );
        all.extend(entries.into_iter().map(|entry| match &role {
            Some(role) => entry.for_role(&role.value),
            None => entry,
        }));
    }
    if !study.genes.is_empty() {
        let regulators = bundle.regulators()?.genes;
        let measured = study.genes_among(&regulators).len();
        work.review.matched("Bundled regulators", measured, regulators.len(), "genes in the matrix");
        if measured < study.genes.len() / 100 && all.iter().all(|entry| entry.kind != GeneList::kind()) {
            work.review.caution(
                "The gene ids are not human symbols, Entrez or Ensembl ids, so the bundled regulators, network and gene \
                 sets do not match. Add a platform table if they are probes, or your own lists with the same ids.",
            );
        }
    }
    Ok(all)
}

/// What the file is for, if its kind has several uses.
fn settle_role(entry: &Entry, bundle: &Bundle, work: &mut Work) -> Result<Option<Offer>> {
    let Some(guessed) = roles::guess(entry, bundle)? else { return Ok(None) };
    let roles = roles::of_kind(entry.kind).iter().map(|role| Offer::new(role.key, role.label));
    let offers: Vec<Offer> = roles.chain([Offer::new(roles::NO_ROLE, "Only where I choose it")]).collect();
    let chosen = work.decisions.raw(ROLE, &entry.name).unwrap_or(guessed);
    let find = |key: &str| offers.iter().find(|offer| offer.value == key).cloned();
    // A file that is now read as another kind has other roles.
    let role = find(chosen).or_else(|| find(guessed)).expect("a guess is on offer");
    work.decisions.offer(ROLE.control(&entry.name, Widget::Select { offers }, &role.value));
    Ok(Some(role))
}

fn describe(name: &str, content: Rc<dyn Any>, study: &Study, work: &mut Work) -> String {
    let (genes, more) = if let Some(list) = content.downcast_ref::<GeneList>() {
        (&list.genes, String::new())
    } else if let Some(network) = content.downcast_ref::<Network>() {
        (&network.genes, format!("{} edges among ", network.edges.len()))
    } else if let Some(sets) = content.downcast_ref::<GeneSets>() {
        (&sets.genes, format!("{} sets of ", sets.sets.len()))
    } else {
        return String::new();
    };
    if !study.genes.is_empty() {
        let absent: Vec<String> = genes.iter().filter(|gene| study.gene(gene).is_none()).cloned().collect();
        work.review.matched(
            &format!("Genes of {name}"),
            genes.len() - absent.len(),
            genes.len(),
            "genes in the matrix",
        );
        if absent.len() == genes.len() {
            work.review.caution(format!(
                "No gene of {name} (such as {}) is in the matrix (such as {}). Give both the same kind of id.",
                genes[0], study.genes[0]
            ));
        }
        work.review.list("Genes", &format!("In {name} but not in the matrix"), absent);
    }
    format!("{more}{} genes", genes.len())
}
