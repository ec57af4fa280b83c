//! SPARROW and its rivals on one cohort, as rankings to compare.

use super::{
    aracne::{self, Estimate},
    correlation, lasso,
    wgcna::{POWERS, PowerRule, scale_free_fit},
};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Offer, Purpose, field, nested},
    methods::sparrow::{
        calling::Chance,
        cohort::{Inputs, Prepared},
        edges::{FitTargets, Pass, RESTARTS, Route},
        random_effects, run as sparrow,
    },
    numeric::{rank::descending, vector::row},
    settings,
    stats::{self, basic::pick, regression::Line},
    study::{Findings, Ranking, ScoreKind, Study, Table, rounded},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "sparrow-rivals",
    name: "SPARROW's rivals",
    question: "Would the lasso, correlation, WGCNA or ARACNE pick other regulators?",
    needs: "one cohort",
    citation: sparrow::INFO.citation,
    purpose: Purpose::Rival,
    revision: 5,
};

/// Value, label and time relative to SPARROW's.
const METHODS: [(&str, &str, f64); 5] = [
    ("sparrow", "SPARROW", 1.0),
    ("lasso", "LASSO1 and LASSO2 (slow)", 10.0),
    ("correlation", "Correlation1 and Correlation2", 0.02),
    ("wgcna", "WGCNA", 0.02),
    ("aracne", "ARACNE", 0.2),
];

settings! {
    pub struct Settings {
        inputs: Inputs = nested(),
        /// The scores to work out. Correlation2 keeps as many pairs as SPARROW has edges, so it brings SPARROW along.
        methods: Vec<usize> = field::several_of("Methods", |_| METHODS.iter().map(|&(id, label, ..)| Offer::new(id, label)).collect())
            .default(METHODS.map(|(id, ..)| id).join(","))
            .and_then(|chosen, _| if chosen.is_empty() { Err(crate::error!("Choose at least one.")) } else { Ok(chosen) }),
        /// How WGCNA's soft threshold is chosen.
        power_rule: PowerRule = field::choice("WGCNA power", &[
            ("best", "The most scale-free, as in the paper", PowerRule::BestFit),
            ("first", "The first with R² above 0.85, as in the package", PowerRule::FirstGoodFit),
        ]).advanced(),
        /// How ARACNE estimates mutual information. The kernel is smoother and far slower.
        estimator: Estimate = field::choice("ARACNE estimator", &[
            ("partition", "Adaptive partitioning, as in the paper", Estimate::Partition),
            ("kernel", "Gaussian kernel, as in IDEA", Estimate::Kernel),
        ]).advanced(),
        /// ARACNE keeps the weakest edge of a triangle if it falls short of the next by less than this share.
        tolerance: f64 = field::number("ARACNE tolerance", 0.0..=1.0).default(0).advanced(),
    }
}

/// The findings as they grow, with each method's scores and order of the regulators.
struct Board {
    findings: Findings,
    scores: Vec<Vec<f64>>,
    orders: Vec<(String, Vec<usize>)>,
}

