//! CorEx from settings to findings.

use super::{
    annotation::{Knowledge, gmt},
    fit::{Diagnostics, Fitting, ITERATIONS, VARIANCE_FLOOR, default_layers},
    layer::{structure::MAX_FACTORS, training::IDLE_TC},
    model::{Model, Scaling},
    report::{Detail, Report},
    selection::Selection,
};
use crate::{
    Result,
    contract::{AnalysisInfo, Cohort, Context, Purpose, field, nested},
    fail, settings,
    study::{Design, Findings, GeneList, Group, Modules, Pick, ScoreKind, Study, Table, rounded},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "corex",
    name: "CorEx",
    question: "Which gene modules vary together, and in whom?",
    needs: "one cohort",
    citation: super::CITATION,
    purpose: Purpose::Discover,
    revision: 4,
};

/// What a result calls its first-layer factors that beat the shuffled null.
pub const PROGRAMMES: &str = "CorEx factors above the null";
pub const MIN_SAMPLES: usize = 20;
const AMPLE_SAMPLES: usize = 100;
const MIN_GENES: usize = 10;
const MAX_LAYERS: usize = 5;
const PREVIEW_EVERY: usize = 10;

settings! {
    pub struct Settings {
        cohort: Cohort = nested(),
        /// How many of the most variable genes to learn from.
        genes: usize = field::count("Genes", MIN_GENES..=25_000).default(3000),
        /// Genes to include however little they vary, such as recurrently mutated ones.
        extra_genes: Option<Pick<GeneList>> = field::resource("Further genes", "").optional().default("").advanced(),
        /// Factors in each layer, separated by commas. Left empty it is 200,30,8, scaled down for a small study.
        factors: Option<Vec<usize>> = field::numbers("Factors in each layer", 1.0..=MAX_FACTORS as f64)
            .and_then(|sizes, _| layer_sizes(&sizes))
            .optional()
            .advanced(),
        /// Learns from the normal samples too, so that factors can tell tumour from normal.
        with_normals: bool = field::switch("Include normal samples").advanced(),
        /// Replaces values by their percentiles within each sample, which suits samples from different sources.
        percentiles: bool = field::switch("Use percentiles")
            .default_from(|form| Some(form.value("with-normals").into()))
            .advanced(),
        /// How many states each factor sorts the samples into.
        states: usize = field::count("States", 2..=3).default(3).advanced(),
        /// Random starts, of which the best is kept. Left empty it is 20 for a small study, down to 3 for a large one.
        starts: Option<usize> = field::count("Starts", 1..=50).optional().advanced(),
        /// The most iterations of one start.
        iterations: usize = field::count("Iterations", 2..=2000).default(ITERATIONS).advanced(),
        /// Pulls estimates towards each gene's overall mean and variance. Without it, noise alone yields factors.
        shrinkage: bool = field::switch("Shrinkage").default(true).advanced(),
        /// The least variance of a standardised gene within a state.
        variance_floor: f64 = field::number("Variance floor", 0.001..=1.0).default(VARIANCE_FLOOR).advanced(),
        /// Fits once more with every gene shuffled, to show how much total correlation chance gives.
        shuffled_null: bool = field::switch("Shuffled null").default(true).advanced(),
        knowledge: Knowledge = nested(),
    }
}

fn layer_sizes(sizes: &[f64]) -> Result<Vec<usize>> {
    if sizes.len() > MAX_LAYERS || sizes.iter().any(|size| size.fract() != 0.0) || !sizes.is_sorted_by(|a, b| a > b) {
        fail!("Give up to {MAX_LAYERS} whole numbers, each smaller than the one before, such as 200,30,8.");
    }
    Ok(sizes.iter().map(|&size| size as usize).collect())
}

/// The cohort's design, with the study's normal samples as a second group if they are wanted.
pub fn choose_samples(cohort: &Cohort, with_normals: bool, study: &Study) -> Result<Design> {
    let mut chosen = cohort.chosen(study);
    let (tumours, normals): (Vec<usize>, Vec<usize>) = (0..study.samples.len()).partition(|&at| !study.is_normal[at]);
    if !with_normals || normals.is_empty() || !chosen.samples.iter().any(|sample| tumours.binary_search(sample).is_ok())
    {
        return cohort.design(study);
    }
    chosen.samples.retain(|&sample| !study.is_normal[sample]);
    cohort.sampling.design(study, vec![chosen, Group { name: "normal".into(), samples: normals }])
}

