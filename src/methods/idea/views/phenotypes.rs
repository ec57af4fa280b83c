//! Genes by phenotypes, and a clustering of the samples that shows which phenotypes are homogeneous.

use ndarray::Array2;

use super::{is_idea, level, phenotype_count};
use crate::{
    Result,
    contract::{Axis, Chart, Colour, Exhibit, HeatMap, Layer, Mark, Ramp, Scope, ViewInfo},
    fail,
    methods::idea::{
        outcome::Outcome,
        score::{GeneScores, Level},
        settings::phenotype_column,
        tables::phenotype_table,
    },
    numeric::{
        product::gram,
        random::Random,
        rank::descending,
        vector::{Moments, row, standardise_rows},
    },
    settings,
    stats::cluster::Dendrogram,
    study::{Attribute, Table},
};

pub const SCORES: ViewInfo = ViewInfo {
    id: "idea-phenotypes",
    tab: "Phenotypes",
    title: "Genes by phenotypes",
    applies: |scope| is_idea(scope) && phenotype_count(scope) > 1,
};

pub const CLUSTERS: ViewInfo = ViewInfo {
    id: "sample-clusters",
    tab: "Phenotypes",
    title: "Clustering of samples",
    applies: |scope| {
        let has_groups = || scope.study.clinical.attributes.iter().any(Attribute::is_category);
        is_idea(scope) || (scope.analysis.is_empty() && has_groups())
    },
};

const GENES_SHOWN: usize = 40;
const CLUSTERED_GENES: usize = 500;
const CLUSTERED_SAMPLES: usize = 500;

settings! {
    pub struct ScoreSettings {
        /// How sure a call must be. Both levels were worked out in the run.
        level: Level = level(),
    }
}

pub fn show_scores(ScoreSettings { level }: ScoreSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (study, outcome) = (&scope.study, scope.findings.detail::<Outcome>()?);
    let scores = outcome.all_scores(level);
    let mean = GeneScores::mean(&scores);
    let genes: Vec<usize> = mean.ranked().into_iter().take(GENES_SHOWN).collect();
    let table = Exhibit::Table(Table { name: "phenotypes-shown".into(), ..phenotype_table(&outcome, level, study) });
    if genes.is_empty() {
        return Ok(vec![Exhibit::Caution(format!("No edge is called at the {} level.", level.name())), table]);
    }
    let score =
        |(row, column): (usize, usize)| scores.get(column).copied().unwrap_or(&mean).of(genes[row]).total() as f32;
    let values = Array2::from_shape_fn((genes.len(), scores.len() + 1), score);
    // One very high score would wash out all others.
    let highest = scores.iter().copied().map(GeneScores::top).fold(0.0, f64::max).min(50.0);
    let map = HeatMap {
        rows: study.gene_names(&genes),
        columns: outcome.phenotypes.iter().map(|one| one.group.name.clone()).chain(["Mean".into()]).collect(),
        columns_label: format!("Edges called at the {} level", level.name()),
        values,
        values_label: "Score".into(),
        ramp: Ramp::Rising(0.0, highest.ceil()),
        strips: Vec::new(),
    };
    let caption =
        "The genes with the highest mean score, zeros included. Scores past the end of the scale share its colour.";
    Ok(vec![Exhibit::figure("genes-by-phenotypes", SCORES.title, caption, map), table])
}

settings! {
    pub struct ClusterSettings {
        /// The clinical column that names the phenotypes.
        group: Attribute = phenotype_column(),
    }
}

