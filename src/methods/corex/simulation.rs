//! Planted modules, recovered. The paper has no simulation: this one is ours, and tests its claims where truth is known.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{
    agreement::{adjusted_rand, best_agreement, partition},
    fit::{Diagnostics, Fitting, ITERATIONS, VARIANCE_FLOOR},
    model::{Gene, Model},
    rivals::groups::{self, MAX_GENES, RIVALS, StandardRows, find_groups},
    views::trust,
};
use crate::{
    Result,
    contract::{AnalysisInfo, Catalogue, Context, Exhibit, HeatMap, Purpose, Ramp, Scope, ViewInfo, field},
    fail,
    job::wire,
    numeric::{random::Random, rank::median, vector::standardise_rows},
    settings,
    study::{Findings, Table, rounded},
};

const INFO: AnalysisInfo = AnalysisInfo {
    id: "simulate-corex",
    name: "CorEx simulation",
    question: "Does CorEx recover modules that were planted on purpose?",
    needs: "nothing",
    citation: super::CITATION,
    purpose: Purpose::Simulate,
    revision: 2,
};
const VIEW: ViewInfo = ViewInfo {
    id: "corex-recovery",
    tab: "Recovery",
    title: "Planted and found",
    applies: |scope| scope.analysis == INFO.id,
};

const MODULES_IN_FAMILY: usize = 3;
/// How often a module takes its family's state rather than one of its own.
const LOYALTY: f64 = 0.6;

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run);
    catalogue.add_view(VIEW, show);
}

settings! {
    struct Settings {
        /// Each family has three related modules. 67 families of 25-gene modules in 420 samples are the paper's size.
        families: usize = field::count("Families", 2..=100).default(4),
        /// Genes in each module. An eighth as many again follow no module.
        module_size: usize = field::count("Genes in a module", 4..=100).default(20),
        /// How many samples are drawn.
        samples: usize = field::count("Samples", 30..=2000).default(300),
        /// Each gene's correlation with its module lies within 0.15 of this.
        strength: f64 = field::number("Strength", 0.15..=0.85).default(0.75),
    }
}

struct Planted {
    values: Array2<f32>,
    /// For each module, each sample's state.
    states: Vec<Vec<usize>>,
    /// The module of each of the first genes. The others are noise.
    modules: Vec<usize>,
}

impl Settings {
    /// Those of the modules, and an eighth as many of noise.
    fn gene_count(&self) -> usize {
        self.families * MODULES_IN_FAMILY * self.module_size * 9 / 8
    }

    fn plant(&self, random: &mut Random) -> Planted {
        let mut states = Vec::<Vec<usize>>::new();
        for _ in 0..self.families {
            let family: Vec<usize> = (0..self.samples).map(|_| random.below(3)).collect();
            for _ in 0..MODULES_IN_FAMILY {
                states.push(
                    family
                        .iter()
                        .map(|&state| if random.uniform() < LOYALTY { state } else { random.below(3) })
                        .collect(),
                );
            }
        }
        let modules: Vec<usize> = (0..states.len() * self.module_size).map(|gene| gene / self.module_size).collect();
        let mut values = Array2::from_shape_simple_fn((self.gene_count(), self.samples), || random.normal() as f32);
        for (mut gene, &module) in values.rows_mut().into_iter().zip(&modules) {
            let strength = (self.strength + random.between(-0.15, 0.15)).min(0.99) as f32;
            let slope = strength * 1.5f32.sqrt() * if random.uniform() < 0.5 { -1.0 } else { 1.0 };
            for (value, &state) in gene.iter_mut().zip(&states[module]) {
                *value = slope * (state as f32 - 1.0) + (1.0 - strength * strength).sqrt() * *value;
            }
        }
        standardise_rows(&mut values);
        Planted { values, states, modules }
    }
}

#[derive(Serialize, Deserialize)]
struct Detail {
    /// Factors by planted modules, then noise: the share of those genes that the factor holds best.
    #[serde(with = "wire::matrix")]
    shares: Array2<f32>,
    tcs: Vec<f64>,
    diagnostics: Diagnostics,
}

