//! One user's work: the open study and the results so far. Both hosts are thin layers over this.

use std::{cell::RefCell, rc::Rc};

use super::{Panel, Recipe, Shown};
use crate::{
    Result,
    contract::{AnalysisInfo, Catalogue, Context, Control, Form, Offer, Purpose, Scope, Values, ViewInfo, field},
    error, fail,
    formats::{
        bundle::Bundle,
        import::{Imported, import},
        readers,
        source::Source,
    },
    job::Running,
    methods, settings,
    study::{Attribute, Entry, Findings, Library, Origin, Study},
    validate,
};

/// Every analysis, view and task.
pub fn catalogue() -> Catalogue {
    let mut catalogue = Catalogue::default();
    methods::register(&mut catalogue);
    validate::register(&mut catalogue);
    catalogue
}

settings! {
    /// The settings that every analysis has.
    struct Common {
        /// To analyse some of the samples only, the clinical column that picks them.
        subset_column: Option<Attribute> = field::column("Limit samples by", Attribute::is_category).optional().advanced(),
        /// The values of that column whose samples are kept, separated by commas.
        subset: Vec<usize> = field::several_of("Samples kept", subset_offers)
            .and_then(|levels, form| match (levels.is_empty(), form.value("subset-column").is_empty()) {
                (true, false) => Err(error!("Choose at least one value.")),
                _ => Ok(levels),
            })
            .shown_if(|form| !form.value("subset-column").is_empty() || form.given("subset").is_some_and(|given| !given.is_empty()))
            .advanced(),
        /// Fixes every random draw: the same seed gives the same bytes.
        seed: usize = field::count("Seed", 0..=u32::MAX as usize).default(1).advanced(),
    }
}

fn subset_offers(form: &Form) -> Vec<Offer> {
    let levels = form.scope.study.clinical.attribute(form.value("subset-column")).map(Attribute::levels);
    levels
        .unwrap_or_default()
        .into_iter()
        .map(|(level, count)| Offer::new(level, format!("{level} ({count})")))
        .collect()
}

impl Common {
    /// The scope as the analysis sees it.
    fn narrow(&self, scope: &Scope) -> Scope {
        let mut narrowed = Scope { seed: self.seed as u64, ..scope.clone() };
        if let Some(column) = &self.subset_column {
            let mut samples: Vec<usize> =
                self.subset.iter().flat_map(|&level| column.samples_with(column.levels()[level].0)).collect();
            samples.sort_unstable();
            samples.dedup();
            narrowed.study = Rc::new(scope.study.select(&(0..scope.study.genes.len()).collect::<Vec<_>>(), &samples));
        }
        narrowed
    }
}

/// A result, with the study and the recipe that made it.
#[derive(Clone)]
pub struct Run {
    pub info: AnalysisInfo,
    pub recipe: Recipe,
    pub study: Rc<Study>,
    pub findings: Rc<Findings>,
    pub seed: u64,
    /// False for early findings of a job that goes on, or was cancelled.
    pub is_complete: bool,
}

/// An analysis under way, for a host to drive.
pub struct Started {
    pub running: Running<Result<Run>>,
    preview: Rc<RefCell<Option<Findings>>>,
    unfinished: Run,
}

impl Started {
    /// Early findings, if there are new ones.
    pub fn take_preview(&self) -> Option<Run> {
        Some(Run { findings: Rc::new(self.preview.take()?), ..self.unfinished.clone() })
    }
}

