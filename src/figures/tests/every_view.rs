//! Every view of the catalogue, at the width of one column and of two.

use std::{collections::BTreeSet, fs};

use super::svg;
use crate::{
    analysis::{Panel, Recipe, Session},
    cli::{self, Driver},
    contract::{Figure, FigureContent, Layout, Purpose, Values},
    figures::{self, Edits, Look},
    intake::examples::example,
    testing::*,
};

#[derive(Default)]
struct Audit {
    views: BTreeSet<&'static str>,
    figure_count: usize,
    faults: Vec<String>,
}

/// Runs each analysis that the study allows, with the small numbers of its stored recipe. Some need earlier results.
fn run_all(session: &mut Session, is_wanted: fn(Purpose) -> bool) {
    let mut waiting: Vec<_> = session.catalogue.analyses.iter().map(|analysis| analysis.info).collect();
    waiting.retain(|info| is_wanted(info.purpose));
    for _ in 0..3 {
        waiting.retain(|info| {
            let mut settings =
                Recipe::from_json(&fs::read(format!("tests/data/recipes/{}.json", info.id)).unwrap()).unwrap().settings;
            settings.retain(|key, value| key == "build" || value.split(',').all(|part| part.parse::<f64>().is_ok()));
            let settings = session.shown_values(info.id, &settings).unwrap();
            let run = Driver::quiet(2).unwrap().run(session, info.id, &settings);
            run.map(|run| session.keep(None, run).unwrap()).is_err()
        });
    }
}

impl Audit {
    fn session(&mut self, name: &str, session: &Session) {
        self.panels(&format!("{name}-review"), &Panel::render(session.imported.review.iter(), session.study()));
        for result in [None].into_iter().chain(session.run_indices().into_iter().map(Some)) {
            // The study's own views have no gene or sample to start from.
            let study = session.study();
            let chosen = values(&[("gene", &study.genes[7]), ("sample", &study.samples[0])]);
            let (place, chosen) = result.map_or(("study", chosen), |index| (session.run(index).info.id, Values::new()));
            for view in session.views(result) {
                let shown = session.show(result, view.id, &chosen).unwrap();
                self.views.insert(view.id);
                self.panels(&format!("{name}-{place}-{}", view.id), &shown.panels);
            }
        }
    }

    fn panels(&mut self, place: &str, panels: &[Panel]) {
        for panel in panels {
            let Panel::Figure { source, name, .. } = panel else { continue };
            self.figure_count += 1;
            for width in [89.0, 183.0] {
                let scene = figures::draw(&source.figure, &Edits { look: Look::of_width(width), ..Edits::default() });
                let svg = scene.svg();
                let mut faults = svg::faults(&svg);
                faults.extend(scene.pdf().err().map(|error| error.message));
                faults.extend(network_faults(&source.figure, &svg));
                assert_eq!(svg::size(&svg)[0], width);
                self.faults.extend(faults.iter().map(|fault| format!("{place}, {name}, {width} mm: {fault}")));
                if let Some(folder) = std::env::var_os("ONCOWIRE_FIGURES") {
                    fs::write(std::path::Path::new(&folder).join(format!("{place}-{name}-{width}.svg")), svg).unwrap();
                }
            }
        }
    }

    fn finish(self) {
        println!("{} figures of {} views", self.figure_count, self.views.len());
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
    }
}

fn network_faults(figure: &Figure, svg: &str) -> Vec<String> {
    let FigureContent::Graph(graph) = &figure.content else { return Vec::new() };
    // A hub covers the ends of its edges, and holds its own name.
    let hub = graph.nodes.first().filter(|_| graph.layout == Layout::Rings).map(|node| &node.label);
    let crossed = svg::crossed(svg).into_iter().filter(|text| Some(text) != hub);
    let mut faults: Vec<String> = crossed.map(|text| format!("\"{text}\" lies on an edge")).collect();
    let mut top: Vec<_> = graph.nodes.iter().filter(|node| !node.label.is_empty()).collect();
    top.sort_by(|a, b| a.level.cmp(&b.level).then(b.radius.total_cmp(&a.radius)));
    let words = format!(" {} ", svg::words(svg));
    let is_named = |label: &str| words.contains(&format!(" {} ", label.split(' ').next().unwrap()));
    faults.extend(
        top.iter().take(10).filter(|node| !is_named(&node.label)).map(|node| format!("{} is not named", node.id)),
    );
    faults
}

#[test]
fn no_view_has_text_that_is_clipped_covered_or_too_small() {
    let (mut audit, mut simulated) = (Audit::default(), open_example("simulated"));
    run_all(&mut simulated, |_| true);
    audit.session("simulated", &simulated);
    let files = example("leukaemia").unwrap().files(&cli::bundle());
    let mut real = open_with(&files, &[("most-variable", "600")]);
    run_all(&mut real, |purpose| purpose != Purpose::Simulate);
    audit.session("leukaemia", &real);
    let files = example("endometrial").unwrap().files(&cli::bundle());
    let mut with_lesions = open(&files);
    run_all(&mut with_lesions, |purpose| purpose == Purpose::Describe);
    keep(&mut with_lesions, "activity", &[("group", "TP53_mutation")]);
    audit.session("endometrial", &with_lesions);

    let unseen: BTreeSet<&str> =
        real.catalogue.views.iter().map(|view| view.info.id).filter(|id| !audit.views.contains(id)).collect();
    audit.finish();
    // These need a result that was run on halves, and subnetworks that pass PinnacleZ's tests.
    assert!(unseen.is_subset(&["halves", "subnetwork", "subnetwork-overlap"].into()), "never drawn: {unseen:?}");
}

#[test]
#[ignore = "needs ONCOWIRE_DATA"]
fn nor_on_the_lung_cohort() {
    let names = ["expression.tsv.gz", "clinical.tsv", "mutations.maf.tsv.gz", "copy_number.tsv.gz"];
    let files = names.map(|name| file(&data(&format!("studies/tcga-luad/{name}"))));
    let (mut audit, mut session) = (Audit::default(), open_with(&files, &[("most-variable", "800")]));
    run_all(&mut session, |purpose| purpose != Purpose::Simulate);
    audit.session("lung", &session);
    audit.finish();
}
