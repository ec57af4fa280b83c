//! Average-linkage clustering, by chains of nearest neighbours: time and memory grow with the square of the rows.

use ndarray::{Array2, ArrayView2};

use crate::numeric::{
    product::gram,
    vector::{row, standardise_rows},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Distance {
    /// 1 - r
    Correlation,
    /// 1 - |r|
    AbsoluteCorrelation,
}

/// Two clusters joined, each named by its first row.
#[derive(Clone, Copy, Debug)]
pub struct Merge {
    pub first: usize,
    pub second: usize,
    pub height: f32,
}

pub struct Dendrogram {
    rows: usize,
    /// By rising height.
    pub merges: Vec<Merge>,
}

impl Dendrogram {
    /// A missing value takes its row's mean, and a constant row correlates with nothing.
    pub fn of_rows(values: ArrayView2<f32>, distance: Distance) -> Self {
        let mut standard = values.as_standard_layout().into_owned();
        standardise_rows(&mut standard);
        let mut distances = gram(standard.view(), 1.0 / standard.ncols().max(1) as f32);
        distances.mapv_inplace(|r| 1.0 - if distance == Distance::Correlation { r } else { r.abs() });
        Self::of_distances(distances)
    }

    /// From a symmetric matrix of finite distances.
    pub fn of_distances(mut distances: Array2<f32>) -> Self {
        let rows = distances.nrows();
        distances.diag_mut().fill(f32::INFINITY);
        let (mut open, mut chain, mut merges): (Vec<usize>, Vec<usize>, _) = ((0..rows).collect(), vec![], vec![]);
        let (mut sizes, mut heights) = (vec![1.0f32; rows], vec![f32::NEG_INFINITY; rows]);
        while open.len() > 1 {
            let last = chain.pop().unwrap_or(open[0]);
            let from_last = row(&distances, last);
            // Ties go to the previous link, or the chain could run in circles.
            let start = chain.last().copied().unwrap_or(last);
            let nearest =
                open.iter().fold(start, |best, &other| if from_last[other] < from_last[best] { other } else { best });
            if chain.last() != Some(&nearest) {
                chain.extend([last, nearest]);
                continue;
            }
            chain.pop();
            let (first, second) = (last.min(nearest), last.max(nearest));
            // Rounding must not put a merge below one of its parts.
            heights[first] = from_last[nearest].max(heights[first]).max(heights[second]);
            merges.push(Merge { first, second, height: heights[first] });
            open.retain(|&cluster| cluster != second);
            let share = sizes[second] / (sizes[first] + sizes[second]);
            sizes[first] += sizes[second];
            for &other in open.iter().filter(|&&other| other != first) {
                let mean = distances[[first, other]] + share * (distances[[second, other]] - distances[[first, other]]);
                (distances[[first, other]], distances[[other, first]]) = (mean, mean);
            }
        }
        merges.sort_by(|a, b| a.height.total_cmp(&b.height));
        Self { rows, merges }
    }

    /// The rows in an order in which every cluster is one run.
    pub fn leaf_order(&self) -> Vec<usize> {
        self.cut(1).concat()
    }

    /// The rows of each of `count` clusters, in leaf order.
    pub fn cut(&self, count: usize) -> Vec<Vec<usize>> {
        let mut clusters: Vec<Vec<usize>> = (0..self.rows).map(|row| vec![row]).collect();
        for merge in self.merges.iter().take(self.rows.saturating_sub(count)) {
            let joining = std::mem::take(&mut clusters[merge.second]);
            clusters[merge.first].extend(joining);
        }
        clusters.retain(|cluster| !cluster.is_empty());
        clusters
    }
}