/// All of a design's samples, under their groups' names.
pub fn pooled(design: &Design) -> Group {
    let names: Vec<&str> = design.groups.iter().map(|group| group.name.as_str()).collect();
    Group { name: names.join(" and "), samples: design.samples() }
}

pub async fn run(mut settings: Settings, context: Context) -> Result<Findings> {
    let Context { study, seed, job, preview, is_ranking_only, .. } = context;
    settings.shuffled_null &= !is_ranking_only;
    let design = choose_samples(&settings.cohort, settings.with_normals, &study)?;
    let group = pooled(&design);
    let samples = &group.samples;
    if samples.len() < MIN_SAMPLES {
        fail!(
            "There are {}, and CorEx needs {MIN_SAMPLES} to learn from. Choose a larger group, or apply a model fitted \
             on another cohort.",
            group.counted()
        );
    }
    // A faulty file should stop the run now, not at its end.
    settings.knowledge.gene_sets.load()?;
    settings.knowledge.network.load()?;
    let extra = settings.extra_genes.as_ref().map(Pick::load).transpose()?;
    let selection =
        Selection { most_variable: settings.genes, extra: extra.as_deref(), uses_percentiles: settings.percentiles };
    let (mut model, unfit) = selection.choose(&study, &design);
    let fitting = settings.fitting(model.genes.len(), &design, &study, seed)?;

    job.needs_memory(fitting.memory((model.genes.len(), samples.len())));
    let values = model.standardised(&study, &design, Scaling::Training)?;
    let watch = |iteration: usize, diagnostics: Diagnostics| {
        if iteration % PREVIEW_EVERY == 2 || iteration == fitting.iterations {
            preview.replace(Some(early_findings(iteration, diagnostics)));
        }
    };
    let diagnostics;
    (model.layers, diagnostics) = fitting.fit(&job, &values, watch).await;

    let (readings, columns) = (model.read(values), trust_columns(&model, &diagnostics));
    let report = Report {
        model: &model,
        readings: &readings,
        samples,
        knowledge: &settings.knowledge,
        diagnostics: diagnostics.clone(),
        columns,
    };
    let mut findings = report.findings()?;
    findings.summary = summary(&model, &group, &diagnostics);
    findings.methods =
        settings.methods(&model, &group, &fitting, diagnostics.histories.len()) + &design.describe_adjustment();
    findings.cautions = cautions(&model, &diagnostics, unfit, extra.as_deref());
    findings.design = Some(design);
    rank_genes(&mut findings, &model, &study);
    findings.products = vec![model.product(), gmt("corex-modules.gmt", &findings.modules[0])];
    if settings.shuffled_null {
        let Modules { universe, modules, .. } = &findings.modules[0];
        let first_layer = modules.iter().zip(&model.layers[0]);
        let above = first_layer
            .filter(|(module, factor)| !module.genes.is_empty() && diagnostics.beats_null(factor.tc) == Some(true));
        let modules = above.map(|(module, _)| module.clone()).collect();
        findings.modules.push(Modules { name: PROGRAMMES.into(), universe: universe.clone(), modules });
    }
    Ok(findings)
}

impl Settings {
    fn fitting(&self, genes: usize, design: &Design, study: &Study, seed: u64) -> Result<Fitting> {
        let samples = design.samples().len();
        let layers = self.factors.clone().unwrap_or_else(|| default_layers(genes, samples));
        if genes < MIN_GENES {
            fail!(
                "Only {genes} genes vary and are mostly detected in these samples, and CorEx needs {MIN_GENES}. Give more genes."
            );
        } else if layers[0] > genes {
            fail!(
                "{} factors are more than the {genes} genes that they would explain. Ask for fewer factors.",
                layers[0]
            );
        }
        let Self { states, starts, iterations, shrinkage: shrinks, shuffled_null: has_null, .. } = *self;
        Ok(Fitting {
            layers,
            states,
            starts,
            iterations,
            variance_floor: self.variance_floor as f32,
            shrinks,
            has_null,
            strata: design.nuisance(study, &design.samples()).strata,
            seed,
        })
    }