pub async fn run(settings: Settings, Context { study, seed, job, .. }: Context) -> Result<Findings> {
    let prepared = settings.inputs.prepare(&study, seed)?;
    let data = &*prepared.data;
    let mut is_chosen: [bool; 5] = std::array::from_fn(|at| settings.methods.contains(&at));
    is_chosen[0] |= is_chosen[2];
    let costs: [f64; 5] = std::array::from_fn(|at| {
        let (_, _, cost) = METHODS[at];
        f64::from(is_chosen[at]) * cost
    });
    let [spike, lassos, correlations, wgcna, aracne] = costs.map(|cost| cost / costs.iter().sum::<f64>());
    let memory = if lassos > 0.0 { lasso::memory(data) } else { data.memory(4, 8) };
    job.needs_memory(memory + if aracne > 0.0 { stats::aracne::memory(data.regulators.len()) } else { 0 });
    let shared = job.share(prepared.data.clone());
    let mut board = Board { findings: Findings::new("", prepared.methods()), scores: Vec::new(), orders: Vec::new() };
    board.findings.cautions.clone_from(&prepared.cautions);

    let mut edge_count = 0;
    if spike > 0.0 {
        let pass = Pass::new(Route::Fast, seed);
        let task = FitTargets { data: shared, restarts: RESTARTS, passes: vec![pass.shuffled(data), pass] };
        let mut fits = task.all(&job, "Running SPARROW", spike, data).await;
        let (shuffled, wiring) = (fits.remove(0), fits.remove(0));
        let chance = Chance::measure(&job, &task, data, &wiring, shuffled, settings.inputs.edge_rule).await;
        let wiring = chance.call(wiring, data);
        board.findings.cautions.extend(sparrow::cautions(&wiring, &prepared, &study));
        board.describe(&sparrow::methods(&prepared, &chance, Route::Fast, RESTARTS));
        board.orders.push((sparrow::INFO.name.into(), wiring.order()));
        edge_count = wiring.edge_count();
        board.scores.push(wiring.scores);
    }
    if lassos > 0.0 {
        let fits = lasso::fit_all(&job, lassos, shared, data).await;
        for (at, name) in ["LASSO1", "LASSO2"].into_iter().enumerate() {
            board.add(
                name,
                data.count_edges(fits.iter().flat_map(|fit| &fit[at]).map(|&(regulator, _)| regulator as usize)),
            );
        }
        board.describe(
            "LASSO1 counts non-zero lasso weights at each gene's penalty of least ten-fold cross-validated error, and \
             LASSO2 at the largest penalty within one standard error of it.",
        );
    }
    if correlations + wgcna > 0.0 {
        let surveyed = correlation::survey(&job, wgcna + correlations / 2.0, shared, data).await;
        if correlations > 0.0 {
            let strongest = correlation::strongest(&job, correlations / 2.0, shared, data, &surveyed, edge_count).await;
            board.add("Correlation1", surveyed.significant);
            board.add("Correlation2", strongest);
            board.describe(&format!(
                "Correlation1 counts pairs with p < {} (|r| > {:.3}), and Correlation2 the {edge_count} most \
                 correlated pairs.",
                rounded(data.level),
                correlation::cutoff(data)
            ));
        }
        if wgcna > 0.0 {
            board.add_wgcna(&surveyed.connectivities, settings.power_rule);
        }
    }
    if aracne > 0.0 {
        let (scores, threshold) =
            aracne::scores(&job.portion(aracne), shared, data, settings.estimator, settings.tolerance as f32).await;
        board.add("ARACNE", scores);
        board.describe(&format!(
            "ARACNE counts pairs whose mutual information, by {}, exceeds {threshold:.3} nats (p < \
             {}, extrapolated from random pairs) and that survive pruning with tolerance {}.",
            ["adaptive partitioning", "a Gaussian kernel"][settings.estimator as usize],
            rounded(data.level),
            settings.tolerance
        ));
    }
    let random_effects = random_effects::test(&job, 0.0, shared, &prepared, &board.orders).await;
    let mut findings = board.finish(&prepared, &study);
    findings.tables.push(random_effects.table());
    findings.set_detail(&random_effects);
    Ok(findings)
}

impl Board {
    fn add(&mut self, name: &str, scores: Vec<f64>) {
        if scores.iter().all(|&score| score == 0.0) {
            self.findings.cautions.push(format!("{name} found no edge, so its ranking says nothing."));
        }
        self.orders.push((name.into(), descending(&scores)));
        self.scores.push(scores);
    }

    fn describe(&mut self, sentence: &str) {
        self.findings.methods += &format!(" {sentence}");
    }

    fn add_wgcna(&mut self, connectivities: &ndarray::Array2<f64>, rule: PowerRule) {
        let fits: Vec<Line> = (0..POWERS.len()).map(|at| scale_free_fit(row(connectivities, at))).collect();
        let chosen = rule.choose(&fits).unwrap_or_else(|| {
            self.findings.cautions.push("No power meets WGCNA's rule, so its usual 6 was taken.".into());
            POWERS.partition_point(|&power| power < 6)
        });
        self.add("WGCNA", row(connectivities, chosen).to_vec());
        let (power, fit) = (POWERS[chosen], rounded(fits[chosen].r_squared));
        self.describe(&format!("WGCNA sums |r| to the power {power} (scale-free fit R² {fit})."));
        let table = Table::new("soft-threshold", "WGCNA's scale-free fit")
            .counts("power", "The power of the correlations", POWERS)
            .numbers("r2", "Fit of log frequency on log connectivity", fits.iter().map(|fit| fit.r_squared))
            .numbers("slope", "Negative for a scale-free network", fits.iter().map(|fit| fit.slope));
        self.findings.tables.push(table);
    }

    fn finish(self, prepared: &Prepared, study: &Study) -> Findings {
        let Self { mut findings, scores, orders } = self;
        let (first, order) = &orders[0];
        let (genes, listed) = prepared.with_twins(order);
        let column = |at: usize| listed.iter().map(|&regulator| scores[at][regulator]).collect::<Vec<_>>();
        let mut columns = Table::new("genes", format!("Regulators by {first}")).numbers("score", first, column(0));
        for (at, (name, _)) in orders.iter().enumerate().skip(1) {
            columns = columns.numbers(&name.to_lowercase(), &format!("Its score by {name}"), column(at));
        }
        findings.rank_genes(first, ScoreKind::Strength, study, &genes, columns);
        findings.design = Some(prepared.design.clone());
        findings.tables.rotate_right(1);
        let (genes, places) = prepared.with_twins(&Vec::from_iter(0..order.len()));
        for ((name, _), scores) in orders.iter().zip(&scores).skip(1) {
            let scored = study.gene_names(&genes).into_iter().zip(pick(scores, &places));
            findings.rankings.push(Ranking::new(name, ScoreKind::Strength, scored));
        }
        let names: Vec<&str> = orders.iter().map(|(name, _)| name.as_str()).collect();
        findings.summary =
            format!("{} regulators ranked in {} by {}.", listed.len(), prepared.samples, names.join(", "));
        findings
    }
}
