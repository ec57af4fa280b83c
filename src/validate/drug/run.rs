//! Drug response from settings to findings.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    association::{Association, MIN_SAMPLES, Response, Responses},
    batch,
    curves::{self, Curve, Summary},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Field, Form, Offer, Purpose, Sampling, field, nested},
    error, fail,
    numeric::{rank::sorted, vector::Moments},
    settings,
    stats::tails::{LEVEL, LnP, q_values},
    study::{Design, Doses, Findings, GeneList, Pick, Ranking, ScoreKind, Standing, Study, Table},
    validate::enrichment::choose::top_count,
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "drug-response",
    name: "Drug response",
    question: "Which genes go with the response to a drug?",
    needs: "a dose-response table",
    citation: "Logsdon et al., Nucleic Acids Res 43:1332, 2015",
    purpose: Purpose::Check,
    revision: 3,
};

fn drug() -> Field<String> {
    fn offers(form: &Form) -> Vec<Offer> {
        let doses = form.scope.library.find::<Doses>(form.value("doses")).and_then(|pick| pick.load().ok());
        doses.map_or(Vec::new(), |doses| doses.drugs().into_iter().map(|drug| Offer::new(drug, drug)).collect())
    }
    let check = |form: &Form| form.scope.library.find::<Doses>(form.value("doses")).map(|pick| pick.load());
    field::one_of("Drug", offers).optional().and_then(move |at, form| match (at, check(form)) {
        (Some(at), _) => Ok(offers(form).swap_remove(at).value),
        (None, Some(Err(cause))) => Err(cause),
        (None, _) => Err(error!("Choose a drug of the dose-response table.")),
    })
}

/// By default the latest of SPARROW's, and never a ranking by response, whose top would pass any test of response.
fn ranking() -> Field<Pick<Ranking>> {
    field::resource::<Ranking>("Ranking", "").default_from(|form| {
        let is_sparrows = |pick: &Pick<Ranking>| pick.entry.maker().is_some_and(|maker| maker.analysis == "sparrow");
        Some(form.scope.library.at_hand().filter(is_sparrows).last()?.name())
    })
    .and_then(|pick, _| match pick.load()?.kind {
        ScoreKind::DrugResponse if !matches!(pick.standing, Standing::Foreign(_)) => {
            fail!("This ranking is itself by response in these patients, so its top would pass any test. Choose another.")
        }
        _ => Ok(pick),
    })
}

fn genes() -> Field<Vec<usize>> {
    field::text("Genes").optional().and_then(|text, form| {
        let find = |name: &str| field::find_gene(name, form);
        text.iter().flat_map(|text| text.split([',', ';', ' '])).filter(|name| !name.is_empty()).map(find).collect()
    })
}

