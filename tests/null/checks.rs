//! Every analysis, with what counts as a call of it, crossed with every flaw that applies to it.

use super::studies::{DOMINANT_GENE, Flaw, Material, Question, Variant, make};
use oncowire::{
    Result,
    analysis::{Panel, Session},
    cli::{self, Driver},
    contract::Values,
    study::Cells,
};

type Settings = &'static [(&'static str, &'static str)];

/// What counts as a call.
#[derive(Clone, Copy)]
pub enum Calls {
    /// Rows of a table whose column is below 0.05.
    Below(&'static str, &'static str),
    /// Rows of a table whose column is a number above 0, or "yes".
    Marked(&'static str, &'static str),
    /// One row of a table, if its p is below 0.05.
    Row(&'static str, &'static str),
    /// Every row of a table, if the result has it.
    Rows(&'static str),
    /// Edges of the network that it learnt.
    Learnt,
    /// Rows of a view's table with q below 0.05.
    InView(&'static str),
    /// Regulators of the top gene that are drawn as gained or lost.
    Rewired,
}

pub struct Check {
    /// The analyses to run in turn. The last one's calls are counted.
    pub steps: &'static [(&'static str, Settings)],
    pub question: Question,
    /// Each kind of call that it makes, under a name.
    pub calls: &'static [(&'static str, Calls)],
    /// Beside [`COMMON_FLAWS`].
    pub flaws: &'static [Flaw],
}

pub const COMMON_FLAWS: &[Flaw] = &[
    Flaw::None,
    Flaw::Normals,
    Flaw::Cohorts,
    Flaw::Combat,
    Flaw::Confounder,
    Flaw::QuarterTwice,
    Flaw::AllTwice,
    Flaw::LookAlikes,
    Flaw::HalfDepth,
    Flaw::DominantGene,
    Flaw::FractionalCounts,
    Flaw::LoggedCounts,
    Flaw::SparseGenes,
];

const ARMS: Settings = &[("group", "arm"), ("case", "A"), ("control", "B")];
const ANOVA: Settings = &[("group", "arm"), ("scores", "anova"), ("with-survival", "false")];
const ARM_COLUMN: Settings = &[("clinical-columns", "arm")];
const ARM_A: Settings = &[("group", "arm"), ("case", "A"), ("random-phenotypes", "0")];
const EGO: Settings = &[("group", "arm"), ("case", "A"), ("control", "B"), ("shuffles", "0")];
const ARACNE: Settings = &[("base", "bundled"), ("factors", "regulators")];
const PROGNOSIS: Settings = &[("folds", "5"), ("penalties", "20"), ("compare-known", "false")];
const COREX: (&str, Settings) = ("corex", &[("factors", "10"), ("starts", "3")]);
const TOP_FORTY: Settings = &[("top", "40"), ("permutations", "199")];
const SCREEN: (&str, Settings) = ("survival", &[]);
const GENE_Q: Calls = Calls::Below("genes", "q");

#[rustfmt::skip]
pub const CHECKS: &[Check] = {
    use {Calls::*, Flaw::*, Question::*};
    &[
        check(&[("rivals", ANOVA)], Levels(0.7), &[("ANOVA", Below("genes", "anova_q"))], &[UnequalArms]),
        check(&[("differential", ARMS)], Levels(0.7), &[("Differential", GENE_Q)], &[UnequalArms]),
        check(&[("activity", ARMS)], Levels(0.7), &[("Activity", Below("scores", "q"))], &[UnequalArms, WholeGenome]),
        check(&[("association", ARM_COLUMN)], Levels(3.0), &[("Association", Below("associations", "q"))], &[UnequalArms]),
        check(&[("discern", ARMS)], Wiring, &[("DISCERN", GENE_Q), ("DISCERN-network", Rewired)], &[UnequalArms]),
        check(&[("idea", ARM_A)], Wiring, &[("IDEA", Marked("genes", "score"))], &[UnequalArms]),
        check(&[("influence", EGO)], Levels(5.0), &[("EGO", Marked("genes", "consistent"))], &[FewControls]),
        check(&[("pinnaclez", ARMS)], Levels(1.0), &[("PinnacleZ", Rows("subnetworks"))], &[UnequalArms]),
        check(&[("sparrow", &[])], Network, &[("SPARROW", Rows("edges"))], &[SixtySamples]),
        check(&[("assemble", ARACNE)], Network, &[("ARACNE", Learnt)], &[]),
        check(&[COREX], Network, &[("CorEx", Marked("factors", "above_null"))], &[SixtySamples]),
        check(&[SCREEN], Outcome, &[("Cox", GENE_Q), ("Enrichment", InView("enrichment"))], &[WholeGenome]),
        check(&[SCREEN, ("gsea", &[])], Outcome, &[("GSEA", Below("gene-sets", "q"))], &[WholeGenome]),
        check(&[("prognosis", PROGNOSIS)], Outcome, &[("Prognosis", Below("tests", "genes_p"))], &[]),
        check(&[COREX, ("corex-survival", &[])], Outcome, &[("CorEx-survival", Below("splits", "fdr"))], &[]),
        check(&[COREX, ("survival-enrichment", TOP_FORTY)], Outcome, &[("Survival-enrichment", Row("survival-enrichment", "40"))], &[]),
        check(&[("drug-response", &[])], Outcome, &[("Drug", GENE_Q), ("Huber", Below("genes", "huber_q"))], &[FifteenSamples]),
    ]
};

