//! One made-up figure of each kind, against its stored picture, and what the main figures must say.

use std::fs;

use ndarray::Array2;
use proptest::prelude::*;

use super::svg;
use crate::{
    analysis::{Panel, Printable, Session, album::FigureFile},
    contract::*,
    figures::{self, Edits, Look},
    formats::source::Source,
    testing::*,
};

fn figure(name: &str, content: impl Into<FigureContent>) -> Figure {
    let Exhibit::Figure(figure) = Exhibit::figure(name, format!("A {name}, β ≥ 0.5"), "", content) else {
        unreachable!()
    };
    *figure
}

pub fn scatter() -> Figure {
    let points = || (0..12).map(|at| (f64::from(at), f64::from(at * at % 7) - 2.0));
    let chart = Chart::new(Axis::new("Across"), Axis::new("Up"))
        .note("n = 12; p = 0.003")
        .layer(Layer::new(Mark::Line, Colour::MAIN, points()).named("Line"))
        .layer(Layer::new(Mark::Points, Colour::CONTRAST, points()).named("Points"))
        .layer(Layer::new(Mark::Labels, Colour::INK, points().take(3)).labelled(["TP53", "KRAS", "NKX2-1"]));
    figure("scatter", chart)
}

fn heat_map() -> Figure {
    let levels = vec![("None".into(), Colour::FAINT), ("Missense".into(), Colour::THIRD)];
    let map = HeatMap {
        rows: vec!["TP53 (52%)".into(), "KRAS (30%)".into()],
        columns: (0..6).map(|at| format!("S{at}")).collect(),
        columns_label: "6 tumours".into(),
        values: Array2::from_shape_fn((2, 6), |(row, at)| if at == 5 { f32::NAN } else { ((row + at) % 2) as f32 }),
        values_label: "Lesion".into(),
        ramp: Ramp::Levels(levels),
        strips: vec![Strip {
            name: "Sex".into(),
            levels: vec![("F".into(), Colour::FOURTH)],
            columns: vec![Some(0); 6],
        }],
    };
    figure("heat-map", map)
}

pub fn star(count: usize) -> Figure {
    let mut graph = Graph { nodes: vec![Node::new("HUB", Colour::FOCUS)], layout: Layout::Rings, ..Graph::default() };
    for at in 1..=count {
        let (arrow, weight) = if at % 2 == 0 { (Arrow::Tee, -0.25) } else { (Arrow::Triangle, 0.5) };
        graph.nodes.push(Node { level: 1, ..Node::new(format!("GENE{at}"), Colour::SOFT) });
        graph.edges.push(Edge { arrow, weight: Some(weight), ..Edge::new(at, 0, "regulates") });
    }
    figure("network", graph)
}

/// Patients with an age, a stage and follow-up in days. Stage III dies soonest.
pub fn cohort() -> Session {
    let mut clinical = "sample\tage\tstage\tarm\tos_days\tos_event".to_string();
    for at in 0..120 {
        let days = (at * 37 % 120 + 1) * 30 / (1 + at % 3);
        let (stage, arm, event) = (["I", "II", "III"][at % 3], ["A", "B"][at / 3 % 2], u8::from(at % 5 > 0));
        clinical += &format!("\nCASE-{at:03}\t{}\t{stage}\t{arm}\t{days}\t{event}", 40 + at * 7 % 41);
    }
    let row = |name: &str, cell: &dyn Fn(usize) -> String| {
        (0..120).fold(name.to_string(), |line, at| line + "\t" + &cell(at))
    };
    let genes = (1..=3).map(|gene| {
        row(&format!("NOVEL{gene}"), &|at| format!("{:.2}", 5.0 + (at * (10 + gene) % 23 + 4 * (at % 3)) as f64 / 9.0))
    });
    let matrix = [row("gene", &|at| format!("CASE-{at:03}"))].into_iter().chain(genes).collect::<Vec<_>>().join("\n");
    open(&[
        Source::from_bytes("e.tsv", matrix).with_kind("expression"),
        Source::from_bytes("c.tsv", clinical).with_kind("clinical"),
    ])
}

pub fn shown(session: &Session, settings: &[(&str, &str)], name: &str) -> Figure {
    let panels = session.show(None, "kaplan-meier", &values(settings)).unwrap().panels;
    let find = |panel: Panel| match panel {
        Panel::Figure { source, .. } if source.figure.name == name => Some(Figure::clone(&source.figure)),
        _ => None,
    };
    panels.into_iter().find_map(find).unwrap()
}

pub fn drawn(figure: &Figure) -> String {
    figures::draw(figure, &Edits::default()).svg()
}

const ADJUSTED: &[(&str, &str)] = &[("gene", "NOVEL1"), ("covariates", "age,stage")];

/// With `ONCOWIRE_RENEW` set, the pictures are stored anew. Look at them before you commit them.
#[test]
fn each_kind_of_figure_is_as_stored() {
    let session = cohort();
    let survival = ["kaplan-meier", "kaplan-meier-forest"].map(|name| shown(&session, ADJUSTED, name));
    for figure in [scatter(), heat_map(), star(9)].iter().chain(&survival) {
        let svg = figures::draw(figure, &Edits { look: Look::of_width(89.0), ..Edits::default() }).svg();
        let path = format!("tests/data/figures/{}.svg", figure.name);
        if std::env::var_os("ONCOWIRE_RENEW").is_some() {
            fs::write(&path, &svg).unwrap();
        }
        assert!(fs::read_to_string(&path).unwrap() == svg, "{path} differs");
    }
}

