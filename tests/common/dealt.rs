//! A study whose lesions were dealt to other tumours of like burden, so that they have nothing to do with expression.

use std::sync::Arc;

use oncowire::{
    stats::Random,
    study::{Assays, Study},
};

/// Tumours swap their lesions among this many that are next in burden.
const LIKE_BURDEN: usize = 10;

pub fn dealt(study: &Study, seed: u64) -> Study {
    let mutations = study.assays.mutations.as_ref().unwrap();
    let burdens = mutations.burdens();
    let mut sequenced: Vec<usize> = (0..burdens.len()).filter(|&sample| mutations.is_sequenced[sample]).collect();
    sequenced.sort_by_key(|&sample| std::cmp::Reverse(burdens[sample]));
    let blocks: Vec<Vec<usize>> = sequenced.chunks(LIKE_BURDEN).map(<[usize]>::to_vec).collect();
    let mut donors: Vec<usize> = (0..burdens.len()).collect();
    Random::new(seed, "dealt mutations", 0).shuffle_within(&mut donors, &blocks);
    let assays = Assays { mutations: Some(Arc::new(mutations.select(&donors))), copy_number: None };
    Study { assays, ..study.clone() }
}
