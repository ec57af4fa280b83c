//! Principal components and clustering, against their definitions.

use ndarray::{Array2, Axis};
use proptest::prelude::*;

use crate::{
    numeric::{product::dot_rows, random::Random},
    stats::{
        basic::pearson,
        cluster::{Dendrogram, Distance, k_means},
        pca::principal_components,
    },
    testing::{assert_close, seeded},
};

fn noise(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut random = Random::new(seed, "test", 0);
    Array2::from_shape_simple_fn((rows, columns), || random.normal() as f32)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn all_components_rebuild_the_matrix_and_the_first_few_agree(rows in 1..90usize, columns in 2..70usize, seed in 0..99u64) {
        let values = noise(rows, columns, seed) + 5.0;
        let all = principal_components(values.view(), 200);
        assert_eq!(all.shares.len(), rows.min(columns - 1));
        assert_close(all.shares.iter().sum(), 1.0, 1e-4);
        assert!(all.shares.is_sorted_by(|a, b| a >= b));
        let centred = &values - &values.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
        assert!((dot_rows(all.loadings.t(), all.scores.t()) - centred).iter().all(|error| error.abs() < 2e-3));
        let overlaps = dot_rows(all.loadings.view(), all.loadings.view()) - Array2::<f32>::eye(all.shares.len());
        assert!(overlaps.iter().all(|error| error.abs() < 5e-3));
        let first = principal_components(values.view(), 2);
        for (few, all) in first.scores.iter().zip(&all.scores) {
            assert_close((*few).into(), (*all).into(), 0.01);
        }
    }

    #[test]
    fn average_linkage_joins_the_clusters_whose_members_are_closest_on_average(rows in 1..25usize, seed in 0..99u64) {
        let values = noise(rows, 12, seed);
        let tree = Dendrogram::of_rows(values.view(), Distance::AbsoluteCorrelation);
        let distance = |a: usize, b: usize| 1.0 - pearson(&values.row(a).to_vec(), &values.row(b).to_vec()).abs();
        assert_eq!(tree.leaf_order().len(), rows);
        for (step, merge) in tree.merges.iter().enumerate() {
            let clusters = tree.cut(rows - step);
            assert_eq!(clusters.len(), rows - step);
            let mean = |a: &[usize], b: &[usize]| {
                a.iter().flat_map(|&a| b.iter().map(move |&b| distance(a, b))).sum::<f64>() / (a.len() * b.len()) as f64
            };
            let pairs = clusters.iter().enumerate().flat_map(|(at, a)| clusters[..at].iter().map(move |b| (a, b)));
            assert_close(merge.height.into(), pairs.map(|(a, b)| mean(a, b)).fold(f64::INFINITY, f64::min), 1e-5);
        }
    }
}

#[test]
fn constant_data_have_no_components_and_still_cluster() {
    let values = Array2::from_elem((6, 5), 3.0);
    assert!(principal_components(values.view(), 2).shares.is_empty());
    assert_eq!(Dendrogram::of_rows(values.view(), Distance::Correlation).cut(2).len(), 2);
    assert_eq!(k_means(&values, 3, &mut Random::new(1, "test", 0)).clusters, [0; 6]);
}

#[test]
fn k_means_finds_separate_clouds() {
    let mut values = noise(60, 4, 1);
    (0..60).for_each(|row| values[[row, row % 3]] += 40.0);
    let found = k_means(&values, 3, &mut Random::new(1, "test", 0));
    assert!(
        (0..60).all(|row| (0..3).all(|first| (found.clusters[row] == found.clusters[first]) == (row % 3 == first)))
    );
    assert_close(found.inertia, 57.0 * 4.0, 60.0);
}
