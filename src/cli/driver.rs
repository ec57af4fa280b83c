//! Runs jobs on a pool of threads.

use std::{
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    Result,
    analysis::{Order, Recipe, Run, Session},
    contract::Values,
    error,
    job::{Progress, Running, Step, Tasks, Worker},
};

/// Runs analyses on a pool of threads.
pub struct Driver {
    pool: ThreadPool,
    is_quiet: bool,
}

impl Driver {
    /// Reports progress on standard error. With 0 threads, uses every core.
    pub fn new(threads: usize) -> Result<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self {
            pool: pool.map_err(|cause| error!("Threads could not start ({cause}). Lower --threads."))?,
            is_quiet: false,
        })
    }

    /// The same, without reports of progress.
    pub fn quiet(threads: usize) -> Result<Self> {
        Ok(Self { is_quiet: true, ..Self::new(threads)? })
    }

    /// Runs an analysis of the open study to its end. Settings that are not given take their defaults.
    pub fn run(&self, session: &Session, analysis: &str, values: &Values) -> Result<Run> {
        self.carry_out(session, session.order(analysis, values)?)
    }

    pub(crate) fn carry_out(&self, session: &Session, order: Order) -> Result<Run> {
        self.drive(&session.catalogue.tasks, &mut session.begin(order)?.running)?
    }

    /// Runs the recipes that a recipe depends on, keeps their results, and returns the order for the recipe itself.
    pub(crate) fn prepare(&self, session: &mut Session, recipe: &Recipe) -> Result<Order> {
        let mut plan = session.plan_recipe(recipe)?;
        let last = plan.pop_back().expect("a recipe's plan ends with itself");
        for order in plan {
            let run = self.carry_out(session, order.clone())?;
            order.check(&run)?;
            session.keep(None, run)?;
        }
        Ok(last)
    }

    /// Runs a recipe again on the open study's files, and fails unless it gives the same tables.
    pub fn verify(&self, session: &mut Session, recipe: &Recipe) -> Result<()> {
        let order = self.prepare(session, recipe)?;
        order.check(&self.carry_out(session, order.clone())?)
    }

    pub(crate) fn drive<T>(&self, tasks: &Tasks, running: &mut Running<T>) -> Result<T> {
        Ok(self.drive_shard(tasks, running)?.expect("only shards stop early"))
    }

    /// Gives nothing if the job is limited to a shard, and stops once that is done.
    pub(super) fn drive_shard<T>(&self, tasks: &Tasks, running: &mut Running<T>) -> Result<Option<T>> {
        let (worker, started, mut meter) = (Worker::default(), Instant::now(), Meter::new(self.is_quiet));
        loop {
            let stage = match running.advance_shard() {
                Some(Step::Stage(stage)) => stage,
                Some(Step::Done(value)) => return Ok(Some(value)),
                None => return Ok(None),
            };
            stage.released.into_iter().for_each(|id| worker.release(id));
            stage.parcels.into_iter().for_each(|parcel| worker.receive(parcel));
            let (run_task, next) = (tasks.runner(stage.task, &stage.input)?, AtomicUsize::new(0));
            let (sender, outputs) = mpsc::channel();
            self.pool.in_place_scope(|scope| {
                let (run_task, next, worker) = (&run_task, &next, &worker);
                scope.spawn_broadcast(move |_, _| {
                    let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    for &index in indices.map_while(|at| stage.pending.get(at)) {
                        sender.send((index, run_task(index, worker))).expect("the receiver outlives the stage");
                    }
                });
                for (index, output) in outputs {
                    running.finish_task(index, output);
                    meter.show(&running.progress(started.elapsed().as_secs_f64()));
                }
            });
        }
    }
}

/// A bar in a terminal; in a log, a line now and then.
struct Meter {
    bar: ProgressBar,
    next_line: Option<Instant>,
}

impl Meter {
    fn new(is_quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {msg}").expect("the template is valid");
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new(1000).with_style(style) };
        Self { next_line: (bar.is_hidden() && !is_quiet).then(Instant::now), bar }
    }

    fn show(&mut self, Progress { label, fraction, seconds_left }: &Progress) {
        let left =
            seconds_left.map(|seconds| format!(", about {} left", HumanDuration(Duration::from_secs_f64(seconds))));
        let message = format!("{label}: {:.0}%{}", 100.0 * fraction, left.unwrap_or_default());
        if self.next_line.is_some_and(|due| due <= Instant::now()) {
            super::print::aside(&message);
            self.next_line = Some(Instant::now() + Duration::from_secs(5));
        }
        self.bar.set_position((1000.0 * fraction) as u64);
        self.bar.set_message(message);
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
