//! Sorts the results' statements under their topics, and says what was not run.

use serde::{Deserialize, Serialize};

use super::account::{Account, Support};
use crate::{
    Result,
    contract::{AnalysisInfo, Context, Form, Purpose, covariates::check_is_adjusted, field},
    fail,
    methods::{corex, differential, discern, drivers, idea, influence, programmes, sparrow},
    settings,
    study::{Findings, Link, Pick, Place, Resource, Statement, Study, Table, Target, listed},
    validate::{consensus, survival::screen},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "findings",
    name: "Findings",
    question: "What is going on in this cohort?",
    needs: "other results",
    citation: "Each part cites its own method",
    purpose: Purpose::Summarise,
    revision: 1,
};

const METHODS: [AnalysisInfo; 6] =
    [discern::INFO, sparrow::INFO, influence::INFO, idea::INFO, corex::INFO, consensus::INFO];

settings! {
    pub struct Settings {
        /// The results to sum up. By default the latest of each analysis on this study.
        accounts: Vec<Pick<Account>> = field::resources("Results").default_from(latest_of_each).and_then(|accounts, _| {
            if accounts.is_empty() {
                fail!("There is no result to sum up. Run some analyses first.");
            }
            Ok(accounts)
        }),
        /// Insists that every result was adjusted for these, separated by commas. A summary has no samples to adjust.
        _covariates: () = field::text("Adjusted for").and_then(|names, form| check_are_adjusted(&names, form)).advanced(),
    }
}

/// The consensus has no samples either.
fn check_are_adjusted(names: &str, form: &Form) -> Result<()> {
    let entries = form.inputs.iter().map(|input| &input.entry);
    let mut of_samples = entries.filter(|entry| entry.maker().is_none_or(|maker| maker.analysis != consensus::INFO.id));
    of_samples.try_for_each(|entry| check_is_adjusted(entry, names, &["covariates", "covariate-genes"], form))
}

fn latest_of_each(form: &Form) -> Option<String> {
    let main = [drivers::INFO.id, programmes::INFO.id, differential::INFO.id, screen::INFO.id];
    let latest = |analysis: &str| {
        let is_its = |pick: &Pick<Account>| pick.entry.maker().is_some_and(|maker| maker.analysis == analysis);
        Some(form.scope.library.at_hand().filter(is_its).last()?.name())
    };
    Some(main.into_iter().chain(METHODS.map(|info| info.id)).filter_map(latest).collect::<Vec<_>>().join(","))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Topic {
    Drivers,
    Programmes,
    Differences,
    Outcome,
    OtherMethods,
}

impl Topic {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Drivers => "Drivers",
            Self::Programmes => "Programmes",
            Self::Differences => "What differs",
            Self::Outcome => "What goes with outcome",
            Self::OtherMethods => "The five methods",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub topic: Topic,
    pub statement: Statement,
    /// The account whose result the links lead to.
    pub source: Option<Source>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub analysis: String,
    pub digest: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Detail {
    pub findings: Vec<Finding>,
    pub supports: Vec<Support>,
}

impl Detail {
    fn add(&mut self, topic: Topic, account: &Account, statements: impl IntoIterator<Item = Statement>) {
        let source = Some(Source { analysis: account.analysis.clone(), digest: account.digest() });
        self.findings.extend(statements.into_iter().map(|statement| Finding {
            topic,
            statement,
            source: source.clone(),
        }));
    }

    /// An analysis's summary and statements, or else why there are none.
    fn report(&mut self, topic: Topic, account: Option<&Account>, absence: Statement) {
        let Some(account) = account else {
            return self.findings.push(Finding { topic, statement: absence, source: None });
        };
        let name = Link::new(&account.name, Target::view(Place::Here, ""));
        let summary = Statement::new([name, Link::plain(format!(": {}", account.summary))]);
        self.add(topic, account, [summary].into_iter().chain(account.statements.iter().cloned()));
    }
}

fn not_run(info: AnalysisInfo) -> Statement {
    let name = Link::new(info.name, Target::analysis(info.id));
    let reason =
        format!(": not run. It needs {}, and enough samples; started alone, it says what is missing.", info.needs);
    Statement::new([name, Link::plain(reason)])
}

pub async fn run(settings: Settings, context: Context) -> Result<Findings> {
    let accounts = settings.accounts.iter().map(Pick::load).collect::<Result<Vec<_>>>()?;
    let of = |analysis: &str| accounts.iter().rfind(|account| account.analysis == analysis).map(|account| &**account);
    let mut detail =
        Detail { supports: accounts.iter().map(|account| account.support.clone()).collect(), ..Detail::default() };

    let no_drivers = if context.study.assays.is_empty() {
        "No driver is claimed, since the study has no mutations or copy number. Expression alone shows programmes and their \
         regulators, and does not tell drivers from the rest."
    } else {
        "No driver is claimed. That analysis was not run, or too few tumours had lesions to test."
    };
    detail.report(Topic::Drivers, of(drivers::INFO.id), Statement::plain(no_drivers));
    let no_programmes = "No programme is described. That needs a factor of CorEx that beats chance.";
    detail.report(Topic::Programmes, of(programmes::INFO.id), Statement::plain(no_programmes));
    let no_groups = "No groups were compared. That needs tumours and normal tissue, or two groups of your choice.";
    detail.report(Topic::Differences, of(differential::INFO.id), Statement::plain(no_groups));
    detail.report(Topic::Outcome, of(screen::INFO.id), not_run(screen::INFO));
    if let Some(account @ Account { support: Support::Programmes(all), .. }) = of(programmes::INFO.id) {
        detail.add(Topic::Outcome, account, programmes::of_outcome(all));
    }
    for info in METHODS {
        detail.report(Topic::OtherMethods, of(info.id), not_run(info));
    }

    let names: Vec<String> = accounts.iter().map(|account| account.name.clone()).collect();
    let methods =
        format!("These sentences are made from the results of {}. Each result has its own methods.", listed(&names));
    let mut findings = Findings::new(summary(&context.study), methods);
    let sentences = Table::new("findings", "Findings")
        .text("topic", "", detail.findings.iter().map(|finding| finding.topic.title()))
        .text("finding", "Made from computed numbers", detail.findings.iter().map(|finding| finding.statement.text()));
    findings.tables.push(sentences);
    let described = detail.supports.iter().find_map(Support::programmes).unwrap_or_default();
    findings.tables.push(programmes::table(described));
    for support in &mut detail.supports {
        if let Support::Consensus(table) = support {
            findings.tables.push(table.clone());
            *support = Support::Nothing;
        }
    }
    findings.set_detail(&detail);
    Ok(findings)
}

fn summary(study: &Study) -> String {
    let tumours = study.tumours();
    let mut parts = vec![format!("{} tumour samples", tumours.len())];
    if tumours.len() < study.samples.len() {
        parts.push(format!("{} of normal tissue", study.samples.len() - tumours.len()));
    }
    format!(
        "What {} genes show in {}. Every q is a false discovery rate within its own analysis.",
        study.genes.len(),
        listed(&parts)
    )
}
