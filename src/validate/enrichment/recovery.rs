//! How well rankings and plain lists recover some target genes, all on the same axes.

use super::choose::top_count;
use crate::{
    contract::{Axis, Chart, Colour, Exhibit, Layer, Mark},
    numeric::vector::geometric_grid,
    stats::{enrichment::Overlap, roc::Roc, tails::LnP},
    study::{Table, rounded},
};

/// Corners kept along each axis of a curve: about one for each pixel.
const RESOLUTION: f64 = 400.0;
const CUTS_DRAWN: usize = 120;
/// Among fewer top genes, a fold is mostly noise and would set the scale.
const FIRST_CUT: usize = 20;

pub struct Contender {
    pub name: String,
    pub colour: Colour,
    /// A plain list has no curve.
    pub roc: Option<Roc>,
    /// The target genes among the top genes, or in the list.
    pub top: Overlap,
    /// The test that allows for correlated genes.
    least_p: LnP,
}

impl Contender {
    /// Fisher's test, as far as the test that allows for correlated genes bears it out.
    fn test(&self, overlap: Overlap) -> LnP {
        overlap.p().max(self.least_p)
    }

    pub fn p(&self) -> LnP {
        self.test(self.top)
    }
}

pub struct Recovery {
    /// What the target genes are: "known genes".
    target: &'static str,
    /// Stays with each figure: where the target genes come from.
    source: String,
    is_target: Vec<bool>,
    pub target_count: usize,
    pub contenders: Vec<Contender>,
}

impl Recovery {
    /// Over one universe of genes. Nothing can be said unless some genes are targets and some are not.
    pub fn new(target: &'static str, source: &str, is_target: Vec<bool>) -> Option<Self> {
        let target_count = is_target.iter().filter(|&&is_target| is_target).count();
        let source = format!("{source}: {target_count} of {} genes", is_target.len());
        let is_mixed = (1..is_target.len()).contains(&target_count);
        is_mixed.then_some(Self { target, source, is_target, target_count, contenders: Vec::new() })
    }

    /// Adds the score of each gene of the universe. No p-value of it will be below `least_p`.
    pub fn add_ranking(&mut self, name: &str, colour: Colour, scores: &[f64], top: usize, least_p: LnP) {
        let roc = Roc::new(scores, &self.is_target).expect("both classes occur");
        let mut falling = scores.to_vec();
        falling.sort_unstable_by(|a, b| b.total_cmp(a));
        let top = cut(&roc, top_count(&falling, top));
        self.contenders.push(Contender { name: name.into(), colour, roc: Some(roc), top, least_p });
    }

    /// Adds distinct positions in the universe.
    pub fn add_list(&mut self, name: &str, colour: Colour, genes: &[u32], least_p: LnP) {
        let hits = genes.iter().filter(|&&gene| self.is_target[gene as usize]).count();
        let top = Overlap { hits, group: genes.len(), set: self.target_count, universe: self.is_target.len() };
        self.contenders.push(Contender { name: name.into(), colour, roc: None, top, least_p });
    }

    /// A line for each ranking, with any figure for its legend, and a point for each list.
    fn overlay(
        &self,
        chart: Chart,
        line: impl Fn(&Roc, &Contender) -> (Vec<(f64, f64)>, String),
        point: impl Fn(&Contender) -> (f64, f64),
    ) -> Chart {
        let layer = |one @ Contender { name, colour, roc, .. }: &Contender| match roc.as_ref().map(|roc| line(roc, one))
        {
            Some((points, figure)) => Layer::new(Mark::Line, *colour, points).named(name).detailed(figure),
            None => Layer::new(Mark::Points, *colour, [point(one)]).named(name),
        };
        self.contenders.iter().map(layer).fold(chart.note(&self.source), Chart::layer)
    }

