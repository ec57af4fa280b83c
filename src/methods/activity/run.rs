//! From settings to findings.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::learnt;
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Field, Form, MaybeGroups, Purpose, field, nested},
    fail,
    numeric::{
        rank::{ascending, descending},
        vector::{Moments, row, submatrix},
    },
    settings,
    stats::{
        moderated::{Test, Variances, test_rows},
        tails::{LEVEL, LnP, q_values},
    },
    study::{
        CellMarkers, Design, Findings, GeneSets, Kept, Modules, PathwayWeights, Pick, Ranking, Regulons, Resource,
        ScoreKind, Study, Table,
        activity::{Activities, LEAST_TARGETS, Scorer, cell_content},
        interactome::Interactome,
    },
    validate::explore::add_signed_ranking,
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "activity",
    name: "Activity",
    question: "Which regulators, pathways and cell types are active, and in whom?",
    needs: "one cohort",
    citation: "Badia-i-Mompel et al., Bioinform Adv 2:vbac016, 2022; Becht et al., Genome Biol 17:218, 2016",
    purpose: Purpose::Describe,
    revision: 1,
};

/// A kind of score.
#[derive(Clone, Copy, PartialEq)]
pub struct Family {
    /// The subject of its [`crate::study::Scores`].
    pub subject: &'static str,
    pub plural: &'static str,
    /// The name of its table of samples by scores.
    pub file: &'static str,
    /// What its values are.
    pub unit: &'static str,
}

const T_UNIT: &str = "Activity (t statistic)";
pub const CELLS: Family =
    Family { subject: "cell type", plural: "cell types", file: "cells", unit: "Mean log2 expression of the markers" };
pub const PATHWAYS: Family = Family { subject: "pathway", plural: "pathways", file: "pathways", unit: T_UNIT };
pub const REGULATORS: Family = Family { subject: "regulator", plural: "regulators", file: "regulators", unit: T_UNIT };
pub const SETS: Family = Family { subject: "gene set", plural: "gene sets", file: "gene-sets", unit: T_UNIT };
pub const FAMILIES: [Family; 4] = [CELLS, PATHWAYS, REGULATORS, SETS];

settings! {
    pub struct Settings {
        groups: MaybeGroups = nested(),
        /// Scores the regulons that SPARROW learnt, or any result's modules, in place of the signed regulons.
        learnt_modules: Option<Pick<Modules>> = on_request("Regulons from modules"),
        /// Scores the targets of a mixed network, such as ARACNE's from Assemble, in place of the signed regulons.
        learnt_network: Option<Pick<Interactome>> = on_request("Regulons from a network")
            .shown_if(|form| form.value("learnt-modules").is_empty())
            .advanced(),
        /// A table with the columns regulator, target and sign.
        regulons: Pick<Regulons> = field::regulons().shown_if(has_no_learnt_regulons).advanced(),
        /// A table with the columns pathway, gene and weight.
        pathway_weights: Pick<PathwayWeights> = field::pathway_weights().advanced(),
        /// A table with the columns population and gene, and perhaps compartment.
        cell_markers: Pick<CellMarkers> = field::cell_markers().advanced(),
        /// A bundled collection, or your own GMT file.
        gene_sets: Option<Pick<GeneSets>> = field::resource("Gene sets", "hallmark").optional(),
        /// A regulator, pathway or set with fewer measured genes gets no score.
        min_targets: usize = field::count("Fewest measured targets", 1..=1000).default(LEAST_TARGETS).advanced(),
    }
}

fn on_request<T: Resource>(label: &'static str) -> Field<Option<Pick<T>>> {
    field::resource(label, "").optional().default("")
}

fn has_no_learnt_regulons(form: &Form) -> bool {
    form.value("learnt-modules").is_empty() && form.value("learnt-network").is_empty()
}

#[derive(Serialize, Deserialize)]
pub struct Detail {
    /// The column that names the groups, or nothing.
    pub column: String,
}

