//! From settings to findings.

use serde::{Deserialize, Serialize};

use super::interaction;
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Field, Form, Groups, Offer, Purpose, field, nested},
    fail,
    job::wire::packed,
    settings,
    stats::{
        moderated::{Test, Tests},
        tails::{LEVEL, LnP, q_values},
    },
    study::{Attribute, Design, Findings, Group, Ranking, ScoreKind, Study, Table, fold, rounded},
    validate::explore::add_signed_ranking,
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "differential",
    name: "Differential expression",
    question: "Which genes differ between groups?",
    needs: "two groups",
    citation: "Smyth, Stat Appl Genet Mol Biol 3:3, 2004; Law et al., Genome Biol 15:R29, 2014",
    purpose: Purpose::Describe,
    revision: 1,
};

/// The figure of the variances' trend shows about this many genes.
const SPREAD_POINTS: usize = 2000;

settings! {
    pub struct Settings {
        groups: Groups = nested(),
        /// Further groups, separated by commas. Each is compared with the controls, and an F test asks whether any group differs.
        more_groups: Vec<Group> = more_groups(),
        /// Also tests whether the difference itself varies with this column, such as the cohort, sex or age.
        interaction: Option<Attribute> = interaction::column().shown_if(|form| form.value("more-groups").is_empty()),
    }
}

fn more_groups() -> Field<Vec<Group>> {
    fn offers(form: &Form) -> Vec<Offer> {
        let Ok(column) = form.scope.study.clinical.attribute(form.value("group")) else { return Vec::new() };
        let taken = ["case", "control"].map(|key| fold(form.value(key)));
        let others = column.levels().into_iter().filter(|(level, _)| !taken.contains(&fold(level)));
        others.map(|(level, count)| Offer::new(level, format!("{level} ({count})"))).collect()
    }
    let groups = |mut chosen: Vec<usize>, form: &Form| {
        chosen.sort_unstable();
        chosen.dedup();
        let offers = offers(form);
        let group = |&index: &usize| {
            let (column, name) = (form.scope.study.clinical.attribute(form.value("group"))?, &offers[index].value);
            Ok(Group { name: name.clone(), samples: column.samples_with(name) })
        };
        chosen.iter().map(group).collect()
    };
    field::several_of("More groups", offers)
        .and_then(groups)
        .shown_if(|form| !offers(form).is_empty() || form.given("more-groups").is_some_and(|text| !text.is_empty()))
}

#[derive(Serialize, Deserialize)]
pub struct Detail {
    /// The column that names the groups.
    pub column: String,
    pub has_counts: bool,
    /// Some genes by rising mean: that, the residual standard deviation, and the trend's.
    #[serde(with = "packed")]
    pub spreads: Vec<[f64; 3]>,
}

pub async fn run(settings: Settings, Context { study, is_ranking_only, .. }: Context) -> Result<Findings> {
    let Settings { mut groups, more_groups, interaction } = settings;
    let column = groups.group.name.clone();
    if let Some(modifier) = &interaction {
        interaction::allow_for(modifier, &mut groups.sampling);
    }
    let design = groups.design_with(&study, more_groups)?;
    let genes = design.genes_to_compare(&study);
    if genes.is_empty() {
        fail!("No gene is expressed, and varies, in these samples. Check the matrix, or choose other groups.");
    }
    let tests = design.test_genes(&study, &genes, &design.model_of_groups(&study));
    let rows = &tests.rows;
    if rows.iter().all(|test| test.t.is_nan()) {
        fail!(
            "The model leaves nothing to measure chance by. {} Add samples, or adjust for less.",
            design.describe(&study)
        );
    }

    let p: Vec<LnP> = rows.iter().map(|test| test.p).collect();
    let q = q_values(&p);
    let mut findings = Findings::new(summary(&design, rows, &q), methods(&design, &study, &tests));
    let (case, control) = (&design.case().name, &design.control().name);
    let mut table = Table::new("genes", "Genes by evidence")
        .numbers("score", "Strength of the evidence: minus log10 of p", p.iter().map(|p| p.minus_log10()))
        .numbers("log_fc", &format!("{case} minus {control}, in log2"), rows.iter().map(|test| test.fit.estimate()))
        .numbers("t", "Moderated t statistic", rows.iter().map(|test| test.t))
        .probabilities("p", "Two-sided", p)
        .probabilities("q", "False discovery rate at which the gene is called", q.iter().copied())
        .numbers("mean", "Mean log2 expression in all who were compared", rows.iter().map(|test| test.fit.mean));

    let mut joint = None;
    if design.groups.len() > 2 {
        for (index, group) in design.groups[2..].iter().enumerate() {
            let help = format!("{} minus {control}, in log2", group.name);
            let estimates = rows.iter().map(|test| test.fit.estimates[index]);
            table = table.numbers(&format!("log_fc_{}", group.name), &help, estimates);
        }
        let claim = format!("differ among the {} groups", design.groups.len());
        joint = Some(Joint { name: "Any group", prefix: "any", claim, tests: rows.clone() });
    } else if let Some(modifier) = interaction.filter(|_| !is_ranking_only) {
        let tests;
        (table, tests) = interaction::test(table, &modifier, &design, &study, &genes)?;
        let claim = format!("have a difference that varies with {}", modifier.name);
        joint = Some(Joint { name: "Interaction", prefix: "interaction", claim, tests });
    }
    let mut joint_ranking = None;
    if let Some(joint) = joint {
        let ranking;
        (table, ranking) = joint.report(table, &mut findings, study.gene_names(&genes));
        joint_ranking = Some(ranking);
    }

    findings.rank_genes(INFO.name, ScoreKind::Significance, &study, &genes, table);
    add_signed_ranking(&mut findings, "Signed differential expression", study.gene_names(&genes), rows, &q);
    findings.rankings.extend(joint_ranking);
    findings.set_detail(&Detail { column, has_counts: design.has_counts(&study), spreads: spreads(rows) });
    findings.design = Some(design);
    Ok(findings)
}