    /// `narrow` are the named curves of rankings that have too few of these genes to be compared on them.
    pub fn roc(&self, name: &str, narrow: &[(String, Option<Roc>)]) -> Exhibit {
        let chart = unit_square("False-positive rate", "True-positive rate", [(0.0, 0.0), (1.0, 1.0)]);
        let line = |roc: &Roc, _: &Contender| (thinned(&roc.points), with_interval("AUC", roc.auc, roc.interval()));
        let point = |Contender { top: list, .. }: &Contender| {
            (share(list.group - list.hits, list.universe - list.set), share(list.hits, list.set))
        };
        let caption = format!(
            "The AUC, with DeLong's 95% interval, is the chance that one of the {} ranks above another gene: 0.5 is \
             guessing and 1 is perfect.",
            self.target
        );
        let mut chart = self.overlay(chart, line, point);
        if narrow.iter().any(|(_, roc)| roc.is_some()) {
            chart
                .notes
                .push("Dashed curves are over other genes, so their areas cannot be compared with the rest.".into());
        }
        for (at, (name, roc)) in narrow.iter().enumerate() {
            let Some(roc) = roc else {
                chart.notes.push(format!("{name} has no curve: none of its genes is in the list, or all are."));
                continue;
            };
            let (area, count) = (with_interval("AUC", roc.auc, roc.interval()), roc.positives + roc.negatives);
            let layer = Layer::new(Mark::Dashed, Colour::series(self.contenders.len() + at), thinned(&roc.points));
            chart.layers.push(layer.named(name).detailed(format!("{area}, in its own {count} genes")));
        }
        Exhibit::figure(name, format!("ROC curve for {}", self.target), caption, chart)
    }

    pub fn precision_recall(&self, name: &str) -> Exhibit {
        let chance = share(self.target_count, self.is_target.len());
        let mut chart = unit_square("Recall", "Precision", [(0.0, chance), (1.0, chance)]);
        // Known genes are rare, so the curves may all lie far below 1.
        chart.y.range = None;
        let line = |roc: &Roc, _: &Contender| {
            let curve = roc.precision_recall();
            let steps = curve
                .points
                .iter()
                .zip(&roc.points)
                .filter(|((recall, _), (_, earlier_recall))| recall > earlier_recall);
            let corners: Vec<_> = steps
                .flat_map(|(&(recall, precision), &(_, earlier_recall))| {
                    [(earlier_recall, precision), (recall, precision)]
                })
                .collect();
            (thinned(&corners), with_interval("area", curve.area, curve.interval()))
        };
        let point =
            |Contender { top: list, .. }: &Contender| (share(list.hits, list.set), share(list.hits, list.group));
        let caption = format!(
            "Going down the ranking: the share of the {0} found so far (recall), and their share of the genes passed \
             (precision). The area has its 95% interval; guessing gives {1}.",
            self.target,
            rounded(chance)
        );
        let title = format!("Precision and recall for {}", self.target);
        Exhibit::figure(name, title, caption, self.overlay(chart, line, point))
    }

    /// Fold enrichment and its p-value for every number of top genes, with `top` marked.
    pub fn over_top(&self, name: &str, top: usize) -> [Exhibit; 2] {
        let total = self.is_target.len();
        let sizes = geometric_grid(FIRST_CUT.min(total / 4).max(1) as f64, total as f64, CUTS_DRAWN);
        let chart = |label: &str, measure: fn(&Contender, Overlap) -> f64| {
            let point = |one: &Contender| (one.top.group as f64, measure(one, one.top));
            let line = |roc: &Roc, one: &Contender| {
                let mut cuts: Vec<Overlap> = sizes.iter().map(|size| cut(roc, size.round() as usize)).collect();
                cuts.dedup();
                (cuts.into_iter().map(|cut| (cut.group as f64, measure(one, cut))).collect(), String::new())
            };
            let marked = Layer::new(Mark::VerticalRule, Colour::MUTED, [(top.min(total) as f64, 0.0)]);
            self.overlay(Chart::new(Axis::new("Top genes").log(), Axis::new(label)).layer(marked), line, point)
        };
        let chance = Layer::new(Mark::HorizontalRule, Colour::MUTED, [(1.0, 1.0)]);
        [
            Exhibit::figure(
                &format!("{name}-fold"),
                format!("Enrichment of {} among the top genes", self.target),
                format!("How many times more {} the top genes hold than chance would give.", self.target),
                chart("Fold enrichment", |_, overlap| overlap.fold()).layer(chance),
            ),
            Exhibit::figure(
                &format!("{name}-p"),
                format!("Evidence for the enrichment of {}", self.target),
                "Fisher's test at each cut. A curve is level where the test that allows for correlated genes bears out \
                 no more. Its peak is the best of many cuts.",
                chart("−log10 p", |one, overlap| one.test(overlap).minus_log10()),
            ),
        ]
    }

