use std::{
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

use serde::Serialize;
use tsify::Tsify;

use super::{Job, Journal, Shard, Stage};

/// A job under way. A host calls [`Self::advance`], has the stage's tasks run, hands each output to
/// [`Self::finish_task`], and repeats. Dropping it cancels the job.
pub struct Running<T> {
    job: Job,
    function: Pin<Box<dyn Future<Output = T>>>,
    /// Set it before the first stage to go on from an earlier run of the same job.
    pub journal: Journal,
    stages_begun: usize,
    /// The share of the job that came from the journal, and so took no time.
    replayed: f64,
}

pub enum Step<T> {
    Stage(Stage),
    Done(T),
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    pub label: String,
    pub fraction: f64,
    pub seconds_left: Option<f64>,
}

impl<T> Running<T> {
    pub fn start<F: Future<Output = T> + 'static>(function: impl FnOnce(Job) -> F) -> Self {
        let job = Job { desk: Rc::default(), scale: 1.0, is_divided: false };
        Self {
            function: Box::pin(function(job.clone())),
            job,
            journal: Journal::default(),
            stages_begun: 0,
            replayed: 0.0,
        }
    }

    /// Has the job do only a shard's share of its main work: of its [`Job::parts`], or of the stage that is
    /// [`Job::divided`]. Drive it with [`Self::advance_shard`].
    pub fn limit_to(&mut self, shard: Shard) {
        self.job.desk.borrow_mut().shard = Some(shard);
    }

    /// Runs the job's own code up to its next stage with work left. Every task of the last stage must have finished.
    pub fn advance(&mut self) -> Step<T> {
        self.advance_shard().expect("the last stage is finished")
    }

    /// Like [`Self::advance`], but gives nothing once the job waits for other shards. The journal then holds this one.
    pub fn advance_shard(&mut self) -> Option<Step<T>> {
        self.job.desk.borrow_mut().parts.append(&mut self.journal.parts);
        loop {
            if let Poll::Ready(value) = self.function.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return Some(Step::Done(value));
            }
            let desk = &mut *self.job.desk.borrow_mut();
            let Some(mut stage) = desk.request.take() else {
                if !desk.parts.is_empty() {
                    // The stages within the parts are of no further use.
                    self.journal = Journal::of_parts(std::mem::take(&mut desk.parts));
                }
                return None;
            };
            for (index, output) in self.journal.turn_to(self.stages_begun, &stage) {
                desk.finish(index, output);
                self.replayed += desk.stage_weight / stage.pending.len() as f64;
            }
            self.stages_begun += 1;
            let shard = desk.shard.filter(|_| desk.is_stage_divided);
            stage
                .pending
                .retain(|&index| desk.outputs[index].is_none() && shard.is_none_or(|shard| shard.takes(index)));
            if !stage.pending.is_empty() {
                (stage.parcels, stage.released) =
                    (std::mem::take(&mut desk.parcels), std::mem::take(&mut desk.released));
                return Some(Step::Stage(stage));
            }
        }
    }

    pub fn finish_task(&mut self, index: usize, output: Vec<u8>) {
        let desk = &mut *self.job.desk.borrow_mut();
        // A shard keeps everything, since that is its result.
        if desk.shard.is_some() || self.journal.has_room_for(&output) {
            self.journal.record(self.stages_begun - 1, index, &output);
        }
        desk.finish(index, output);
    }

    /// Also tells the job the time.
    pub fn progress(&mut self, elapsed_seconds: f64) -> Progress {
        let desk = &mut *self.job.desk.borrow_mut();
        desk.seconds = (self.replayed == 0.0).then_some(elapsed_seconds);
        let within_stage = desk.finished_tasks as f64 / desk.outputs.len().max(1) as f64;
        let fraction = (desk.finished_weight + desk.stage_weight * within_stage).min(0.999);
        let timed = fraction - self.replayed;
        // Earlier than this, an estimate would mostly measure start-up.
        let is_steady = elapsed_seconds > 1.0 && (timed > 0.03 || elapsed_seconds > 4.0 && timed > 1e-9);
        let seconds_left = is_steady.then(|| elapsed_seconds * (1.0 - fraction) / timed);
        Progress { label: desk.label.clone(), fraction, seconds_left }
    }
}