pub fn show_clusters(ClusterSettings { group }: ClusterSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let study = &scope.study;
    if !group.is_category() || study.samples.len() < 3 || study.genes.len() < 3 {
        fail!("Clustering needs three samples, three genes and a column with a few groups. Choose another column.");
    }
    let samples = Random::new(scope.seed, "clustered samples", 0).subset(study.samples.len(), CLUSTERED_SAMPLES);
    let genes = study.most_variable(&Vec::from_iter(0..study.genes.len()), &samples, CLUSTERED_GENES);
    let mut profiles = study.standardised(&genes, &samples).t().as_standard_layout().into_owned();
    standardise_rows(&mut profiles);
    let correlations = gram(profiles.view(), 1.0 / genes.len() as f32);
    let tree = Dendrogram::of_distances(correlations.mapv(|r| 1.0 - r));

    let levels = group.levels();
    let level_of =
        |&sample: &usize| levels.iter().position(|&(level, _)| group.values[sample].as_deref() == Some(level));
    let labels: Vec<Option<usize>> = samples.iter().map(level_of).collect();
    let label = format!("{} of {} samples, in clustered order", samples.len(), study.samples.len());
    let chart = draw_tree(&tree, &labels, &levels, label);
    let caption = format!(
        "Average-linkage clustering on the {} most variable genes. A homogeneous phenotype forms one branch; IDEA may \
         miss the lesion of one that is scattered.",
        genes.len()
    );
    Ok(vec![
        Exhibit::figure("sample-clusters", CLUSTERS.title, caption, chart).of_patients(),
        Exhibit::Table(homogeneity(&levels, &labels, &correlations)),
    ])
}

/// A branch takes a phenotype's colour while it holds no other.
fn draw_tree(tree: &Dendrogram, labels: &[Option<usize>], levels: &[(&str, usize)], label: String) -> Chart {
    let mut tips = vec![((0.0, 0.0), None); labels.len()];
    tree.leaf_order().into_iter().zip(1..).for_each(|(sample, x)| tips[sample] = ((f64::from(x), 0.0), labels[sample]));
    let coloured =
        |(at, (level, _)): (usize, &(&str, usize))| Layer::new(Mark::Segments, Colour::series(at), []).named(*level);
    let mut layers: Vec<Layer> = levels.iter().enumerate().map(coloured).collect();
    layers.push(Layer::new(Mark::Segments, Colour::MUTED, []));
    for merge in &tree.merges {
        let (height, [(first, first_level), (second, other)]) =
            (f64::from(merge.height), [tips[merge.first], tips[merge.second]]);
        let shared = first_level.filter(|_| first_level == other);
        let ((first_x, _), (second_x, _)) = (first, second);
        let (left, right) = ((first_x, height), (second_x, height));
        for (segment, level) in [([first, left], first_level), ([second, right], other), ([left, right], shared)] {
            layers[level.unwrap_or(levels.len())].points.extend(segment);
        }
        tips[merge.first.min(merge.second)] = (((first_x + second_x) / 2.0, height), shared);
    }
    Chart { layers, ..Chart::new(Axis::new(label).range(0.0, labels.len() as f64 + 1.0), Axis::new("1 - correlation")) }
}

fn homogeneity(levels: &[(&str, usize)], labels: &[Option<usize>], correlations: &Array2<f32>) -> Table {
    let members = |level: usize| (0..labels.len()).filter(move |&at| labels[at] == Some(level));
    let within = |level: usize| {
        let pairs =
            members(level).flat_map(|a| members(level).filter(move |&b| b < a).map(move |b| correlations[[a, b]]));
        Moments::of(&pairs.collect::<Vec<_>>()).mean
    };
    let nearest_is_own = |level: usize| {
        let nearest =
            |phenotype: usize| descending(row(correlations, phenotype)).into_iter().find(|&other| other != phenotype);
        members(level).filter_map(nearest).filter(|&at| labels[at] == Some(level)).count() as f64
            / members(level).count() as f64
    };
    Table::new("homogeneity", "How alike each phenotype's samples are")
        .text("phenotype", "A value of the column", levels.iter().map(|&(level, _)| level))
        .counts("samples", "Its size", levels.iter().map(|&(_, count)| count))
        .numbers("correlation", "The mean between two of its samples", (0..levels.len()).map(within))
        .numbers(
            "nearest_is_own",
            "The share whose most similar sample has the same phenotype",
            (0..levels.len()).map(nearest_is_own),
        )
}
