//! DISCERN beside its rivals, from settings to findings.

use super::{
    correlation::Neighbourhoods,
    measure::{Connect, Counts, METHODS, Measure, Measured, Method, PermutationPlan},
    plsnet,
    scored::Scored,
};
use crate::{
    Result,
    contract::{
        AnalysisInfo, Context, Exhibit, Field, Form, Groups, Offer, Purpose, Scope, Values, ViewInfo, field, nested,
    },
    error, fail,
    methods::discern::{
        conditions::{Conditions, check_sizes},
        lambda, score,
    },
    numeric::vector::Moments,
    settings,
    stats::basic::{most_variable, pick},
    study::{Design, Findings, GeneList, Kept, Pick, Study, rounded},
    validate::survival::screen,
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "rivals",
    name: "DISCERN's rivals",
    question: "How does DISCERN compare with other scores of change?",
    needs: "two groups",
    citation: "Grechkin et al., PLoS Comput Biol 12:e1004888, 2016",
    purpose: Purpose::Rival,
    revision: 4,
};

/// Heads the comparison, which also makes that the result's first tab.
pub const CLAIM: ViewInfo = ViewInfo {
    id: "rivals-claim",
    tab: "Compare",
    title: "The paper's claim",
    applies: |scope| scope.analysis == INFO.id,
};

pub fn show_claim((): (), _: &Scope) -> Result<Vec<Exhibit>> {
    let claim = "The paper reports that DISCERN's top genes hold more survival genes than those of LNS and the D-score. \
                 That need not hold in this study: the comparison gives the order as it comes out.";
    Ok(vec![Exhibit::Note(claim.into())])
}

/// LNS correlates a gene's correlations, so it needs a few of them.
const MIN_GENES: usize = 5;

/// The scores that were asked for.
pub struct Wanted {
    methods: Vec<Method>,
    anova: bool,
}

fn scores() -> Field<Wanted> {
    let offers = |_: &Form| {
        let label =
            |one: &Method| format!("{}{}", one.name, if one.is_permuted { " (permutations: slow)" } else { "" });
        METHODS.iter().map(|one| Offer::new(one.id, label(one))).chain([Offer::new("anova", "ANOVA")]).collect()
    };
    field::several_of("Scores", offers).default("discern,d0,lns,d-score,anova").and_then(|chosen, _| {
        if chosen.is_empty() {
            fail!("Choose at least one score.");
        }
        let methods = (0..METHODS.len()).filter(|at| chosen.contains(at)).map(|at| METHODS[at]).collect();
        Ok(Wanted { methods, anova: chosen.contains(&METHODS.len()) })
    })
}

settings! {
    pub struct Settings {
        groups: Groups = nested(),
        /// Separated by commas. Those that need permutations repeat the whole work for each, so limit the genes.
        scores: Wanted = scores(),
        /// To score only the most variable genes, how many. PLSNet can take 1,000.
        genes: Option<usize> = field::count("Most variable genes", MIN_GENES..=1_000_000).optional(),
        /// To score only some genes, such as a pathway's, their list.
        gene_list: Option<Pick<GeneList>> = field::resource("Only these genes", "").optional().default("").advanced(),
        /// The genes that may predict others, for DISCERN, D0 and pD0.
        regulators: Pick<GeneList> = field::regulators().advanced(),
        /// Lasso penalties as CASE,CONTROL, such as 0.04,0.12. Left empty, cross-validation chooses them.
        lambda: Option<[f32; 2]> = lambda::setting(),
        /// Shuffles of the labels, for PLSNet, pD0, pLNS and pD-score.
        permutations: usize = field::count("Permutations", 10..=100_000).default(1000).advanced(),
        /// Also screen the genes against the study's first survival endpoint, to judge the scores by.
        with_survival: bool = field::switch("Add the Cox screen").default(true).advanced(),
    }
}

impl Wanted {
    fn any(&self, test: impl Fn(Measure) -> bool) -> bool {
        self.methods.iter().any(|method| test(method.measure))
    }
}

