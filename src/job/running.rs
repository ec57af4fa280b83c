use std::{
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

use serde::Serialize;
use tsify::Tsify;

use super::{Job, Stage};

/// A job under way. A host calls [`Self::advance`], has the stage's tasks run, hands each output to
/// [`Self::finish_task`], and repeats. Dropping it cancels the job.
pub struct Running<T> {
    job: Job,
    function: Pin<Box<dyn Future<Output = T>>>,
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
        let job = Job { desk: Rc::default(), scale: 1.0 };
        Self { function: Box::pin(function(job.clone())), job }
    }

    /// Runs the job's own code up to its next stage. Every task of the last stage must have finished.
    pub fn advance(&mut self) -> Step<T> {
        match self.function.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(value) => Step::Done(value),
            Poll::Pending => {
                Step::Stage(self.job.desk.borrow_mut().request.take().expect("the last stage is finished"))
            }
        }
    }

    pub fn finish_task(&self, index: usize, output: Vec<u8>) {
        let desk = &mut *self.job.desk.borrow_mut();
        if desk.outputs[index].replace(output).is_none() {
            desk.finished_tasks += 1;
        }
    }

    pub fn progress(&self, elapsed_seconds: f64) -> Progress {
        let desk = self.job.desk.borrow();
        let within_stage = desk.finished_tasks as f64 / desk.outputs.len().max(1) as f64;
        let fraction = (desk.finished_weight + desk.stage_weight * within_stage).min(0.999);
        // Earlier than this, an estimate would mostly measure start-up.
        let is_steady = elapsed_seconds > 1.0 && (fraction > 0.03 || elapsed_seconds > 10.0 && fraction > 0.0);
        let seconds_left = is_steady.then(|| elapsed_seconds * (1.0 - fraction) / fraction);
        Progress { label: desk.label.clone(), fraction, seconds_left }
    }
}
