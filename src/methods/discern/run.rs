//! DISCERN from settings to findings.

use super::{
    conditions::{Conditions, check_sizes},
    lambda,
    null::{Draw, GENES_PER_SHUFFLE, Test, Tested, USUAL_SHUFFLES},
    score::{self, TargetFit},
    wiring::Wiring,
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Groups, Purpose, field, nested},
    settings,
    stats::tails::{LEVEL, q_values},
    study::{Design, Findings, GeneList, Kept, Pick, ScoreKind, Study, Table, rounded},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "discern",
    name: "DISCERN",
    question: "Which genes are regulated differently in two conditions?",
    needs: "two groups",
    citation: "Grechkin et al., PLoS Comput Biol 12:e1004888, 2016",
    purpose: Purpose::Discover,
    revision: 4,
};

const AMPLE_SAMPLES: usize = 40;
/// Below this error in both conditions together, a score mostly reflects overfitting.
const SUSPECT_ERROR: f64 = 0.05;

settings! {
    pub struct Settings {
        groups: Groups = nested(),
        /// The genes that may predict others.
        regulators: Pick<GeneList> = field::regulators(),
        /// Lasso penalties as CASE,CONTROL, such as 0.04,0.12. Left empty, cross-validation chooses them.
        lambda: Option<[f32; 2]> = lambda::setting(),
        /// Each shuffle of the labels adds 300 scores to the null. More allow smaller p-values; 0 skips them. Left empty
        /// it is 100, or 20 if those already settle which genes are called.
        shuffles: Option<usize> = field::count("Shuffles", 0..=100_000).optional().advanced(),
        /// The paper's single pool favours well-predicted genes; comparing like with like does not.
        null: usize = field::choice("Null", &[
            ("strata", "Within fifths of fit", 5),
            ("pooled", "One pool, as in the paper", 1),
        ]).advanced(),
        /// How many of each gene's strongest regulators go into regulators.tsv. The gene's own view has them all.
        listed: usize = field::count("Regulators listed", 1..=8000).default(20).advanced(),
    }
}

/// What was fitted, before any shuffle.
struct Fitted {
    design: Design,
    genes: Vec<usize>,
    regulator_count: usize,
    wiring: Wiring,
    fits: Vec<TargetFit>,
    lambdas: [f32; 2],
    validated: Option<[f64; 2]>,
}

pub async fn run(mut settings: Settings, context: Context) -> Result<Findings> {
    let Context { study, seed, job, preview, is_ranking_only, .. } = context;
    if is_ranking_only {
        settings.shuffles = Some(0);
    }
    let design = settings.groups.design_in_any_units(&study)?;
    check_sizes(&design, &study)?;
    let (adjusted, case, control) = (design.adjusted(&study, Kept::Groups), design.case(), design.control());
    let genes = design.varying(&adjusted, design.genes_of_every_stratum(&study));
    let rows = settings.regulators.load()?.as_regulators(&study, &genes)?;
    let regulators: Vec<usize> = rows.iter().map(|&row| genes[row]).collect();
    let [gene_count, width, samples] =
        [genes.len(), rows.len(), case.samples.len() + control.samples.len()].map(|n| n as u64);
    job.needs_memory(4 * (2 * gene_count * samples + 2 * width * width + 4 * width * samples));
    let data = job.share(Conditions::of_design(&design, &adjusted, &genes, rows));
    drop(adjusted);

    // Costs in fits of one gene.
    let validation = if settings.lambda.is_some() { 0 } else { 30 * genes.len().min(GENES_PER_SHUFFLE) };
    let shuffled = settings.shuffles.unwrap_or(USUAL_SHUFFLES) * genes.len().min(GENES_PER_SHUFFLE);
    let costs = [validation, genes.len(), shuffled * 5 / 4];
    let are_shuffles_main = settings.shuffles.is_some() && shuffled > genes.len();
    let [choosing, fitting, shuffling] =
        costs.map(|cost| job.portion(cost as f64 / costs.iter().sum::<usize>() as f64));

    let (lambdas, validated) = match settings.lambda {
        Some(lambdas) => (lambdas, None),
        None => {
            let chosen = lambda::choose(&choosing, data, seed).await;
            (chosen.map(|one| one.lambda), Some(chosen.map(|one| one.r_squared)))
        }
    };
    let fits = score::fit_all(&fitting.divided(!are_shuffles_main), data, genes.len(), lambdas).await;
    let wiring = Wiring::new([&case.name, &control.name], &genes, &regulators, &fits);
    let fitted = Fitted { design, genes, regulator_count: regulators.len(), fits, wiring, lambdas, validated };
    if shuffled == 0 {
        return Ok(fitted.findings(&settings, &study, None));
    }
    preview.replace(Some(fitted.findings(&settings, &study, None)));
    let test = Test { data, lambdas, seed, shuffles: settings.shuffles, strata: settings.null };
    let observed: Vec<Draw> = fitted.fits.iter().map(Draw::of).collect();
    let tested = test.run(&shuffling.divided(are_shuffles_main), &observed).await;
    Ok(fitted.findings(&settings, &study, Some(tested)))
}