/// Cheap to clone, so a host can work on a copy and keep the original should anything go wrong.
///
/// ```
/// use oncowire::{analysis::Session, cli, contract::Values, formats::examples::example};
///
/// let mut session = Session::new(cli::bundle())?;
/// session.open(&(example("simulated")?.files)(&session.bundle), &Values::new())?;
/// let run = cli::Driver::quiet(2)?.run(&session, "survival", &Values::new())?;
/// assert_eq!(run.findings.rankings[0].genes.len(), 1000);
/// # Ok::<(), oncowire::Error>(())
/// ```
#[derive(Clone)]
pub struct Session {
    pub catalogue: Rc<Catalogue>,
    pub bundle: Bundle,
    pub imported: Rc<Imported>,
    runs: Vec<(Run, Vec<Rc<Entry>>)>,
    bundled: Vec<Rc<Entry>>,
    added: Vec<Rc<Entry>>,
}

impl Session {
    pub fn new(bundle: Bundle) -> Result<Self> {
        let (catalogue, bundled) = (Rc::new(catalogue()), bundle.entries()?);
        Ok(Self { catalogue, bundle, imported: Rc::default(), runs: Vec::new(), bundled, added: Vec::new() })
    }

    /// Reads a study from files. Earlier results keep the study that they were made from.
    pub fn open(&mut self, sources: &[Source], decisions: &Values) -> Result<()> {
        self.imported = Rc::new(import(sources, decisions, &self.bundle)?);
        Ok(())
    }

    /// Adds a file to the library, and returns the name of its entry.
    pub fn add(&mut self, source: &Source) -> Result<String> {
        let entries = readers::entries(source, &self.bundle, Origin::User)?;
        let Some(first) = entries.first() else {
            fail!("{} cannot be read as a {}.", source.name, source.role.as_deref().unwrap_or("known kind of file"));
        };
        first.content()?;
        self.added.retain(|old| !entries.iter().any(|new| new.name == old.name && new.kind == old.kind));
        self.added.extend_from_slice(&entries);
        Ok(first.name.clone())
    }

    /// The open study, or one of the results.
    pub fn scope(&self, run: Option<usize>) -> Scope {
        let from_runs = self.runs.iter().flat_map(|(_, entries)| entries);
        let entries = self.bundled.iter().chain(&self.imported.entries).chain(&self.added).chain(from_runs);
        let library = Library { entries: entries.cloned().collect() };
        match run.map(|index| self.run(index)) {
            Some(Run { info, study, findings, seed, .. }) => Scope {
                study: study.clone(),
                library,
                findings: findings.clone(),
                analysis: info.id.into(),
                seed: *seed,
            },
            None => Scope { study: self.imported.study.clone(), library, seed: 1, ..Scope::default() },
        }
    }

    /// An analysis's settings with these values.
    pub fn form(&self, analysis: &str, values: &Values) -> Result<Vec<Control>> {
        let (analysis, scope) = (self.catalogue.analysis(analysis)?, self.scope(None));
        let mut common = Form::new(&scope, values);
        let narrowed = common.check::<Common>().map_or_else(|_| scope.clone(), |common| common.narrow(&scope));
        let mut own = Form::new(&narrowed, values);
        // The controls carry any problems.
        drop((analysis.prepare)(&mut own));
        let suits = |control: &Control| analysis.info.purpose != Purpose::Simulate || control.key == "seed";
        Ok(own.controls.into_iter().chain(common.controls.into_iter().filter(suits)).collect())
    }

    pub fn start(&self, analysis: &str, values: &Values) -> Result<Started> {
        let (analysis, scope) = (self.catalogue.analysis(analysis)?, self.scope(None));
        if scope.study.genes.is_empty() && analysis.info.purpose != Purpose::Simulate {
            fail!("There is no expression matrix. Give one with --expression.");
        }
        let mut common = Form::new(&scope, values);
        let narrowed = common.check::<Common>()?.narrow(&scope);
        let mut own = Form::new(&narrowed, values);
        let start = (analysis.prepare)(&mut own)?;
        let mut recipe = Recipe::new(analysis.info.id, self.imported.decisions.clone(), &scope.study);
        recipe.add_settings(&common)?;
        recipe.add_settings(&own)?;

        let Scope { study, library, seed, .. } = narrowed.clone();
        let unfinished = Run {
            info: analysis.info,
            recipe,
            study: study.clone(),
            findings: Rc::default(),
            seed,
            is_complete: false,
        };
        let (preview, mut run) = (Rc::<RefCell<_>>::default(), unfinished.clone());
        let running = Running::start(|job| {
            let findings = start(Context { study, library, seed, job, preview: preview.clone() });
            async move {
                let findings = findings.await?;
                run.recipe.add_tables(&findings, &run.study);
                Ok(Run { findings: Rc::new(findings), is_complete: true, ..run })
            }
        });
        Ok(Started { running, preview, unfinished })
    }