async fn run(settings: Settings, Context { seed, job, .. }: Context) -> Result<Findings> {
    let genes = settings.gene_count();
    if genes > MAX_GENES {
        fail!(
            "That makes {genes} genes, and the rivals' clustering takes {MAX_GENES}. Plant fewer or smaller modules."
        );
    }
    let Planted { values, states, modules } = settings.plant(&mut Random::new(seed, "planted modules", 0));
    let count = states.len();
    // Users do not know the number of modules, so CorEx and its rivals are given a third too many groups.
    let factor_count = count + count / 3;
    let fitting = Fitting {
        layers: vec![factor_count, settings.families],
        states: 3,
        starts: None,
        iterations: ITERATIONS,
        variance_floor: VARIANCE_FLOOR,
        shrinks: true,
        has_null: true,
        strata: vec![(0..values.ncols()).collect()],
        seed,
    };
    job.needs_memory(fitting.memory(values.dim()).max(groups::memory(values.dim(), factor_count)));
    let (layers, diagnostics) = fitting.fit(&job.portion(0.95), &values, |_, _| ()).await;
    let unscaled = Gene { name: String::new(), mean: 0.0, sd: 1.0 };
    let model = Model {
        samples: settings.samples,
        is_pooled: false,
        ranked_genes: Vec::new(),
        genes: vec![unscaled; genes],
        layers,
    };
    let members =
        model.layers[0].iter().map(|factor| factor.members().map(|link| (link.input, link.weight())).collect());
    let assigned = partition(genes, members);
    let labels: Vec<Vec<usize>> = (model.read(values.clone()).iter().take(factor_count))
        .map(|reading| reading.states.iter().map(|&state| state.into()).collect())
        .collect();
    let rivals =
        find_groups(&job.portion(0.05), StandardRows::new(values), factor_count, settings.module_size as f64, seed)
            .await;

    let mut shares = Array2::zeros((factor_count, count + 1));
    for (gene, &factor) in assigned.iter().enumerate().filter(|(_, factor)| **factor > 0) {
        let (module, size) =
            modules.get(gene).map_or((count, genes - modules.len()), |&factor| (factor, settings.module_size));
        shares[[factor - 1, module]] += 1.0 / size as f32;
    }
    let recovery = |assigned: &[usize]| adjusted_rand(&modules, &assigned[..modules.len()]);
    let nodes = model.nodes();
    let family_found =
        |&factor: &usize| factor.checked_sub(1).and_then(|at| nodes[at].parent).map_or(0, |(parent, _)| parent);
    let families: Vec<usize> = modules.iter().map(|module| module / MODULES_IN_FAMILY).collect();
    let tcs: Vec<f64> = model.layers[0].iter().map(|factor| factor.tc).collect();
    let above = tcs.iter().filter(|&&tc| diagnostics.beats_null(tc) == Some(true)).count();

    let mut rows = vec![
        (
            "Factors group the genes that vary together",
            "CorEx: genes against planted modules".into(),
            recovery(&assigned),
        ),
        (
            "A factor's states sort the samples",
            "Samples against planted states, median over modules".into(),
            median(&states.iter().map(|found| best_agreement(found, &labels)).collect::<Vec<_>>()),
        ),
        (
            "The second layer joins related groups",
            "Genes against planted families".into(),
            adjusted_rand(&families, &assigned[..modules.len()].iter().map(family_found).collect::<Vec<_>>()),
        ),
        ("Strong factors recur between runs", "Median recurrence".into(), median(&diagnostics.recurrence[..count])),
        (
            "Most factors exceed the shuffled null",
            "Share of factors above it".into(),
            above as f64 / factor_count as f64,
        ),
    ];
    for (rival, groups) in RIVALS.into_iter().zip(rivals) {
        let measure = format!("{}: genes against planted modules", rival.name());
        rows.push((
            "The rivals find fewer meaningful groups",
            measure,
            recovery(&partition(genes, groups.members.into_iter())),
        ));
    }
    let (_, _, agreement) = rows[0];
    let summary = format!(
        "CorEx sorts the genes of {count} planted modules with an adjusted Rand index of {}, where 1 is perfect.",
        rounded(agreement)
    );
    let methods = format!(
        "{} families of three modules were planted in {} samples. Each module has three equally likely states, copied from \
         its family with probability {LOYALTY}, and {} genes that rise or fall with the state (correlation {} ± 0.15, \
         Gaussian noise); {} more genes are noise. CorEx, with default settings, and its rivals sought {factor_count} groups. \
         Each gene was assigned to the group that gives it the most weight.",
        settings.families,
        settings.samples,
        settings.module_size,
        settings.strength,
        genes - modules.len(),
    );
    let mut findings = Findings::new(summary, methods);
    findings.cautions.push(
        "The paper has no simulation. This one is our own, and its data have the form that CorEx assumes.".into(),
    );
    let table = Table::new("claims", "The paper's claims on planted data")
        .text(
            "measure",
            "What was measured here; an adjusted Rand index unless it is a share",
            rows.iter().map(|(_, measure, _)| measure),
        )
        .numbers("value", "1 is perfect, and 0 is chance", rows.iter().map(|&(_, _, value)| value))
        .text("claim", "What the paper says of its tumours", rows.iter().map(|&(claim, ..)| claim));
    findings.tables.push(table);
    findings.set_detail(&Detail { shares, tcs, diagnostics });
    Ok(findings)
}

fn show(_: (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let Detail { shares, tcs, diagnostics } = &*scope.findings.detail()?;
    let name =
        |module: usize| format!("Family {}, module {}", module / MODULES_IN_FAMILY + 1, module % MODULES_IN_FAMILY + 1);
    let map = HeatMap {
        rows: (0..shares.ncols() - 1).map(name).chain(["Noise".into()]).collect(),
        columns: (1..=shares.nrows()).map(|number| format!("F{number}")).collect(),
        columns_label: "Factors, by falling total correlation".into(),
        values: shares.t().as_standard_layout().into_owned(),
        values_label: "Share of the planted genes".into(),
        ramp: Ramp::Rising(0.0, 1.0),
        strips: Vec::new(),
    };
    let caption =
        "Where each planted module's genes have their largest weight. One dark cell in a row is a module found whole.";
    let note = "The paper judged the rivals by enrichment in real tumours. Their form matters here: k-means parts the rising \
                from the falling genes of a module, and hierarchical clustering spends groups on single noise genes.";
    let mut exhibits = vec![Exhibit::figure("recovery", VIEW.title, caption, map), Exhibit::Note(note.into())];
    exhibits.extend(trust::null(tcs, diagnostics));
    Ok(exhibits)
}