const fn check(
    steps: &'static [(&'static str, Settings)],
    question: Question,
    calls: &'static [(&'static str, Calls)],
    flaws: &'static [Flaw],
) -> Check {
    Check { steps, question, calls, flaws }
}

fn values(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
}

pub struct Tester {
    material: Material,
    empty: Session,
    driver: Driver,
}

impl Tester {
    pub fn new(material: Material, threads: usize) -> Self {
        Self { material, empty: Session::new(cli::bundle()).unwrap(), driver: Driver::quiet(threads).unwrap() }
    }

    /// The calls of each kind in one run, from files as a user would give them.
    pub fn calls(&self, check: &Check, flaw: Flaw, variant: Variant, seed: u64) -> Result<Vec<usize>> {
        let made = make(&self.material, flaw, check.question, variant, seed);
        let (mut session, mut result) = (self.empty.clone(), 0);
        session.open(&made.files, &values(&made.decisions))?;
        for (analysis, settings) in check.steps {
            let mut settings = values(settings);
            if !made.covariates.is_empty() {
                settings.insert("covariates".into(), made.covariates.into());
            }
            let run = self.driver.run(&session, analysis, &settings)?;
            result = session.keep(None, run)?;
        }
        check.calls.iter().map(|&(_, calls)| count(calls, &session, result)).collect()
    }
}

fn count(calls: Calls, session: &Session, result: usize) -> Result<usize> {
    let run = session.run(result);
    let rows_where = |table: &str, column: &str, is_call: fn(f64) -> bool| {
        let table = run.findings.table(table).unwrap();
        let value = |row: usize| match table.cells(column).unwrap() {
            Cells::Probability(cells) => cells[row].probability(),
            Cells::Number(cells) => cells[row],
            cells => f64::from(cells.display(row, &run.study) == "yes"),
        };
        let is_counted = |row: usize| table.columns[0].cells.text(row, &run.study) != Some(DOMINANT_GENE);
        (0..table.row_count()).filter(|&row| is_call(value(row)) && is_counted(row)).count()
    };
    let cells_in_view = |view: &str, column: &str| -> Result<Vec<String>> {
        let grids = session.show(Some(result), view, &Values::new())?.panels.into_iter().filter_map(|panel| {
            let Panel::Table { grid } = panel else { return None };
            grid.columns.into_iter().find(|found| found.name == column)
        });
        Ok(grids.flat_map(|column| column.cells).collect())
    };
    Ok(match calls {
        Calls::Below(table, column) => rows_where(table, column, |value| value < 0.05),
        Calls::Marked(table, column) => rows_where(table, column, |value| value > 0.0),
        Calls::Row(table, row) => {
            let table = run.findings.table(table).unwrap();
            let Some(Cells::Probability(p)) = table.cells("p") else { panic!("{} has no p", table.name) };
            let is_named = |at: &usize| table.columns[0].cells.display(*at, &run.study) == row;
            (0..p.len()).filter(is_named).filter(|&at| p[at].is_below(0.05)).count()
        }
        Calls::Rows(table) => run.findings.table(table).map_or(0, |table| table.row_count()),
        Calls::Learnt => run.findings.products[0].text.lines().filter(|line| line.contains("learnt")).count(),
        Calls::InView(view) => {
            cells_in_view(view, "q")?.iter().filter(|q| q.parse().is_ok_and(|q: f64| q < 0.05)).count()
        }
        Calls::Rewired => {
            cells_in_view("wiring", "change")?.iter().filter(|change| ["gained", "lost"].contains(&&change[..])).count()
        }
    })
}
