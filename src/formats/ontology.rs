//! Ontologies in OBO format.

use std::{collections::BTreeMap, io::BufRead};

use super::{gene_names::GeneNames, reader::Reader, source::Source};
use crate::{
    Result, fail,
    study::ontology::{Ontology, OntologyTerm},
};

pub fn readers() -> Vec<Reader> {
    vec![Reader::new(
        |name, head| name.ends_with(".obo") || head.lines().any(|line| line.trim() == "[Term]"),
        read_ontology,
    )]
}

/// Reads the terms of an OBO file that are not obsolete, with their `is_a` and `part_of` parents.
pub fn read_ontology(source: &Source, _: &GeneNames) -> Result<Ontology> {
    let (mut stanzas, mut is_in_term) = (Vec::<(Option<String>, OntologyTerm, bool)>::new(), false);
    for line in source.text()?.lines() {
        let line = line.map_err(|cause| source.unreadable(cause))?;
        if line.trim_start().starts_with('[') {
            is_in_term = line.trim() == "[Term]";
            if is_in_term {
                stanzas.push(Default::default());
            }
        } else if let (true, Some((id, term, is_obsolete)), Some((tag, value))) =
            (is_in_term, stanzas.last_mut(), line.split_once(':'))
        {
            match (tag.trim(), &value.split_whitespace().take(2).collect::<Vec<_>>()[..]) {
                ("id", [given, ..]) => *id = Some(given.to_string()),
                ("name", _) => term.name = value.trim().into(),
                ("is_a", [parent, ..]) | ("relationship", ["part_of", parent]) => term.parents.push(parent.to_string()),
                ("is_obsolete", ["true", ..]) => *is_obsolete = true,
                _ => {}
            }
        }
    }
    let current = stanzas.into_iter().filter_map(|(id, term, is_obsolete)| Some((id.filter(|_| !is_obsolete)?, term)));
    let terms: BTreeMap<String, OntologyTerm> = current.collect();
    if terms.is_empty() {
        fail!("{} holds no [Term] with an id. Give an ontology in OBO format, such as go-basic.obo.", source.name);
    }
    Ok(Ontology::new(terms))
}
