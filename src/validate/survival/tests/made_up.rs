//! Small studies with a known truth, and ways to look at views of them.

use std::rc::Rc;

use ndarray::Array2;

use crate::{
    Result,
    analysis::{Reading, Run, Session},
    cli,
    contract::{Exhibit, FigureContent, Form, Scope},
    formats::source::Source,
    numeric::random::Random,
    study::{Attribute, Clinical, Endpoint, Findings, Ranking, ScoreKind, Study, Table},
    testing::{run, values},
};

pub const PLANTED: usize = 5;

/// Correlated genes `G000`..., of which the first [`PLANTED`] each add `effect` to the log hazard. Age always matters.
/// `arm` halves the patients and `grade` has three levels; neither does.
pub fn study(seed: u64, genes: usize, patients: usize, effect: f64) -> Study {
    let random = &mut Random::new(seed, "made-up study", 0);
    let shared: Vec<f64> = (0..patients).map(|_| random.normal()).collect();
    let values = Array2::from_shape_fn((genes, patients), |(_, at)| (8.0 + random.normal() + 0.5 * shared[at]) as f32);
    let mut columns: [Vec<Option<String>>; 5] = Default::default();
    for at in 0..patients {
        let age = random.between(40.0, 80.0).floor();
        let planted: f64 = (0..PLANTED).map(|gene| f64::from(values[[gene, at]]) - 8.0).sum();
        let death = 40.0 * random.exponential() / libm::exp(effect * planted + 0.02 * (age - 60.0));
        let last_seen = random.between(10.0, 100.0);
        let cells = [
            format!("{:.1}", death.min(last_seen)),
            u8::from(death <= last_seen).to_string(),
            age.to_string(),
            ["low", "middle", "high"][random.below(3)].into(),
            ["A", "B"][at % 2].into(),
        ];
        columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(Some(cell)));
    }
    let named = ["os_months", "os_event", "age", "grade", "arm"].into_iter().zip(columns);
    Study {
        genes: (0..genes).map(|gene| format!("G{gene:03}")).collect(),
        samples: (0..patients).map(|at| format!("S{at}")).collect(),
        values: values.into(),
        clinical: Clinical::new(named.map(|(name, values)| Attribute { name: name.into(), values }).collect()),
        keys: (0..patients as u32).collect(),
        patients: (0..patients).collect(),
        is_normal: vec![false; patients],
        endpoints: vec![Endpoint { time: "os_months".into(), event: "os_event".into(), unit: "months".into() }],
        ..Study::default()
    }
}

/// Adds a clinical column, or rewrites one.
pub fn set_column(study: &mut Study, name: &str, value: impl Fn(usize) -> Option<String>) {
    let column = Attribute { name: name.into(), values: (0..study.samples.len()).map(value).collect() };
    study.clinical.attributes.retain(|old| old.name != name);
    study.clinical.attributes.push(column);
}

pub fn session(study: Study) -> Session {
    let mut session = Session::new(cli::bundle()).unwrap();
    replace_study(&mut session, study);
    session
}

/// Keeps the samples in the order in which they were made, and whatever was added to the session.
pub fn replace_study(session: &mut Session, study: Study) {
    session.reading = Rc::new(Reading { study: Rc::new(study), ..Reading::default() });
}

pub fn add(session: &mut Session, role: &str, text: &str) -> Result<String> {
    session.add(&Source::from_bytes(format!("own-{role}.tsv"), text).with_kind(role))
}

/// Keeps a ranking as an earlier result, and gives its name in the library.
pub fn add_ranking(session: &mut Session, scores: impl IntoIterator<Item = (String, f64)>) -> String {
    let mut findings = Findings::default();
    findings.rankings.push(Ranking::new("Own", ScoreKind::Strength, scores));
    let earlier = Run { findings: Rc::new(findings), ..run(session, "survival", &[]) };
    format!("Own (result {})", 1 + session.keep(None, earlier).unwrap())
}

/// What a view shows, before it is drawn.
pub struct Seen {
    pub exhibits: Vec<Exhibit>,
}

pub fn look(session: &Session, scope: &Scope, view: &str, settings: &[(&str, &str)]) -> Result<Seen> {
    (session.catalogue.view(view, scope).unwrap().prepare)(&mut Form::new(scope, &values(settings)))?(scope)
        .map(|exhibits| Seen { exhibits })
}

pub fn explore(session: &Session, view: &str, settings: &[(&str, &str)]) -> Seen {
    look(session, &session.scope(None), view, settings).unwrap()
}

impl Seen {
    /// The lines above a chart.
    pub fn notes(&self, name: &str) -> String {
        let notes = self.exhibits.iter().find_map(|exhibit| match exhibit {
            Exhibit::Figure(figure) if figure.name == name => match &figure.content {
                FigureContent::Chart(chart) => Some(chart.notes.join("\n")),
                _ => None,
            },
            _ => None,
        });
        notes.unwrap_or_else(|| panic!("there is no chart {name}, but: {}", self.words()))
    }

    /// The first p-value above a chart, or NaN.
    pub fn p(&self, name: &str) -> f64 {
        let notes = self.notes(name);
        notes.split_once("p = ").map_or(f64::NAN, |(_, rest)| rest.lines().next().unwrap().parse().unwrap())
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        self.exhibits.iter().find_map(|exhibit| match exhibit {
            Exhibit::Table(table) if table.name == name => Some(table),
            _ => None,
        })
    }

    /// Notes and cautions.
    pub fn words(&self) -> String {
        let words = self.exhibits.iter().filter_map(|exhibit| match exhibit {
            Exhibit::Note(text) | Exhibit::Caution(text) => Some(text.clone()),
            Exhibit::Figure(figure) => match &figure.content {
                FigureContent::Chart(chart) => Some(chart.notes.join("\n")),
                _ => None,
            },
            _ => None,
        });
        words.collect::<Vec<_>>().join("\n")
    }
}
