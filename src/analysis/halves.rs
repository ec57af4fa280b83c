//! Repeats a ranking on random halves of the patients.

use std::rc::Rc;

use super::Recipe;
use crate::{
    Error, Result,
    contract::{Catalogue, Context, Form, Scope},
    error,
    job::Job,
    numeric::random::Random,
    study::{Findings, Ranking},
    validate::recurrence,
};

pub(super) struct Halves {
    pub catalogue: Rc<Catalogue>,
    /// The study as the analysis saw it.
    pub scope: Scope,
    pub splits: usize,
}

impl Halves {
    /// The share of the job that the whole study takes. Halves are smaller, and skip their tests.
    pub fn share_of_whole(&self) -> f64 {
        1.0 / (1.0 + 0.5 * self.splits as f64)
    }

    /// Adds how often the top genes recur, if that was asked for. Each half takes the recipe's settings.
    pub async fn add_recurrence(&self, findings: &mut Findings, recipe: &Recipe, job: &Job) -> Result<()> {
        let Some(design) = findings.design.as_ref().filter(|_| self.splits > 0) else { return Ok(()) };
        let (study, job) = (&self.scope.study, job.portion(0.5 / self.splits as f64));
        let mut splits = Vec::new();
        for split in 0..self.splits {
            let [first, second] = design.halves(study, &mut Random::new(self.scope.seed, "half splits", split));
            splits.push([self.rank(&first, recipe, &job).await?, self.rank(&second, recipe, &job).await?]);
        }
        recurrence::add(findings, &splits, study);
        Ok(())
    }

    async fn rank(&self, samples: &[usize], recipe: &Recipe, job: &Job) -> Result<Ranking> {
        let scope = Scope { study: Rc::new(self.scope.study.select_samples(samples)), ..self.scope.clone() };
        let in_half = |cause: Error| {
            error!("Half of the patients cannot be ranked: {cause} Or go without halves.").remedy("half-splits", "0")
        };
        let analysis = self.catalogue.analysis(&recipe.analysis)?;
        let start = (analysis.prepare)(&mut Form::new(&scope, &recipe.settings)).map_err(in_half)?;
        job.release_all();
        let Scope { study, library, seed, .. } = scope;
        let context = Context { study, library, seed, job: job.clone(), is_ranking_only: true, preview: Rc::default() };
        Ok(start(context).await.map_err(in_half)?.rankings.swap_remove(0))
    }
}
