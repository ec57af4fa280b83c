//! Matrices that hold the same samples. Only one of them can be used.

use std::collections::{BTreeMap, HashMap};

use super::{
    Work,
    decisions::Given,
    flags::{KIND, MATRIX},
    kinds::UNUSED,
    orientation::Oriented,
    parts::Part,
};
use crate::{
    Result,
    contract::{Offer, Widget, field::split_list},
    study::{fold, ids::barcode},
};

/// Sets aside all but one of each set of such matrices. Unless they are copies, the user says which.
pub fn keep_one(matrices: &mut Vec<Oriented>, parts: &[Part], work: &mut Work) -> Result<()> {
    let text = work.decisions.given(MATRIX).unwrap_or_default();
    let named = split_list(text, |name| parts.iter().any(|part| part.source.name.ends_with(name)));
    let named: Vec<Given> =
        named.into_iter().map(|subject| Given { subject, value: String::new(), is_listed: true }).collect();
    let mut unused = Vec::new();
    for mut twins in sets_of_twins(matrices) {
        let name = |twin: &Oriented| work.review.name(&twin.matrix.name);
        let names: Vec<String> = twins.iter().map(|twin| name(twin)).collect();
        let values: Vec<&str> = twins.iter().map(|twin| twin.matrix.name.as_str()).collect();
        let is_named = |twin: &&Oriented| parts[twin.part].among(MATRIX, &named, &mut work.decisions).is_some();
        let chosen = twins.iter().position(is_named);
        let of_genes: Vec<usize> = (0..twins.len()).filter(|&at| !twins[at].has_transcripts()).collect();
        let found = match of_genes[..] {
            _ if twins[1..].iter().all(|twin| is_copy(twin, twins[0])) => Some(0),
            [only] => Some(only),
            _ => None,
        };
        // The choices for other sets of twins go along.
        let others = named.iter().map(|given| given.subject.as_str()).filter(|name| !values.contains(name));
        let others: String = others.map(|name| format!("{name},")).collect();
        let offers: Vec<Offer> =
            values.iter().zip(&names).map(|(value, name)| Offer::new(format!("{others}{value}"), name)).collect();
        let value = chosen.or(found).map_or(String::new(), |at| offers[at].value.clone());
        if twins[0].samples.len() > 1 || found.is_none() {
            work.decisions.offer(MATRIX.control("", Widget::Select { offers }, &value));
        }
        let Some(kept) = chosen.or(found) else {
            let (last, first) = names.split_last().expect("twins are several");
            work.decisions.ask(format!(
                "{} and {last} hold the same samples, such as \"{}\", with other values. Which one is to be used?",
                first.join(", "),
                twins[0].samples[0]
            ));
            return Ok(());
        };
        let kept_part = &parts[twins.remove(kept).part];
        for twin in twins {
            work.review.set_aside(twin.part, &format!("It holds the same samples as {}.", names[kept]));
            if chosen.is_some() && parts[twin.part].token("") != kept_part.token("") {
                parts[twin.part].record(KIND, UNUSED, &mut work.decisions);
            }
            unused.push(twin.part);
        }
    }
    matrices.retain(|matrix| !unused.contains(&matrix.part));
    Ok(())
}

/// A patient's tumour and normal tissue may go by one id, and GDC has several files of some samples.
fn sets_of_twins(matrices: &[Oriented]) -> Vec<Vec<&Oriented>> {
    let (mut sets, mut owners) = (Vec::<Vec<&Oriented>>::new(), HashMap::<(String, bool), usize>::new());
    for matrix in matrices.iter().filter(|matrix| matrix.samples.len() > 1 || barcode(&matrix.samples[0]).is_none()) {
        let keys = || matrix.samples.iter().map(|id| (fold(id), matrix.is_normal));
        let mut shared = BTreeMap::<usize, usize>::new();
        keys().filter_map(|key| owners.get(&key)).for_each(|&set| *shared.entry(set).or_default() += 1);
        let is_twin =
            |&(set, count): &(usize, usize)| 2 * count >= matrix.samples.len().min(sets[set][0].samples.len());
        let set = shared.into_iter().find(is_twin).map_or(sets.len(), |(set, _)| set);
        if set == sets.len() {
            sets.push(Vec::new());
        }
        sets[set].push(matrix);
        keys().for_each(|key| _ = owners.entry(key).or_insert(set));
    }
    sets.retain(|set| set.len() > 1);
    sets
}

/// Whether both have the same values under the same ids, in whatever order.
fn is_copy(a: &Oriented, b: &Oriented) -> bool {
    let order = |ids: Vec<&str>| {
        let mut places: Vec<(String, usize)> = ids.into_iter().map(fold).zip(0..).collect();
        places.sort();
        places.into_iter().unzip::<_, _, Vec<String>, Vec<usize>>()
    };
    let [(genes, rows), (other_genes, other_rows)] = [a, b].map(|matrix| order(matrix.gene_ids()));
    let [(samples, columns), (other_samples, other_columns)] =
        [a, b].map(|matrix| order(matrix.samples.iter().map(String::as_str).collect()));
    let has_same_values = |(&row, &other_row): (&usize, &usize)| {
        let mut pairs = columns.iter().zip(&other_columns);
        pairs.all(|(&column, &other)| a.value(row, column).to_bits() == b.value(other_row, other).to_bits())
    };
    genes == other_genes && samples == other_samples && rows.iter().zip(&other_rows).all(has_same_values)
}