pub async fn run(settings: Settings, Context { study, .. }: Context) -> Result<Findings> {
    let column = match &settings.groups {
        MaybeGroups::Groups(groups) => groups.group.name.clone(),
        MaybeGroups::Cohort(_) => String::new(),
    };
    let mut design = settings.groups.design(&study)?;
    let (title, footprints) = match (&settings.learnt_modules, &settings.learnt_network) {
        (Some(modules), _) => (modules.title(), learnt::of_modules(&*modules.load()?)),
        (_, Some(network)) => (network.title(), learnt::of_network(&*network.load()?, &study, &design)),
        (None, None) => (settings.regulons.title(), settings.regulons.load()?.footprints.clone()),
    };

    let scorer = Scorer::new(&study);
    let cells = cell_content(&study, &*settings.cell_markers.load()?);
    let mut weights = vec![(PATHWAYS, settings.pathway_weights.load()?.footprints.clone()), (REGULATORS, footprints)];
    let mut sources = vec![title, settings.pathway_weights.title()];
    if let Some(sets) = &settings.gene_sets {
        weights.push((SETS, learnt::of_gene_sets(&*sets.load()?)));
        sources.push(sets.title());
    }
    let score_all = |scorer: &Scorer| -> Vec<(Family, Activities)> {
        let scored =
            weights.iter().map(|(family, footprints)| (*family, scorer.activities(footprints, settings.min_targets)));
        [(CELLS, cells.clone())].into_iter().chain(scored).collect()
    };
    let mut families = score_all(&scorer);
    let unscored: Vec<&str> =
        families.extract_if(.., |(_, scored)| scored.labels.is_empty()).map(|(family, _)| family.plural).collect();
    if families.is_empty() {
        fail!(
            "Too few of the matrix's genes (such as {}) are known targets or markers. Give a matrix with human gene \
             ids, or regulons or gene sets that use its own.",
            study.genes[..study.genes.len().min(3)].join(", ")
        );
    }

    let counts: Vec<String> =
        families.iter().map(|(family, scored)| format!("{} {}", scored.labels.len(), family.plural)).collect();
    let summary = format!("Scored in each of {} samples: {}.", study.samples.len(), counts.join(", "));
    let methods = format!(
        "In each sample, the expression of {} genes was regressed on each set of weights ({}) that had {} or more \
         measured genes, and the slope's t statistic taken as its activity. A cell type's score is the mean log2 \
         expression of its markers ({}), and immune and stromal content are the means of their cell types.",
        scorer.gene_count(),
        sources.join("; "),
        settings.min_targets,
        settings.cell_markers.title()
    );
    let mut findings = Findings::new(summary, methods);
    if !unscored.is_empty() {
        findings
            .cautions
            .push(format!("No scores for {}: too few of their genes were measured.", unscored.join(" or ")));
    }
    if settings.learnt_modules.is_some() || settings.learnt_network.is_some() {
        findings.cautions.push(
            "These regulons were drawn from expression. A regulator's score then follows whatever its targets share, and \
             is no separate evidence that it drives them."
                .into(),
        );
    }
    if design.groups.len() > 1 {
        let mut tested = score_all(&scorer.of_centred(&centred(&study, &design)));
        tested.retain(|(_, scored)| !scored.labels.is_empty());
        compare(&mut findings, &tested, &design, &study)?;
    } else {
        describe(&mut findings, &families, &design);
        if design.samples().len() < study.samples.len() {
            design.used_for = Some("The spreads and heat maps are those of".into());
        }
    }
    for (family, scored) in families {
        findings.tables.push(by_sample(family, &scored));
        findings.scores.push(scored.into_scores(family.subject, family.plural));
    }
    findings.set_detail(&Detail { column });
    findings.design = Some(design);
    Ok(findings)
}

/// Each gene less its mean in those who are compared.
///
/// Groups are tested on scores of these values, and not on the plain scores of the tables. One dominant gene that
/// differs between the groups moves a sample's mean, and with it every score. Centred values can be set against the
/// sample's median instead, which one gene does not move.
fn centred(study: &Study, design: &Design) -> Array2<f32> {
    let (mut values, samples) = (Array2::clone(&study.values), design.samples());
    for (gene, mut expression) in values.rows_mut().into_iter().enumerate() {
        let mean = Moments::of(&study.expression(gene, &samples)).mean as f32;
        if !mean.is_nan() {
            expression -= mean;
        }
    }
    values
}

fn by_sample(family: Family, scored: &Activities) -> Table {
    let table = Table::new(family.file, format!("Scores of {} in each sample", family.plural));
    let mut table = table.samples("sample", "", 0..scored.values.ncols());
    for (index, label) in scored.labels.iter().enumerate() {
        table = table.numbers(label, family.unit, row(&scored.values, index).iter().copied());
    }
    table
}

/// The start of the table that lists every score.
fn listing(family: Family, scored: &Activities) -> Table {
    Table::new("scores", "Every score")
        .text("name", "What is scored", &scored.labels)
        .text("kind", "", scored.labels.iter().map(|_| family.subject))
        .selects("score")
}

const SIZE_HELP: &str = "How many measured genes the score rests on";