    fn methods(&self, model: &Model, group: &Group, fitting: &Fitting, starts: usize) -> String {
        let sizes: Vec<String> = fitting.layers.iter().map(usize::to_string).collect();
        format!(
            "CorEx was fitted to {} genes (the most variable{}) in {}, {}standardised, with layers of {} factors of {} \
             states. The first layer had Gaussian marginals with a variance floor of {}, {} shrinkage; it is the best \
             of {starts} random starts of at most {} iterations. A factor's genes are those above a weight of 0.002, \
             at most 400, and were tested against {} by Fisher's exact test, with the model's genes as background.{}",
            model.genes.len(),
            self.extra_genes.as_ref().map_or(String::new(), |_| format!(" {}, and those of a list", self.genes)),
            group.counted(),
            if self.percentiles { "as percentiles within each sample, " } else { "" },
            sizes.join(", "),
            self.states,
            self.variance_floor,
            if self.shrinkage { "with" } else { "without" },
            self.iterations,
            self.knowledge.gene_sets.title(),
            if self.shuffled_null {
                " For the null, each gene was permuted on its own and one start refitted."
            } else {
                ""
            },
        )
    }
}

fn early_findings(iteration: usize, diagnostics: Diagnostics) -> Findings {
    let best =
        diagnostics.histories.iter().filter_map(|history| history.last()).fold(f64::MIN, |best, &tc| best.max(tc));
    let summary = format!("After {iteration} iterations the first layer explains {} nats.", rounded(best));
    let mut findings = Findings::new(summary, "");
    findings.set_detail(&Detail { diagnostics, ..Detail::default() });
    findings
}

fn trust_columns(model: &Model, diagnostics: &Diagnostics) -> Table {
    let (mut columns, count) = (Table::new("", ""), model.factors().count());
    if !diagnostics.recurrence.is_empty() {
        let help = "Mean agreement (adjusted Rand index) of its states with the closest factor of each other start";
        columns = columns.numbers(
            "recurrence",
            help,
            (0..count).map(|at| *diagnostics.recurrence.get(at).unwrap_or(&f64::NAN)),
        );
    }
    if !diagnostics.null.is_empty() {
        let verdict = |at: usize| match model.layers[0].get(at).and_then(|factor| diagnostics.beats_null(factor.tc)) {
            Some(true) => "yes",
            Some(false) => "no",
            None => "",
        };
        columns = columns.text(
            "above_null",
            "Whether it explains half as much again as any factor of shuffled genes",
            (0..count).map(verdict),
        );
    }
    columns
}

fn summary(model: &Model, group: &Group, diagnostics: &Diagnostics) -> String {
    let first = &model.layers[0];
    let above = first.iter().filter(|factor| diagnostics.beats_null(factor.tc) == Some(true)).count();
    format!(
        "{} factors explain {} nats of the dependence among {} genes in {}{}.",
        first.len(),
        rounded(first.iter().map(|factor| factor.tc).sum()),
        model.genes.len(),
        group.counted(),
        if diagnostics.null.is_empty() {
            String::new()
        } else {
            format!("; {above} clearly exceed every factor of shuffled genes")
        },
    )
}

fn cautions(model: &Model, diagnostics: &Diagnostics, unfit: usize, extra: Option<&GeneList>) -> Vec<String> {
    let idle = model.layers[0].iter().filter(|factor| factor.tc < IDLE_TC).count();
    let absent =
        extra.map_or(0, |list| list.genes.len() - model.genes.iter().filter(|gene| list.contains(&gene.name)).count());
    let samples = model.samples;
    let possible = [
        (samples < AMPLE_SAMPLES, format!("With {samples} samples, weaker factors may not recur in another cohort.")),
        (diagnostics.histories.len() == 1, "A single start often ends in a poor optimum.".into()),
        (idle > 0, format!("{idle} factors explain next to nothing.")),
        (
            unfit > 0,
            format!(
                "{unfit} genes could not be chosen: constant, over 20% missing, or at their lowest value in over 30% of samples."
            ),
        ),
        (absent > 0, format!("{absent} of the further genes are not in the study, or could not be chosen.")),
    ];
    possible.into_iter().filter_map(|(applies, caution)| applies.then_some(caution)).collect()
}

fn rank_genes(findings: &mut Findings, model: &Model, study: &Study) {
    let (mut totals, mut best) = (vec![0.0; model.genes.len()], vec![(0.0, ""); model.genes.len()]);
    let nodes = model.nodes();
    for (factor, node) in model.layers[0].iter().zip(&nodes) {
        for link in &factor.links {
            totals[link.input] += f64::from(link.weight());
            let (heaviest, _) = best[link.input];
            if link.weight() > heaviest {
                best[link.input] = (link.weight(), &node.name);
            }
        }
    }
    let columns = Table::new("genes", "Genes by total weight")
        .numbers("score", "The sum of its weights over the first layer's factors", totals)
        .text("factor", "The factor that gives it the most weight", best.iter().map(|&(_, factor)| factor));
    findings.rank_genes(INFO.name, ScoreKind::Strength, study, &study.genes_among(&model.gene_names()), columns);
}