impl Settings {
    fn chosen_genes(&self, design: &Design, mut genes: Vec<usize>, study: &Study) -> Result<Vec<usize>> {
        let (case, control) = (design.case(), design.control());
        if let Some(list) = &self.gene_list {
            let list = list.load()?;
            genes.retain(|&gene| list.contains(&study.genes[gene]));
        }
        if let Some(count) = self.genes {
            // Within the groups, so that a shift of the mean does not count as variation.
            let spread =
                |&gene: &usize| [case, control].map(|group| Moments::of(&study.expression(gene, &group.samples)).sd);
            let spreads: Vec<f64> = genes.iter().map(spread).map(|[a, b]| a * a + b * b).collect();
            genes = pick(&genes, &most_variable(&spreads, count));
        }
        if genes.len() < MIN_GENES {
            fail!("Only {} of these genes vary in both groups, and {MIN_GENES} are needed. Give more.", genes.len());
        } else if genes.len() > plsnet::MAX_GENES && self.scores.any(|measure| measure == Measure::Plsnet) {
            let problem = error!(
                "PLSNet can take {} genes, and there are {}. Set \"Most variable genes\" to a few hundred.",
                plsnet::MAX_GENES,
                genes.len()
            );
            return Err(problem.remedy("genes", ""));
        }
        Ok(genes)
    }

    /// Each part's rough share of the time: penalties, lassos, correlations and permutations.
    fn shares(&self, genes: usize, regulators: usize, samples: usize) -> [f64; 4] {
        let (wanted, genes) = (&self.scores, genes as f64);
        let samples = samples as f64;
        let cost = |measure: Measure| match measure {
            Measure::Discern | Measure::D0 => 6.0 * genes * regulators as f64 * samples,
            Measure::Lns | Measure::DScore => genes * genes * samples,
            Measure::Plsnet => 20.0 * genes * genes * genes,
        };
        let lassos = cost(Measure::D0);
        let permuted: f64 = wanted.methods.iter().filter(|one| one.is_permuted).map(|one| cost(one.measure)).sum();
        let costs = [
            if self.lambda.is_none() { lassos * 20.0 * genes.min(300.0) / genes } else { 0.0 },
            lassos,
            if wanted.any(Measure::needs_correlations) { cost(Measure::Lns) } else { 0.0 },
            permuted * self.permutations as f64,
        ];
        costs.map(|cost| cost / costs.iter().sum::<f64>().max(1.0))
    }
}

