//! A map of lesions, regulators and programmes, and a page for each programme.

use super::{
    INFO,
    naming::Support,
    programme::{NAMED_REGULATORS, Programme},
    statements,
    ties::{self, Tie},
};
use crate::{
    Result,
    contract::{
        Arrow, Boxes, Catalogue, Colour, Edge, Exhibit, Fact, Graph, Key, Node, Offer, Scope, Shape, ViewInfo, field,
    },
    methods::drivers::cohort::by_status,
    numeric::vector::row,
    settings,
    study::{Link, Statement, Table, rounded},
};

const MAPPED_REGULATORS: usize = 2;
const MAPPED_LESIONS: usize = 2;
const LESIONS_ON_A_PAGE: usize = 5;
const LISTED_GENES: usize = 30;

pub fn register(catalogue: &mut Catalogue) {
    let view = |id, tab, title| ViewInfo { id, tab, title, applies: |scope| scope.analysis == INFO.id };
    catalogue.add_view(view("programme-map", "Overview", "Lesions, regulators and programmes"), overview);
    catalogue.add_view(view("programme", "Programme", "One programme"), page);
}

fn overview((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let programmes = scope.findings.detail::<Vec<Programme>>()?;
    let statements = scope.findings.statements.iter().cloned().chain(statements::of_outcome(&programmes));
    Ok(map(&programmes).into_iter().chain(statements.map(|statement| Exhibit::Sentence(statement.parts))).collect())
}

/// The leading programmes with their first regulators and lesions. Nothing if none has either.
pub fn map(programmes: &[Programme]) -> Option<Exhibit> {
    let mut wiring = Wiring::default();
    for programme in statements::leading(programmes) {
        let mut ties = statements::telling_ties(programme, programmes);
        ties.truncate(MAPPED_LESIONS);
        wiring.add(programme, MAPPED_REGULATORS, &ties);
    }
    wiring.figure("programme-map", "From lesions and regulators to the tumour's programmes".into())
}

/// A network of programmes with their regulators and lesions.
#[derive(Default)]
struct Wiring {
    graph: Graph,
}

impl Wiring {
    fn add(&mut self, programme: &Programme, regulators: usize, ties: &[&Tie]) {
        let arrow = |is_up: bool| if is_up { Arrow::Triangle } else { Arrow::Tee };
        let hub = Node { label: programme.title(), radius: 10.0, ..Node::new(&programme.factor, Colour::SOFT) };
        for regulator in programme.regulators.iter().take(regulators) {
            let node = Node { shape: Shape::Diamond, ..Node::new(&regulator.name, Colour::THIRD) };
            let edge = Edge::new(self.graph.place_of(node), self.graph.place_of(hub.clone()), "regulates");
            self.graph.edges.push(Edge { colour: Colour::THIRD, arrow: arrow(regulator.is_active), ..edge });
        }
        for tie in ties {
            let node = Node { shape: Shape::Square, ..Node::new(tie.leader.describe(), Colour::CONTRAST) };
            let edge = Edge::new(self.graph.place_of(node), self.graph.place_of(hub.clone()), "goes with");
            let width = 1.0 + 6.0 * (tie.auc - 0.5).max(0.0);
            self.graph.edges.push(Edge { colour: Colour::CONTRAST, arrow: arrow(tie.z > 0.0), width, ..edge });
        }
    }

    fn figure(self, name: &str, title: String) -> Option<Exhibit> {
        let edge_key =
            |name: &str, arrow| Key::Edge { name: name.into(), colour: Colour::MUTED, is_dashed: false, arrow };
        let mut legend = vec![Key::Node("Programme".into(), Colour::SOFT, Shape::Circle)];
        for (name, colour, shape) in
            [("Regulator", Colour::THIRD, Shape::Diamond), ("Lesion", Colour::CONTRAST, Shape::Square)]
        {
            if self.graph.nodes.iter().any(|node| node.shape == shape) {
                legend.push(Key::Node(name.into(), colour, shape));
            }
        }
        legend.extend([edge_key("Programme is higher", Arrow::Triangle), edge_key("Programme is lower", Arrow::Tee)]);
        let caption = "Every link has q < 0.05, and a lesion's is thicker with its AUC. A link is an association, and no proof of cause.";
        let graph = Graph { legend, ..self.graph };
        (!graph.edges.is_empty()).then(|| Exhibit::figure(name, title, caption, graph))
    }
}

settings! {
    struct Page {
        /// The programme to look at.
        module: usize = field::one_of("Programme", |form| {
            let Ok(programmes) = form.scope.findings.detail::<Vec<Programme>>() else { return Vec::new() };
            programmes.iter().map(|programme| Offer::new(&programme.factor, programme.title())).collect()
        }),
    }
}

fn page(Page { module }: Page, scope: &Scope) -> Result<Vec<Exhibit>> {
    let programmes = scope.findings.detail::<Vec<Programme>>()?;
    let programme = &programmes[module];
    let mut facts = vec![
        Fact::new("Origin", programme.origin.describe(), "Tumour cells, unless it follows something else"),
        Fact::new("Genes", programme.genes.len(), "Those to which CorEx gives it weight"),
    ];
    if let Some(outcome) = &programme.outcome {
        let [ratio, lower, upper] = [outcome.hazard_ratio, outcome.lower, outcome.upper].map(rounded);
        facts.push(Fact::new(
            "Hazard ratio",
            format!("{ratio} ({lower} to {upper})"),
            "Per standard deviation, with its 95% interval",
        ));
        facts.push(Fact::new("Outcome q", outcome.q, "False discovery rate over all programmes"));
    }
    let ties: Vec<&Tie> = programme.ties.iter().collect();
    let genes =
        Statement::listing("Its genes, by weight: ", programme.genes.iter().map(|gene| Link::gene(gene)), LISTED_GENES);
    let mut exhibits = vec![Exhibit::Facts(facts)];
    exhibits
        .extend([statements::describe(programme, &ties), genes].map(|statement| Exhibit::Sentence(statement.parts)));
    exhibits.extend(ties.first().map(|tie| by_lesion(programme, module, tie, scope)));
    let mut wiring = Wiring::default();
    wiring.add(programme, NAMED_REGULATORS, &ties[..ties.len().min(LESIONS_ON_A_PAGE)]);
    exhibits.extend(wiring.figure("programme-wiring", format!("Lesions and regulators of {}", programme.title())));
    let tables = [ties::columns(Table::new("programme-lesions", "Its lesions"), &ties), overlap_table(programme)];
    exhibits.extend(tables.into_iter().filter(|table| table.row_count() > 0).map(Exhibit::Table));
    Ok(exhibits)
}

fn by_lesion(programme: &Programme, index: usize, tie: &Tie, scope: &Scope) -> Exhibit {
    let (study, scores) = (&*scope.study, &scope.findings.scores[0]);
    let mut values = vec![f32::NAN; study.samples.len()];
    scores.samples.iter().zip(row(&scores.values, index)).for_each(|(&sample, &score)| values[sample] = score);
    let groups = by_status(&tie.leader.lesion, &scores.samples, study);
    let chart = Boxes { study, groups: &groups, values: &values, joins_patients: false }
        .chart(&tie.leader.name, &format!("{} score (SD)", programme.factor))
        .note(format!("AUC {:.2}; given burden, q = {}", tie.auc, tie.q));
    let title = format!("{} by {}", programme.title(), tie.leader.describe());
    Exhibit::figure("programme-by-lesion", title, Boxes::READING, chart).of_patients()
}

fn overlap_table(programme: &Programme) -> Table {
    let lists = [
        ("regulator", &programme.regulators),
        ("pathway", &programme.pathways),
        ("gene set", &programme.gene_sets),
        ("regulator in SPARROW", &programme.learnt_regulators),
    ];
    let rows = lists.into_iter().flat_map(|(kind, overlaps)| overlaps.iter().map(move |overlap| (kind, overlap)));
    let (kinds, overlaps): (Vec<&str>, Vec<&Support>) = rows.unzip();
    Table::new("programme-regulators", "Its regulators, pathways and gene sets")
        .text("name", "A regulator, a pathway or a gene set", overlaps.iter().map(|overlap| &overlap.name))
        .text("kind", "Which of those it is", kinds)
        .text(
            "active_when",
            "Whether it is active where the programme is high or low",
            overlaps.iter().map(|overlap| if overlap.is_active { "high" } else { "low" }),
        )
        .counts(
            "hits",
            "The programme's genes that move as it says",
            overlaps.iter().map(|overlap| overlap.genes.len()),
        )
        .counts("size", "Its genes among all that CorEx was given", overlaps.iter().map(|overlap| overlap.size))
        .probabilities(
            "q",
            "False discovery rate over all programmes and all of its kind",
            overlaps.iter().map(|overlap| overlap.q),
        )
        .text("genes", "The hits", overlaps.iter().map(|overlap| overlap.genes.join(", ")))
}