#[test]
fn the_page_gets_the_rectangles_of_a_file_in_fewer_elements() {
    let scene = figures::draw(&heat_map(), &Edits::default());
    // Each rectangle as its colour and its sides, in the order of drawing.
    let rectangles = |svg: &str| -> Vec<(String, [i32; 4])> {
        let of_element = |line: &str| {
            let value = |name: &str| line.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap();
            let sides: Vec<[i32; 4]> = if line.starts_with("<rect x") {
                let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| value(name).parse().unwrap());
                vec![[x, y, x + width, y + height]]
            } else if line.starts_with("<polygon") {
                let numbers: Vec<i32> =
                    value("points").trim().split([',', ' ']).map(|at| at.parse().unwrap()).collect();
                numbers.chunks(8).map(|corners| [corners[2], corners[3], corners[6], corners[7]]).collect()
            } else {
                Vec::new()
            };
            sides.into_iter().map(|sides| (value("fill").to_string(), sides)).collect::<Vec<_>>()
        };
        svg.lines().flat_map(of_element).collect()
    };
    let (file, page) = (scene.svg(), figures::DrawnFigure::from(&scene).svg);
    assert_eq!(rectangles(&page), rectangles(&file));
    assert!(page.lines().count() < file.lines().count());
}

#[test]
fn survival_is_in_years_under_its_name_and_says_which_ratio_is_adjusted() {
    let session = cohort();
    let words = svg::words(&drawn(&shown(&session, ADJUSTED, "kaplan-meier")));
    for part in
        ["Overall survival", "Time (years)", "Unadjusted: Hazard ratio", "Adjusted for age, stage: hazard ratio"]
    {
        assert!(words.contains(part), "{part} in {words}");
    }
    let early = svg::words(&drawn(&shown(&session, &[("gene", "NOVEL1"), ("censor-at", "1826")], "kaplan-meier")));
    assert!(
        early.contains("0 12 24 36 48") && early.contains("Time (months)") && !early.contains("djusted"),
        "{early}"
    );
}

#[test]
fn the_adjusted_ratio_of_two_arms_is_that_of_the_cox_model() {
    let (session, settings) = (cohort(), [("category", "arm"), ("covariates", "age,stage")]);
    let panels = session.show(None, "survival", &values(&settings)).unwrap().panels;
    let words: Vec<String> = panels
        .iter()
        .filter_map(|panel| match panel {
            Panel::Figure { drawing, .. } => Some(svg::words(&drawing.svg())),
            _ => None,
        })
        .collect();
    let adjusted = words[0].split("Adjusted for age, stage: hazard ratio ").nth(1).unwrap().split(')').next().unwrap();
    let as_in_forest = adjusted.replace("95% CI ", "").replace(" to ", "–");
    assert!(words[1].contains(&as_in_forest), "{as_in_forest} in {}", words[1]);
}

#[test]
fn the_forest_plot_has_counts_ratios_tests_and_reference_rows() {
    let FigureContent::Chart(chart) = shown(&cohort(), ADJUSTED, "kaplan-meier-forest").content else { panic!() };
    assert_eq!(chart.y.categories[1..], ["age, per unit", "stage: I", "stage: II", "stage: III"]);
    assert_eq!(chart.columns[0].cells, ["120 (96)", "120 (96)", "40 (32)", "40 (32)", "40 (32)"]);
    assert_eq!((chart.columns[1].cells[2].as_str(), chart.columns[2].cells[2].as_str()), ("Reference", ""));
}

#[test]
fn graphml_keeps_positions_weights_signs_and_direction() {
    let edits = Edits {
        positions: [("GENE1".to_string(), [0.25, 0.5])].into(),
        look: Look::of_width(127.0),
        ..Edits::default()
    };
    let text = String::from_utf8(Printable::new(star(2), edits).file(FigureFile::Graphml).unwrap().bytes).unwrap();
    let line = |start: &str| text.lines().find(|line| line.starts_with(start)).unwrap();
    assert!(line("<node id=\"n1\"").contains("<data key=\"x\">90.00</data>"));
    let fields = "<data key=\"directed\">true</data><data key=\"weight\">-0.25</data><data key=\"sign\">-1</data>";
    assert!(line("<edge source=\"n2\" target=\"n0\"").contains(fields) && text.contains("edgedefault=\"directed\""));
}

#[test]
fn a_letter_that_the_font_lacks_is_refused_for_pdf_and_kept_in_svg() {
    let figure = Figure { title: "生存 <b>".into(), ..scatter() };
    let scene = figures::draw(&figure, &Edits::default());
    assert!(scene.pdf().unwrap_err().message.contains("\"生\"") && scene.svg().contains("生存 &lt;b&gt;"));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn long_names_and_any_numbers_stay_apart(
        names in prop::collection::vec("[A-Za-z_ ]{0,70}", 1..14),
        scale in -9..9_i32,
        width in 60.0..200.0_f64,
        is_across: bool,
    ) {
        let categories = Axis::new(&names[0]).categories(&names);
        let value = |at: usize| (at as f64 - 2.0) * libm::exp10(f64::from(scale));
        let points = (0..names.len()).map(|at| if is_across { (at as f64, value(at)) } else { (value(at), at as f64) });
        let chart = if is_across { Chart::new(categories, Axis::new(&names[0])) } else { Chart::new(Axis::new(&names[0]), categories) };
        let layer = Layer::new(Mark::Labels, Colour::MAIN, points).labelled(&names).named(&names[0]);
        let edits = Edits { look: Look::of_width(width), ..Edits::default() };
        let svg = figures::draw(&figure("bars", chart.note(names.join(" ")).layer(layer)), &edits).svg();
        prop_assert_eq!(svg::faults(&svg), Vec::<String>::new());
    }
}
