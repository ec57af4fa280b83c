//! Many differences between two groups, as rankings and as a volcano plot.

use crate::{
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark},
    numeric::rank::descending,
    stats::{
        moderated::Test,
        tails::{LEVEL, LnP},
    },
    study::{Cells, Design, Findings, Ranking, ScoreKind, Study, Table},
};

/// Adds a ranking from the highest t statistic to the lowest, as GSEA takes it.
pub fn add_signed_ranking(findings: &mut Findings, name: &str, genes: Vec<String>, tests: &[Test], q: &[LnP]) {
    let t: Vec<f64> = tests.iter().map(|test| test.t).collect();
    let mut order = descending(&t);
    order.retain(|&index| !t[index].is_nan());
    let mut ranking = Ranking::new(name, ScoreKind::Signed, genes.into_iter().zip(t));
    ranking.p = order.iter().map(|&index| tests[index].p).collect();
    ranking.q = order.iter().map(|&index| q[index]).collect();
    findings.rankings.push(ranking);
}

/// One gene or score, between the cases and the controls.
pub struct Compared<'a> {
    pub name: &'a str,
    pub change: f64,
    pub p: LnP,
    pub q: LnP,
}

impl<'a> Compared<'a> {
    /// The tested rows of a table that names them in its first column, and has `p`, `q` and the column `change`.
    pub fn in_table(table: &'a Table, change: &str, study: &'a Study) -> Vec<Self> {
        let (Some(Cells::Number(changes)), Some(Cells::Probability(p)), Some(Cells::Probability(q))) =
            (table.cells(change), table.cells("p"), table.cells("q"))
        else {
            return Vec::new();
        };
        let name = |row: usize| table.columns[0].cells.text(row, study).unwrap_or_default();
        let tested = (0..table.row_count()).filter(|&row| !p[row].is_missing());
        tested.map(|row| Self { name: name(row), change: changes[row], p: p[row], q: q[row] }).collect()
    }

    /// The first rows, half from each direction as far as there are any.
    pub fn top_of_both_sides<'b>(rows: impl Iterator<Item = &'b Self>, count: usize) -> Vec<&'b Self> {
        let (mut higher, mut lower): (Vec<&Self>, Vec<&Self>) = rows.partition(|row| row.change > 0.0);
        higher.truncate(count - lower.len().min(count / 2));
        lower.truncate(count - higher.len());
        [higher, lower].concat()
    }
}

pub struct Volcano<'a> {
    /// From the smallest p-value.
    pub rows: &'a [Compared<'a>],
    pub design: &'a Design,
    pub change_label: &'a str,
    /// Smaller changes are not coloured.
    pub least_change: f64,
    /// How many to name.
    pub named: usize,
    /// One to name in any case.
    pub marked: &'a str,
}

impl Volcano<'_> {
    /// `subject` is what a point is, such as "gene".
    pub fn figure(&self, file: &str, subject: &str) -> Exhibit {
        let (case, control) = (&self.design.case().name, &self.design.control().name);
        let is_called = |row: &&Compared| row.q.is_below(LEVEL) && row.change.abs() >= self.least_change;
        let layer = |mark, colour, rows: &[&Compared]| {
            let points = rows.iter().map(|row| (row.change, row.p.minus_log10()));
            Layer::new(mark, colour, points).labelled(rows.iter().map(|row| row.name))
        };
        let (called, others): (Vec<&Compared>, Vec<&Compared>) = self.rows.iter().partition(is_called);
        let (higher, lower): (Vec<&Compared>, Vec<&Compared>) = called.iter().partition(|row| row.change > 0.0);
        let marked: Vec<&Compared> = self.rows.iter().filter(|row| row.name == self.marked).collect();
        let mut named = Compared::top_of_both_sides(called.into_iter(), self.named);
        named.retain(|row| row.name != self.marked);

        let x = Axis::new(format!("{}: {case} minus {control}", self.change_label));
        let chart = Chart::new(x, Axis::new("Minus log10 of p"))
            .layer(layer(Mark::Points, Colour::MUTED, &others))
            .layer(layer(Mark::Points, Colour::MAIN, &lower).named(format!("Lower in {case} ({})", lower.len())))
            .layer(layer(Mark::Points, Colour::CONTRAST, &higher).named(format!("Higher in {case} ({})", higher.len())))
            .layer(layer(Mark::Points, Colour::INK, &marked))
            .layer(layer(Mark::Labels, Colour::INK, &[marked, named].concat()));
        let size = match self.least_change {
            0.0 => String::new(),
            least => format!(" and differ by {least} or more"),
        };
        let caption = format!("Each point is a {subject}. Those in colour reach q < {LEVEL}{size}.");
        Exhibit::figure(file, format!("Differences between {case} and {control}"), caption, chart)
    }
}