/// An F test of several columns at once.
struct Joint {
    name: &'static str,
    /// Starts the names of its columns.
    prefix: &'static str,
    /// Reads well after "12 genes".
    claim: String,
    tests: Vec<Test>,
}

impl Joint {
    fn report(self, table: Table, findings: &mut Findings, genes: Vec<String>) -> (Table, Ranking) {
        let Self { name, prefix, claim, tests } = self;
        let p: Vec<LnP> = tests.iter().map(|test| test.joint_p).collect();
        let q = q_values(&p);
        findings.summary += &format!(" {} genes {claim}.", q.iter().filter(|q| q.is_below(LEVEL)).count());
        findings.methods += &format!(" A moderated F test asked which genes {claim}.");
        let scored = genes.into_iter().zip(p.iter().map(|p| p.minus_log10()));
        let ranking = Ranking::new(name, ScoreKind::Significance, scored);
        let help = format!("Moderated F statistic: large for genes that {claim}");
        let table = table
            .numbers(&format!("{prefix}_f"), &help, tests.iter().map(|test| test.f))
            .probabilities(&format!("{prefix}_p"), "Its p-value", p)
            .probabilities(&format!("{prefix}_q"), "Its false discovery rate", q);
        (table, ranking)
    }
}

fn summary(design: &Design, tests: &[Test], q: &[LnP]) -> String {
    let called: Vec<f64> =
        tests.iter().zip(q).filter(|(_, q)| q.is_below(LEVEL)).map(|(test, _)| test.fit.estimate()).collect();
    let higher = called.iter().filter(|&&change| change > 0.0).count();
    let twofold = called.iter().filter(|change| change.abs() >= 1.0).count();
    let tested = tests.iter().filter(|test| !test.t.is_nan()).count();
    let (case, control) = (&design.case().name, &design.control().name);
    if called.is_empty() {
        return format!("None of {tested} genes differs between {case} and {control} at q < {LEVEL}.");
    }
    format!(
        "{} of {tested} genes differ at q < {LEVEL}: {higher} are higher in {case} than in {control}, and {} lower. \
         {twofold} of them differ twofold or more.",
        called.len(),
        called.len() - higher
    )
}

fn methods(design: &Design, study: &Study, tests: &Tests) -> String {
    let mut terms = vec!["the group"];
    if design.is_paired {
        terms.push("the patient");
    }
    terms.extend(design.adjusted_for());
    let (weights, prior) = match design.has_counts(study) {
        true => ("log2 counts per million, with voom's precision weights", "their common value"),
        false => ("log2 expression", "their trend in mean expression"),
    };
    let degrees = if tests.prior_degrees.is_finite() { rounded(tests.prior_degrees) } else { "infinite".into() };
    let mut methods = format!(
        "A linear model with terms for {} was fitted to each gene's {weights}. Variances were moderated towards \
         {prior} by empirical Bayes ({degrees} prior degrees of freedom), and p-values were adjusted by the \
         Benjamini-Hochberg method.",
        terms.join(", ")
    );
    let untested = study.genes.len() - tests.rows.iter().filter(|test| !test.t.is_nan()).count();
    if untested > 0 {
        methods +=
            &format!(" {untested} genes were not tested: constant, mostly missing, or expressed in few samples.");
    }
    methods
}

fn spreads(tests: &[Test]) -> Vec<[f64; 3]> {
    let mut tested: Vec<&Test> = tests.iter().filter(|test| test.fit.is_testable()).collect();
    tested.sort_by(|a, b| a.fit.mean.total_cmp(&b.fit.mean));
    let shown = tested.iter().step_by(tested.len().div_ceil(SPREAD_POINTS).max(1));
    shown.map(|test| [test.fit.mean, test.sd, test.expected_sd]).collect()
}