pub async fn run(settings: Settings, context: Context) -> Result<Findings> {
    let (Context { study, seed, job, .. }, wanted) = (&context, &settings.scores);
    let design =
        if wanted.anova { settings.groups.design(study)? } else { settings.groups.design_in_any_units(study)? };
    check_sizes(&design, study)?;
    let adjusted = design.adjusted(study, Kept::Groups);
    let genes =
        settings.chosen_genes(&design, design.varying(&adjusted, design.genes_of_every_stratum(study)), &adjusted)?;
    let has_lasso = wanted.any(Measure::needs_lasso);
    let regulators = if has_lasso { settings.regulators.load()?.as_regulators(study, &genes)? } else { Vec::new() };
    let [gene_count, width, samples] = [genes.len(), regulators.len(), design.samples().len()];
    job.needs_memory(4 * (5 * gene_count as u64 * samples as u64 + 3 * (width * width) as u64) + (40 << 20));
    let data = job.share(Conditions::of_design(&design, &adjusted, &genes, regulators));
    drop(adjusted);
    let [choosing, fitting, correlating, permuting] =
        settings.shares(gene_count, width, samples).map(|share| job.portion(0.97 * share));

    let (mut observed, mut lambdas) = (Measured::default(), settings.lambda.unwrap_or_default());
    if has_lasso {
        if settings.lambda.is_none() {
            lambdas = lambda::choose(&choosing, data, *seed).await.map(|chosen| chosen.lambda);
        }
        observed.add_fits(&score::fit_all(&fitting, data, gene_count, lambdas).await);
    }
    if wanted.any(Measure::needs_correlations) {
        observed.add_neighbourhoods(Neighbourhoods::compute(&correlating, data, gene_count).await);
    }
    if wanted.any(|measure| measure == Measure::Plsnet) {
        observed.values.insert(Measure::Plsnet, job.stage("Fitting PLSNet", 0.0, &Connect { data }, 1).await.concat());
    }
    let mut counts = Counts::new(&wanted.methods, gene_count);
    if !counts.measures().is_empty() {
        let plan = PermutationPlan { lambdas, permutations: settings.permutations, seed: *seed };
        counts.permute(&permuting, data, &observed, plan).await;
    }
    job.release(data);

    let mut scored = Scored::new(study, genes);
    wanted.methods.iter().for_each(|method| scored.add_method(method, &observed, &counts));
    let mut findings = describe(&settings, &design, &scored, has_lasso.then_some((width, lambdas)));
    if wanted.anova {
        findings.products.extend(scored.add_anova(&design));
    }
    if settings.with_survival && !study.endpoints.is_empty() && !context.is_ranking_only {
        match cox_screen(&context, &settings.groups.sampling.covariates.values()).await {
            Ok(mut screened) => {
                findings.methods += &format!(" {}", screened.methods);
                findings
                    .cautions
                    .extend(screened.cautions.iter().map(|caution| format!("In the Cox screen: {caution}")));
                scored.add_screen(screened.rankings.swap_remove(0));
            }
            Err(problem) => findings.cautions.push(format!("The Cox screen was left out. {problem}")),
        }
    }
    findings.design = Some(design);
    Ok(scored.into_findings(findings))
}

/// The screen as it runs with its defaults, and the same covariates.
async fn cox_screen(context: &Context, covariates: &Values) -> Result<Findings> {
    let scope = Scope { study: context.study.clone(), library: context.library.clone(), ..Scope::default() };
    let settings = Form::new(&scope, covariates).check()?;
    screen::run(settings, Context { job: context.job.portion(0.03), preview: Default::default(), ..context.clone() })
        .await
}

fn describe(settings: &Settings, design: &Design, scored: &Scored, lasso: Option<(usize, [f32; 2])>) -> Findings {
    let (case, control, wanted) = (design.case(), design.control(), &settings.scores);
    let names: Vec<&str> = wanted.methods.iter().map(|one| one.name).chain(wanted.anova.then_some("ANOVA")).collect();
    let summary = format!(
        "{} genes ranked by {}, {} ({} samples) against {} ({}).",
        scored.genes.len(),
        names.join(", "),
        case.name,
        case.samples.len(),
        control.name,
        control.samples.len()
    );
    let mut methods = format!(
        "{summary}{} For all scores but ANOVA, genes were standardised within each group.",
        design.describe_adjustment()
    );
    if let Some((regulators, lambdas)) = lasso {
        let [case, control] = lambdas.map(|lambda| rounded(lambda.into()));
        let chosen = if settings.lambda.is_some() { "as given" } else { "chosen by five-fold cross-validation" };
        methods += &format!(" The lasso used {regulators} regulators, with penalties {case} and {control}, {chosen}.");
    }
    if wanted.any(Measure::needs_correlations) {
        methods += " Correlations ran over all other scored genes; the D-score standardised them over all pairs.";
    }
    let mut cautions = Vec::new();
    if wanted.methods.iter().any(|method| method.is_permuted) {
        methods += &format!(" Each gene was compared with its own values in {} permutations.", settings.permutations);
        cautions.push("Genes that beat every permutation are tied; the order of tied genes means nothing.".into());
    }
    if settings.genes.is_some() || settings.gene_list.is_some() {
        cautions.push(
            "Only the chosen genes served as partners and regulators, so scores differ from a full run's.".into(),
        );
    }
    let mut findings = Findings::new(summary, methods);
    findings.cautions = cautions;
    findings
}
