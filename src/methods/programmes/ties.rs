//! Which lesions go with which programmes.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    job::{Job, Shared, Task, Worker, block, block_count, wire},
    methods::drivers::{
        Leader,
        cohort::{Tumours, altered_count},
    },
    numeric::vector::{row, submatrix},
    stats::{
        binary::Background,
        normal_scores::normal_scores,
        roc::Roc,
        tails::{LEVEL, LnP, normal_two_sided, q_values},
    },
    study::{Study, Table},
};

const LESIONS_PER_TASK: usize = 128;

#[derive(Clone, Serialize, Deserialize)]
pub struct Tie {
    pub leader: Leader,
    pub altered: usize,
    /// Above 0 where the programme is higher with the lesion.
    pub z: f64,
    /// The chance that a tumour with the lesion lies beyond one without it, in that direction.
    pub auc: f64,
    pub q: LnP,
}

impl Tie {
    pub fn direction(&self) -> &'static str {
        if self.z > 0.0 { "higher" } else { "lower" }
    }
}

/// The candidate lesions of one assay.
pub struct Candidates {
    pub tumours: Tumours,
    pub leaders: Vec<Leader>,
}

#[derive(Serialize, Deserialize)]
struct TieData {
    background: Background,
    /// Programmes by tumours.
    #[serde(with = "wire::matrix")]
    scores: Array2<f32>,
    status: Vec<Vec<Option<bool>>>,
}

#[derive(Serialize, Deserialize)]
pub struct TestLesions(Shared<TieData>);

impl Task for TestLesions {
    /// For each lesion, a z for each programme.
    type Output = Vec<Vec<f64>>;

    fn run(&self, index: usize, worker: &Worker) -> Self::Output {
        let Self(shared) = self;
        let TieData { background, scores, status } = &*worker.get(*shared);
        let test = |lesion: usize| match background.fit(&status[lesion]) {
            Some(model) => model.each(scores),
            None => vec![f64::NAN; scores.nrows()],
        };
        block(index, status.len(), LESIONS_PER_TASK).map(test).collect()
    }
}

/// Each programme's ties, the clearest first. `scores` has a column for each of the `samples`.
pub async fn find(
    job: &Job,
    assays: &[Candidates],
    scores: &Array2<f32>,
    samples: &[usize],
    study: &Study,
) -> Vec<Vec<Tie>> {
    let count = scores.nrows();
    let column_of = |sample: &usize| samples.partition_point(|other| other < sample);
    let (mut lesions, mut z) = (Vec::new(), Vec::new());
    for Candidates { tumours, leaders } in assays {
        let columns: Vec<usize> = tumours.samples.iter().map(column_of).collect();
        let mut scores = submatrix(scores, &Vec::from_iter(0..count), &columns);
        normal_scores(&mut scores);
        let status = leaders.iter().map(|leader| tumours.status(&leader.lesion, study)).collect();
        let task = TestLesions(job.share(TieData { background: tumours.background.clone(), scores, status }));
        let (weight, tasks) = (1.0 / assays.len() as f64, block_count(leaders.len(), LESIONS_PER_TASK));
        z.extend(
            job.stage("Testing lesions against programmes", weight, &task, tasks).await.into_iter().flatten().flatten(),
        );
        lesions.extend(leaders.iter().map(|leader| (leader, tumours)));
    }

    let p: Vec<LnP> = z.iter().map(|&z| if z.is_nan() { LnP::MISSING } else { normal_two_sided(z) }).collect();
    let mut ties = vec![Vec::new(); count];
    for (pair, q) in q_values(&p).into_iter().enumerate().filter(|(_, q)| q.is_below(LEVEL)) {
        let ((leader, tumours), programme, z) = (lesions[pair / count], pair % count, z[pair]);
        let status = tumours.status(&leader.lesion, study);
        let known = tumours.samples.iter().zip(&status).filter_map(|(sample, known)| {
            Some((z.signum() * f64::from(row(scores, programme)[column_of(sample)]), (*known)?))
        });
        let (values, is_altered): (Vec<f64>, Vec<bool>) = known.unzip();
        let auc = Roc::new(&values, &is_altered).expect("a lesion that was tested has both classes").auc;
        ties[programme].push(Tie { leader: leader.clone(), altered: altered_count(&status), z, auc, q });
    }
    ties.iter_mut().for_each(|ties: &mut Vec<Tie>| ties.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs())));
    ties
}

/// Adds what there is to say of each tie.
pub fn columns(table: Table, ties: &[&Tie]) -> Table {
    table
        .text("lesion", "A gene's mutation, or a region", ties.iter().map(|tie| tie.leader.describe()))
        .counts("altered", "Tumours that have it", ties.iter().map(|tie| tie.altered))
        .numbers(
            "auc",
            "How well the programme tells them from the others; not adjusted",
            ties.iter().map(|tie| tie.auc),
        )
        .numbers(
            "z",
            "Score test, given burden; above 0 the programme is higher with the lesion",
            ties.iter().map(|tie| tie.z),
        )
        .probabilities("q", "False discovery rate over all lesions and programmes", ties.iter().map(|tie| tie.q))
}