impl Fitted {
    fn findings(&self, settings: &Settings, study: &Study, tested: Option<Tested>) -> Findings {
        let (case, control, fits) = (self.design.case(), self.design.control(), &self.fits);
        let compared = format!(
            "{} ({} samples) against {} ({})",
            case.name,
            case.samples.len(),
            control.name,
            control.samples.len()
        );
        let mut findings = Findings::new(
            format!("{} genes ranked, {compared}.", fits.len()),
            self.methods(settings, &compared, tested.as_ref()),
        );
        findings.cautions = self.cautions(study);
        findings.design = Some(self.design.clone());

        let help = "Error with the other group's regulators over error with its own; higher is more rewired";
        let mut columns =
            Table::new("genes", "Genes by rewiring").numbers("score", help, fits.iter().map(TargetFit::score));
        if let Some(Tested { p, .. }) = tested {
            let q = q_values(&p);
            let called = q.iter().filter(|q| q.is_below(LEVEL)).count();
            findings.summary =
                format!("{called} of {} genes are predicted differently at q < 0.05, {compared}.", fits.len());
            if called == 0 {
                findings
                    .cautions
                    .push("No gene reaches q < 0.05. If only a few are rewired, more shuffles may show them.".into());
            } else if 3 * called > fits.len() {
                findings
                    .cautions
                    .push("The groups differ nearly everywhere, so a gene's rank says more than its q-value.".into());
            }
            columns = columns.probabilities("p", "Share of shuffled scores at least as high", p);
            columns = columns.probabilities("q", "False discovery rate at which the gene is called", q);
        }
        let explained = |condition: usize| fits.iter().map(move |fit| 1.0 - fit.errors[condition][condition]);
        columns = columns
            .numbers("r2_case", &format!("Share of variance explained in {}", case.name), explained(0))
            .numbers("r2_control", &format!("Share of variance explained in {}", control.name), explained(1))
            .numbers(
                "d0",
                "The score's numerator: the two errors with exchanged regulators",
                fits.iter().map(TargetFit::d0),
            );
        if fits.iter().any(|fit| !flag(fit).is_empty()) {
            columns = columns.text("flag", "Why the score is less reliable", fits.iter().map(flag));
        }
        findings.rank_genes(INFO.name, ScoreKind::Strength, study, &self.genes, columns);
        findings.tables.push(self.wiring.table(settings.listed));
        findings.modules.push(self.wiring.modules(&findings.rankings[0], study));
        findings.set_detail(&self.wiring);
        findings
    }

    fn methods(&self, settings: &Settings, compared: &str, tested: Option<&Tested>) -> String {
        let [case, control] = self.lambdas.map(|lambda| rounded(lambda.into()));
        let chosen = self.validated.map_or("as given".into(), |[case, control]| {
            format!("chosen by five-fold cross-validation (held-out R² {case:.2} and {control:.2})")
        });
        let pooled = if settings.null > 1 { "pooled within fifths of fit" } else { "in one pool" };
        let tested = match tested {
            None => String::new(),
            Some(Tested { shuffles, .. }) => format!(
                " P-values come from {shuffles} label shuffles of {} genes each, {pooled}, and were adjusted by the \
                 Benjamini-Hochberg method.",
                self.genes.len().min(GENES_PER_SHUFFLE)
            ),
        };
        format!(
            "DISCERN compared {compared}.{} Each of {} genes was standardised within each group and regressed on {} \
             regulators by the lasso, with penalties {case} and {control}, {chosen}.{tested}",
            self.design.describe_adjustment(),
            self.genes.len(),
            self.regulator_count,
        )
    }

    fn cautions(&self, study: &Study) -> Vec<String> {
        let small = self.design.groups.iter().filter(|group| group.samples.len() < AMPLE_SAMPLES);
        let mut cautions: Vec<String> = small
            .map(|group| {
                format!("\"{}\" has only {} samples, so its regulators are rough.", group.name, group.samples.len())
            })
            .collect();
        let dropped = study.genes.len() - self.genes.len();
        if dropped > 0 {
            cautions.push(format!(
                "{dropped} genes were left out: constant or over 20% missing in a group, or expressed in few samples."
            ));
        }
        if let Some(evidence) = self.design.unlike_units(study, self.design.case()) {
            cautions.push(format!(
                "The groups are cohorts that were measured differently: {evidence}. Levels play no part here, but a platform \
                 also changes how genes correlate."
            ));
        }
        let flagged = self.fits.iter().filter(|fit| !flag(fit).is_empty()).count();
        if flagged > 0 {
            cautions.push(format!("Less reliable scores: {flagged}. The column \"flag\" says why."));
        }
        cautions
    }
}

fn flag(fit: &TargetFit) -> &'static str {
    if !fit.converged {
        "not converged"
    } else if fit.own_error() < SUSPECT_ERROR {
        "near-perfect fit"
    } else {
        ""
    }
}