    /// Keeps a result made earlier from the open study.
    pub fn restore(&mut self, recipe: Recipe, findings: Findings) -> Result<usize> {
        let (info, scope) = (self.catalogue.analysis(&recipe.analysis)?.info, self.scope(None));
        let given = Recipe::new(info.id, Values::new(), &scope.study).inputs;
        if let Some((input, _)) = given.iter().find(|(input, digest)| recipe.inputs.get(*input) != Some(digest)) {
            fail!("The result was made from other {input} data. Give the same files and import flags as then.");
        }
        let Scope { study, seed, .. } = Form::new(&scope, &recipe.settings).check::<Common>()?.narrow(&scope);
        self.keep(None, Run { info, recipe, study, findings: Rc::new(findings), seed, is_complete: true })
    }

    /// Keeps a result, in place of another if one is named, and returns its index. Its outputs join the library.
    pub fn keep(&mut self, replaced: Option<usize>, run: Run) -> Result<usize> {
        let index = replaced.unwrap_or(self.runs.len());
        let name = |own: &str| format!("{own} (result {})", index + 1);
        let mut entries = Vec::new();
        for (at, ranking) in run.findings.rankings.iter().enumerate() {
            let (name, findings) = (name(&ranking.name), run.findings.clone());
            entries.push(Entry::new(&name, &name, Origin::Result, move || Ok(findings.rankings[at].clone())));
        }
        for (at, modules) in run.findings.modules.iter().enumerate() {
            let (name, findings) = (name(&modules.name), run.findings.clone());
            entries.push(Entry::new(&name, &name, Origin::Result, move || Ok(findings.modules[at].clone())));
        }
        for product in &run.findings.products {
            let source =
                Source::from_bytes(format!("result-{}-{}", index + 1, product.file_name), product.text.as_str());
            entries.extend(readers::entries(&source, &self.bundle, Origin::Result)?);
        }
        self.runs.splice(index..replaced.map_or(index, |index| index + 1), [(run, entries)]);
        Ok(index)
    }

    pub fn run(&self, index: usize) -> &Run {
        &self.runs[index].0
    }

    pub fn views(&self, run: Option<usize>) -> Vec<ViewInfo> {
        let scope = self.scope(run);
        self.catalogue.views.iter().map(|view| view.info).filter(|info| (info.applies)(&scope)).collect()
    }

    /// A view's settings before any study is open.
    pub fn view_controls(&self, view: &str) -> Result<Vec<Control>> {
        let (scope, values) = (self.scope(None), Values::new());
        let mut form = Form::new(&scope, &values);
        drop((self.catalogue.view(view)?.prepare)(&mut form));
        Ok(form.controls)
    }

    /// A view of the study or of a result.
    pub fn show(&self, run: Option<usize>, view: &str, values: &Values) -> Result<Shown> {
        let (view, scope) = (self.catalogue.view(view)?, self.scope(run));
        let mut form = Form::new(&scope, values);
        let exhibits = (view.prepare)(&mut form).and_then(|show| show(&scope));
        let problem = exhibits.as_ref().err().map(ToString::to_string);
        let panels = Panel::render(exhibits.unwrap_or_default().iter(), &scope.study);
        Ok(Shown { controls: form.controls, panels, problem })
    }
}