/// Lists the scores of each kind by how much they vary.
fn describe(findings: &mut Findings, families: &[(Family, Activities)], design: &Design) {
    let samples = design.samples();
    let list = |(family, scored): &(Family, Activities)| {
        let all = Vec::from_iter(0..scored.labels.len());
        let mut values = submatrix(&scored.values, &all, &samples);
        design.adjust(&mut values, Kept::Nothing);
        let sds: Vec<f64> = all.iter().map(|&index| Moments::of(row(&values, index)).sample_sd()).collect();
        listing(*family, scored)
            .numbers("sd", "Its standard deviation among those analysed, after any adjustment", sds.iter().copied())
            .counts("genes", SIZE_HELP, scored.sizes.iter().copied())
            .select(&descending(&sds.iter().map(|&sd| if sd.is_nan() { 0.0 } else { sd }).collect::<Vec<_>>()))
    };
    findings.tables.extend(families.iter().map(list).reduce(Table::followed_by));
    let adjusted_for = design.adjusted_for().join(", ");
    if !adjusted_for.is_empty() {
        findings.methods +=
            &format!(" The scores' spreads and heat maps, but not their tables, allow for {adjusted_for}.");
    }
}

/// Tests each kind of score for a difference between the groups.
fn compare(findings: &mut Findings, families: &[(Family, Activities)], design: &Design, study: &Study) -> Result<()> {
    let model = design.model_of_groups(study);
    let help = format!("{} minus {}", design.case().name, design.control().name);
    let test = |(_, scored): &(Family, Activities)| {
        test_rows(&scored.values, &Vec::from_iter(0..scored.labels.len()), &model, Variances::Alike).rows
    };
    let tests: Vec<Vec<Test>> = families.iter().map(test).collect();
    if !tests.iter().flatten().any(|test| test.fit.is_testable()) {
        fail!(
            "The model leaves nothing to measure chance by. {} Add samples, or adjust for less.",
            design.describe(study)
        );
    }
    // Adjusting each kind alone would give chance four tries.
    let mut all_q = q_values(&tests.iter().flatten().map(|test| test.p).collect::<Vec<_>>()).into_iter();
    let (mut lists, mut called, mut of_regulators) = (Vec::new(), Vec::new(), None);
    for ((family, scored), tests) in families.iter().zip(&tests) {
        let p: Vec<LnP> = tests.iter().map(|test| test.p).collect();
        let q: Vec<LnP> = all_q.by_ref().take(tests.len()).collect();
        called.push(format!("{} {}", q.iter().filter(|q| q.is_below(LEVEL)).count(), family.plural));
        let order = ascending(&p.iter().map(|p| p.sort_key()).collect::<Vec<_>>());
        let columns = Table::new("", "")
            .numbers("difference", &help, tests.iter().map(|test| test.fit.estimate()))
            .probabilities("p", "Two-sided", p)
            .probabilities("q", "False discovery rate among the scores of all kinds", q.iter().copied())
            .numbers("t", "Moderated t statistic", tests.iter().map(|test| test.t))
            .counts("genes", SIZE_HELP, scored.sizes.iter().copied());
        if *family == REGULATORS {
            of_regulators = Some(rank_regulators(findings, &scored.labels, tests, &q, &order, &columns));
        }
        let mut list = listing(*family, scored);
        list.columns.extend(columns.columns);
        lists.push(list.select(&order));
    }
    findings.tables.extend(lists.into_iter().reduce(Table::followed_by));
    findings.tables.extend(of_regulators);
    let (case, control) = (&design.case().name, &design.control().name);
    findings.summary += &format!(" Between {case} and {control}, {} differ at q < {LEVEL}.", called.join(", "));
    findings.methods += " Groups were compared on the scores of gene-centred values, in a linear model with moderated \
        variances, and p-values were adjusted by the Benjamini-Hochberg method over all scores together.";
    Ok(())
}

/// Adds the rankings and returns `genes.tsv`. A regulator need not itself be in the matrix, so it is held by name.
fn rank_regulators(
    findings: &mut Findings,
    names: &[String],
    tests: &[Test],
    q: &[LnP],
    order: &[usize],
    columns: &Table,
) -> Table {
    let scored = order.iter().map(|&index| (names[index].clone(), tests[index].p.minus_log10()));
    let mut ranking = Ranking::new("Regulator activity", ScoreKind::Significance, scored);
    ranking.p = order[..ranking.genes.len()].iter().map(|&index| tests[index].p).collect();
    ranking.q = order[..ranking.genes.len()].iter().map(|&index| q[index]).collect();
    let padded = |values: &[f64]| [values, &vec![f64::NAN; order.len() - values.len()]].concat();
    let mut table = Table::new("genes", "Regulators by the difference in their activity")
        .gene_names("gene", "The regulator", order.iter().map(|&index| &names[index]))
        .numbers("rank", "1 is the most notable", padded(&ranking.ranks))
        .numbers("score", "Strength of the evidence: minus log10 of p", padded(&ranking.scores));
    table.columns.extend(columns.select(order).columns);
    findings.rankings.push(ranking);
    add_signed_ranking(findings, "Signed regulator activity", names.to_vec(), tests, q);
    table
}
