//! The rivals' rankings and their table.

use super::measure::{Counts, Measure, Measured, Method};
use crate::{
    stats::tails::{LEVEL, LnP, q_values},
    study::{Design, Findings, Product, Ranking, ScoreKind, Study, Table, inert},
    validate::enrichment::Universe,
};

/// The rankings so far, and their columns of the table.
pub struct Scored<'a> {
    study: &'a Study,
    pub genes: Vec<usize>,
    names: Vec<String>,
    rankings: Vec<Ranking>,
    columns: Table,
}

impl<'a> Scored<'a> {
    pub fn new(study: &'a Study, genes: Vec<usize>) -> Self {
        Self { study, names: study.gene_names(&genes), genes, rankings: Vec::new(), columns: Table::new("", "") }
    }

    fn add(&mut self, name: &str, kind: ScoreKind, scores: impl IntoIterator<Item = f64>, columns: Table) {
        self.rankings.push(Ranking::new(name, kind, self.names.iter().cloned().zip(scores)));
        self.columns.columns.extend(columns.columns);
    }

    pub fn add_method(&mut self, method: &Method, observed: &Measured, counts: &Counts) {
        let (key, scores, table) = (method.id.replace('-', "_"), counts.scores(method, observed), Table::new("", ""));
        let values = scores.iter().copied();
        let column = match method.measure {
            measure if method.is_permuted => table.probabilities(&key, "Permutation p-value", counts.p(measure)),
            Measure::Lns => {
                table.numbers(&key, "Similarity of its correlations; lower is more changed", values.map(|v| -v))
            }
            Measure::DScore => table.numbers(&key, "Summed change in its standardised correlations", values),
            Measure::D0 => table.numbers(&key, "DISCERN's numerator: the errors with exchanged regulators", values),
            _ => table.numbers(&key, "Error with the other group's regulators over error with its own", values),
        };
        self.add(method.name, ScoreKind::Strength, scores, column);
    }

    /// Returns the genes that ANOVA calls, as a list to set beside the rankings.
    pub fn add_anova(&mut self, design: &Design) -> Option<Product> {
        let tests = design.compare_means(self.study, &self.genes);
        let (f, p): (Vec<f64>, Vec<LnP>) = tests.iter().map(|test| (test.f, test.p)).unzip();
        let q = q_values(&p);
        let called = self.names.iter().zip(&q).filter(|(_, q)| q.is_below(LEVEL));
        let text: String = called.map(|(gene, _)| format!("{}\n", inert(gene))).collect();
        let columns = Table::new("", "")
            .numbers("anova_f", "F statistic of the difference in mean expression", f)
            .probabilities("anova_p", "Its p-value", p.clone())
            .probabilities("anova_q", "False discovery rate at which ANOVA calls the gene", q);
        self.add("ANOVA", ScoreKind::Significance, p.into_iter().map(LnP::minus_log10), columns);
        (!text.is_empty()).then(|| Product { file_name: "anova-called.grp".into(), text })
    }

    pub fn add_screen(&mut self, screen: Ranking) {
        let p = Universe::new(&self.names).spread(&screen.genes, &screen.p, LnP::MISSING);
        self.columns.columns.extend(Table::new("", "").probabilities("survival_p", "Cox screen, Wald test", p).columns);
        self.rankings.push(screen);
    }

    /// `genes.tsv` follows the first ranking.
    pub fn into_findings(self, mut findings: Findings) -> Findings {
        let first = &self.rankings[0];
        let scores = Universe::new(&self.names).scores(first);
        let mut table = Table::new("genes", format!("Genes by {}", first.name));
        table = table.numbers("score", &format!("What {} ranks by; higher is more changed", first.name), scores);
        table.columns.extend(self.columns.columns);
        findings.rank_genes(&first.name, first.kind.clone(), self.study, &self.genes, table);
        findings.rankings = self.rankings;
        findings
    }
}
