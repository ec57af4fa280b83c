//! Fitted CorEx models, and ontologies.

use std::{collections::BTreeMap, io::BufRead};

use super::{bundle::Bundle, readers::Reader, source::Source};
use crate::{
    Result, error, fail,
    methods::corex::{
        model::{FORMAT, Model, VERSION},
        ontology::{Ontology, Term},
    },
};

pub fn readers() -> Vec<Reader> {
    vec![
        Reader::new(|_, head| head.trim_start().starts_with('{') && head.contains(FORMAT), read_model),
        Reader::new(
            |name, head| name.ends_with(".obo") || head.lines().any(|line| line.trim() == "[Term]"),
            read_ontology,
        ),
    ]
}

pub fn read_model(source: &Source, _: &Bundle) -> Result<Model> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: String,
        version: u32,
    }
    let text = std::io::read_to_string(source.text()?).map_err(|cause| source.unreadable(cause))?;
    let damaged = |cause: &dyn std::fmt::Display| {
        error!(
            "{} is not a whole CorEx model ({cause}). Give the corex-model.json of a result, unchanged.",
            source.name
        )
    };
    let Header { format, version } = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
    if format != FORMAT {
        return Err(damaged(&"it names another format"));
    } else if version != VERSION {
        fail!(
            "{} is a CorEx model of version {version}, and this Oncowire reads version {VERSION}. Use a newer one.",
            source.name
        );
    }
    let model: Model = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
    if model.is_sound() { Ok(model) } else { Err(damaged(&"its parts do not fit together")) }
}

/// Reads the terms of an OBO file that are not obsolete, with their `is_a` and `part_of` parents.
pub fn read_ontology(source: &Source, _: &Bundle) -> Result<Ontology> {
    let (mut stanzas, mut is_in_term) = (Vec::<(Option<String>, Term, bool)>::new(), false);
    for line in source.text()?.lines() {
        let line = line.map_err(|cause| source.unreadable(cause))?;
        if line.trim_start().starts_with('[') {
            is_in_term = line.trim() == "[Term]";
            stanzas.extend(is_in_term.then(Default::default));
        } else if let (true, Some((id, term, is_obsolete)), Some((tag, value))) =
            (is_in_term, stanzas.last_mut(), line.split_once(':'))
        {
            match (tag.trim(), &value.split_whitespace().take(2).collect::<Vec<_>>()[..]) {
                ("id", [own, ..]) => *id = Some(own.to_string()),
                ("name", _) => term.name = value.trim().into(),
                ("is_a", [parent, ..]) | ("relationship", ["part_of", parent]) => term.parents.push(parent.to_string()),
                ("is_obsolete", ["true", ..]) => *is_obsolete = true,
                _ => {}
            }
        }
    }
    let current = stanzas.into_iter().filter_map(|(id, term, is_obsolete)| Some((id.filter(|_| !is_obsolete)?, term)));
    let terms: BTreeMap<String, Term> = current.collect();
    if terms.is_empty() {
        fail!("{} holds no [Term] with an id. Give an ontology in OBO format, such as go-basic.obo.", source.name);
    }
    Ok(Ontology::new(terms))
}