settings! {
    pub struct Settings {
        /// A table with the columns sample, drug, dose and viability, and batch if there are batches.
        doses: Pick<Doses> = field::resource("Dose-response table", ""),
        /// The drug whose response is tested.
        drug: String = drug(),
        /// The number that stands for a curve in the tests.
        summary: Summary = field::choice("Summary", &Summary::ALL),
        /// One gene to test, or several separated by commas. Left empty, the top of a ranking is tested.
        genes: Vec<usize> = genes(),
        /// The ranking whose top genes are tested, such as SPARROW's. Left empty, all regulators are.
        ranking: Option<Pick<Ranking>> = ranking().optional().shown_if(|form| form.value("genes").is_empty()),
        /// How many of its first genes are tested. The paper took 400.
        top: usize = field::count("Top genes", 1..=5_000).default(400)
            .shown_if(|form| form.value("genes").is_empty() && !form.value("ranking").is_empty()),
        /// The genes tested when there is no ranking.
        regulators: Pick<GeneList> = field::regulators()
            .shown_if(|form| form.value("genes").is_empty() && form.value("ranking").is_empty()),
        sampling: Sampling = nested(),
        /// Removes differences between the table's batches from each summary.
        correct_batches: bool = field::switch("Correct for batch").default(true).advanced(),
        /// Extreme values of the gene and of the summary are pulled in to these percentiles.
        winsorise: f64 = field::choice("Winsorise", &[
            ("5", "At 5% and 95%", 0.05),
            ("2.5", "At 2.5% and 97.5%", 0.025),
            ("none", "Not at all", 0.0),
        ]).advanced(),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Detail {
    pub drug: String,
    pub summary: Summary,
    /// The covariates' names; empty if there are none.
    pub adjusted_for: String,
    pub curves: Vec<Curve>,
    pub responses: Responses,
    /// The genes tested, with their p-values by least squares.
    pub tested: Vec<(usize, LnP)>,
}

pub async fn run(settings: Settings, Context { study, job, .. }: Context) -> Result<Findings> {
    let (mut genes, chosen) = settings.candidates(&study)?;
    genes.sort_unstable();
    genes.dedup();
    let mut cautions = Vec::new();
    let curves = curves::fit_all(&job, &*settings.doses.load()?, &study, &mut cautions).await?;
    let design = settings.design(&curves, &study)?;
    let (responses, corrected) = settings.responses(&curves, &design, &mut cautions)?;
    let Settings { drug, summary, .. } = settings;
    let candidates = genes.len();
    design.keep_expressed(&study, &mut genes);
    let tests: Vec<Association> = genes.iter().map(|&gene| responses.associate(&study, gene, summary, true)).collect();
    let count = tests.iter().map(|test| test.places.len()).max().unwrap_or(0);
    let p = [0, 1].map(|method| tests.iter().map(|test| test.p(method)).collect::<Vec<_>>());
    let untested = p[0].iter().filter(|p| p.is_missing()).count();
    if untested == genes.len() {
        fail!(
            "No gene can be tested in these {count} samples: the genes or the {} do not vary, or the covariates are too \
             many or redundant. Try another summary, or adjust for less.",
            summary.label()
        );
    } else if genes.len() - untested < candidates {
        let lost = candidates - (genes.len() - untested);
        cautions.push(format!(
            "{lost} genes could not be tested: constant, often missing, or expressed in few of these samples."
        ));
    }

    let q = p.each_ref().map(|p| q_values(p));
    let [plain, robust] = q.each_ref().map(|q| q.iter().filter(|q| q.is_below(LEVEL)).count());
    let adjusted_for = design.adjusted_for().join(", ");
    let adjusted = if adjusted_for.is_empty() { String::new() } else { format!(", adjusted for {adjusted_for}") };
    let clamped = match 100.0 * responses.clamped {
        0.0 => String::new(),
        share => format!(" Expression and summary were winsorised at {share}% and {}%.", 100.0 - share),
    };
    let by_huber = if responses.summaries[summary as usize].suits_huber() {
        format!(" ({robust} by Huber regression)")
    } else {
        String::new()
    };
    let mut findings = Findings::new(
        format!(
            "{plain} of {} genes go with the {} of {drug} at q < 0.05{by_huber}, in {count} samples{adjusted}.",
            genes.len() - untested,
            summary.label()
        ),
        format!(
            "Four-parameter logistic curves were fitted to {} dose series, and replaced by a flat line where they did \
             not beat it (F test, 0.05).{corrected} The {} of {drug} in {count} samples was regressed on each of \
             {chosen} by least squares and Huber regression (with a score test){adjusted}.{clamped} P-values were adjusted by the \
             Benjamini-Hochberg method.",
            curves.len(),
            summary.label()
        ),
    );
    findings.cautions = cautions;
    findings.design = Some(design);
    let mut table = Table::new("genes", format!("Genes by association with {drug}")).numbers(
        "score",
        "Minus log10 of p",
        p[0].iter().map(|p| p.minus_log10()),
    );
    for (method, (prefix, name)) in [("", "least squares"), ("huber_", "Huber regression")].into_iter().enumerate() {
        let slopes = || tests.iter().map(move |test| test.slope(method));
        let help = format!("Change in {} for one unit of expression, by {name}", summary.label());
        table = table
            .numbers(
                &format!("{prefix}slope"),
                &help,
                slopes().map(|coefficient| coefficient.map_or(f64::NAN, |coefficient| coefficient.estimate)),
            )
            .numbers(
                &format!("{prefix}se"),
                "Its standard error",
                slopes().map(|coefficient| coefficient.map_or(f64::NAN, |coefficient| coefficient.se)),
            )
            .probabilities(&format!("{prefix}p"), &format!("Two-sided, by {name}"), p[method].clone())
            .probabilities(&format!("{prefix}q"), "False discovery rate among the genes tested", q[method].clone());
    }
    findings.rank_genes(&format!("Response to {drug}"), ScoreKind::DrugResponse, &study, &genes, table);
    findings.tables.push(curves::table("curves", "Summaries of all curves", &curves.iter().collect::<Vec<_>>()));
    let table = Table::new("responses", format!("Summaries of {drug} as tested, before winsorising"));
    let table = table.samples("sample", "The sample treated", responses.samples.iter().copied());
    findings.tables.push(Summary::ALL.iter().zip(&responses.summaries).fold(
        table,
        |table, ((name, _, summary), summarised)| {
            table.numbers(name, summary.meaning(), summarised.values.iter().copied())
        },
    ));
    let tested = genes.into_iter().zip(p[0].iter().copied()).collect();
    findings.set_detail(&Detail { drug, summary, adjusted_for, curves, responses, tested });
    Ok(findings)
}

impl Settings {
    /// The genes to test, and how they were chosen.
    fn candidates(&self, study: &Study) -> Result<(Vec<usize>, String)> {
        let (genes, what) = match &self.ranking {
            _ if !self.genes.is_empty() => (self.genes.clone(), "chosen genes"),
            Some(ranking) => {
                let Ranking { genes, scores, .. } = &*ranking.load()?;
                let count = if self.top < genes.len() { top_count(scores, self.top) } else { genes.len() };
                (study.genes_among(&genes[..count]), "top genes of a ranking")
            }
            None => (study.genes_among(&self.regulators.load()?.genes), "regulators"),
        };
        if genes.is_empty() {
            let problem = error!("None of the {what} is in the matrix. Name the genes to test.");
            return Err(problem.remedy("genes", ""));
        }
        let chosen = format!("{} {what}", genes.len());
        Ok((genes, chosen))
    }

    fn design(&self, curves: &[Curve], study: &Study) -> Result<Design> {
        let treated: BTreeSet<usize> =
            curves.iter().filter(|curve| curve.drug == self.drug).map(|curve| curve.sample).collect();
        let mut design = Design::new(study, vec![self.sampling.everyone(study)]);
        design.leave_out(&format!("no curve for {}", self.drug), |sample| !treated.contains(&sample));
        self.sampling.settle(study, design)
    }

    /// The drug's summaries in the design's samples, and a sentence on their correction.
    fn responses(&self, curves: &[Curve], design: &Design, cautions: &mut Vec<String>) -> Result<(Responses, String)> {
        let samples = design.samples();
        let takes_part = |curve: &&Curve| curve.drug == self.drug && samples.binary_search(&curve.sample).is_ok();
        let of_drug: Vec<&Curve> = curves.iter().filter(takes_part).collect();
        let covariates = design.model_columns(&samples);
        let batches = of_drug.iter().map(|curve| &curve.batch).collect::<BTreeSet<_>>().len();
        let (mut summaries, mut corrected) = (Vec::new(), String::new());
        for (_, _, summary) in Summary::ALL {
            let raw: Vec<f64> = of_drug.iter().map(|curve| curve.summary(summary)).collect();
            let (values, how) = if batches > 1 && self.correct_batches {
                batch::corrected(&of_drug, curves, summary)
            } else {
                (raw.clone(), "")
            };
            if summary == self.summary && !how.is_empty() {
                corrected = format!(" The effects of {batches} batches were removed {how}.");
            }
            let of = |sample: usize| {
                of_drug.partition_point(|curve| curve.sample < sample)
                    ..of_drug.partition_point(|curve| curve.sample <= sample)
            };
            let known = sorted(&raw.into_iter().filter(|value| !value.is_nan()).collect::<Vec<_>>());
            summaries.push(Response {
                values: samples.iter().map(|&sample| Moments::of(&values[of(sample)]).mean).collect(),
                is_censored: samples
                    .iter()
                    .map(|&sample| of_drug[of(sample)].iter().any(|curve| curve.is_censored(summary)))
                    .collect(),
                tied_share: known.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or(0) as f64
                    / known.len() as f64,
            });
        }
        self.check(&summaries[self.summary as usize], cautions)?;
        Ok((Responses { samples, summaries, covariates, clamped: self.winsorise }, corrected))
    }

    fn check(&self, response: &Response, cautions: &mut Vec<String>) -> Result<()> {
        let (drug, label, all) = (&self.drug, self.summary.label(), response.values.len());
        let known = response.values.iter().filter(|value| !value.is_nan()).count();
        let why = "a flat curve has no EC50, and a sample alone in its batch cannot be corrected";
        if all < MIN_SAMPLES {
            fail!(
                "Too few samples: {all} tumours have a curve for {drug}, and {MIN_SAMPLES} are needed. Choose another drug."
            );
        } else if known < MIN_SAMPLES {
            let problem = error!(
                "Too few samples: {known} of {all} have a {label} for {drug} ({why}), and {MIN_SAMPLES} are needed. Try \
                 another summary, or no correction for batch."
            );
            return Err(problem.remedy("summary", "").remedy("correct-batches", "false"));
        } else if known < all {
            cautions.push(format!("{} of {all} samples have no {label}: {why}.", all - known));
        }
        let censored = response.is_censored.iter().filter(|&&censored| censored).count();
        if censored > 0 {
            cautions.push(format!(
                "The {label} of {censored} of {all} samples lies outside the tested doses, and counts as the nearest dose."
            ));
        }
        if !response.suits_huber() {
            cautions.push(format!(
                "Half of the curves or more have one {label}, so there is no Huber regression. Try the AUC."
            ));
        }
        Ok(())
    }
}