    pub fn table(&self, name: &str) -> Table {
        let (all, first) = (|| self.contenders.iter(), self.contenders.first().and_then(|first| first.roc.as_ref()));
        let curve = |part: fn(&Roc) -> f64| all().map(move |one| one.roc.as_ref().map_or(f64::NAN, part));
        let difference = |one: &Contender| one.roc.as_ref().zip(first).map_or(LnP::MISSING, |(a, b)| a.differs_from(b));
        Table::new(name, format!("Recovery of {}", self.target))
            .text("ranking", "A ranking, or a plain list", all().map(|one| &one.name))
            .counts("top", "Genes taken; tied genes are never parted", all().map(|one| one.top.group))
            .counts("hits", &format!("The {} among them", self.target), all().map(|one| one.top.hits))
            .numbers("fold", "Hits over those expected by chance", all().map(|one| one.top.fold()))
            .probabilities("p", "One-sided Fisher's exact test, allowing for correlated genes", all().map(Contender::p))
            .numbers("auc", "Area under the ROC curve", curve(|roc| roc.auc))
            .numbers(
                "auc_low",
                "Lower end of its 95% interval",
                curve(|roc| {
                    let (low, _) = roc.interval();
                    low
                }),
            )
            .numbers(
                "auc_high",
                "Upper end of its 95% interval",
                curve(|roc| {
                    let (_, high) = roc.interval();
                    high
                }),
            )
            .probabilities("auc_p", "DeLong's test that the AUC equals the first row's", all().map(difference))
            .numbers("aupr", "Area under the precision-recall curve", curve(|roc| roc.precision_recall().area))
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// The overlap at the first corner of the curve that has passed `count` genes.
fn cut(roc: &Roc, count: usize) -> Overlap {
    let overlap = |&(misses, hits): &(f64, f64)| {
        let (hits, misses) = ((hits * roc.positives as f64).round(), (misses * roc.negatives as f64).round());
        let universe = roc.positives + roc.negatives;
        Overlap { hits: hits as usize, group: (hits + misses) as usize, set: roc.positives, universe }
    };
    overlap(&roc.points[roc.points.partition_point(|point| overlap(point).group < count)])
}

fn unit_square(x: &str, y: &str, chance: [(f64, f64); 2]) -> Chart {
    let chart = Chart::new(Axis::new(x).range(0.0, 1.0), Axis::new(y).range(0.0, 1.0)).square();
    chart.layer(Layer::new(Mark::Dashed, Colour::MUTED, chance).named("Chance"))
}

fn with_interval(label: &str, value: f64, (low, high): (f64, f64)) -> String {
    format!("{label} {value:.3}") + &if low.is_nan() { String::new() } else { format!(" ({low:.3}–{high:.3})") }
}

/// Keeps the start of a curve in the unit square, and then its last point in each pixel.
fn thinned(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let pixel = |&(x, y): &(f64, f64)| ((x * RESOLUTION) as u32, (y * RESOLUTION) as u32);
    let lasts = points[1..].chunk_by(|a, b| pixel(a) == pixel(b)).map(|run| run[run.len() - 1]);
    [points[0]].into_iter().chain(lasts).collect()
}
