//! A result, with everything that it came from.

use std::rc::Rc;

use super::{Reading, Recipe};
use crate::{
    Result,
    contract::{AnalysisInfo, Input},
    formats::{gene_names::GeneNames, source::Source},
    intake::readers,
    methods::findings::Account,
    study::{Endpoint, Entry, Findings, LeftOut, Maker, Origin, Resource, SampleScores, Study},
};

/// A result, with everything that it came from.
///
/// Whatever a result shows or exports follows from these fields alone, so nothing that is done later changes it.
#[derive(Clone)]
pub struct Run {
    pub(crate) info: AnalysisInfo,
    /// What repeats it.
    pub recipe: Recipe,
    pub(crate) reading: Rc<Reading>,
    /// The samples of the reading that the analysis was given.
    pub study: Rc<Study>,
    pub(crate) endpoint: Option<Endpoint>,
    /// The resources that the analysis used, each with its role.
    pub(crate) inputs: Vec<Input>,
    /// The user's files and earlier results that its views take by default, such as the known genes.
    pub(crate) at_hand: Vec<Rc<Entry>>,
    /// What the analysis computed.
    pub findings: Rc<Findings>,
    pub(crate) seed: u64,
    /// False for early findings of a job that goes on, or was cancelled.
    pub(crate) is_complete: bool,
}

impl Run {
    /// Who was compared and who was left out, in one line.
    pub fn compared(&self) -> Option<String> {
        let mut design = self.findings.design.clone()?;
        let outside = self.reading.study.samples.len() - self.study.samples.len();
        let setting = |key: &str| self.recipe.settings.get(key).map_or("", String::as_str).replace(',', ", ");
        let reason = match setting("subset-column").as_str() {
            column if column.is_empty() || setting("subset").contains('=') => {
                format!("outside the subset {}", setting("subset"))
            }
            column => format!("outside the subset {} of {column}", setting("subset")),
        };
        LeftOut::note(&mut design.left_out, &reason, outside);
        Some(design.describe(&self.study))
    }

    /// The same with the column of its groups, unless it took the whole cohort.
    fn chosen_samples(&self) -> Option<String> {
        let setting = |key: &str| self.recipe.settings.get(key).filter(|value| !value.is_empty());
        match setting("group") {
            Some(column) => Some(format!("The groups are those of the column \"{column}\". {}", self.compared()?)),
            None => setting("subset").and(self.compared()),
        }
    }

    fn failed_samples(&self) -> Option<String> {
        let samples = self.findings.design.as_ref()?.samples();
        let failed =
            samples.iter().filter(|&&sample| self.study.preparation.failed.contains(&self.study.keys[sample])).count();
        (failed > 0).then(|| {
            format!(
                "{failed} of these samples may have failed, and a single one can reorder a ranking. The review of the study \
                 names them: leave them out there, and compare."
            )
        })
    }

    /// What a reader must know: the study's caveat, any input from other data, and the method's own cautions.
    pub fn cautions(&self) -> Vec<String> {
        let foreign = self.inputs.iter().filter_map(Input::foreign_note);
        let of_study = self.reading.caveat.iter().cloned().chain(self.failed_samples());
        of_study.chain(foreign).chain(self.findings.cautions.iter().cloned()).collect()
    }

    /// Its rankings, scores, modules, account and products, as entries of the library.
    pub(super) fn outputs(&self, index: usize) -> Result<Vec<Rc<Entry>>> {
        let mut entries = Vec::new();
        for (at, ranking) in self.findings.rankings.iter().enumerate() {
            entries.push(self.output(index, &ranking.name, move |findings, _| findings.rankings[at].clone()));
        }
        for (at, scores) in self.findings.scores.iter().enumerate() {
            let name = format!("{} {}", self.info.name, scores.name);
            entries
                .push(self.output(index, &name, move |findings, study| SampleScores::new(&findings.scores[at], study)));
        }
        for (at, modules) in self.findings.modules.iter().enumerate() {
            entries.push(self.output(index, &modules.name, move |findings, _| findings.modules[at].clone()));
        }
        let (info, findings, study) = (self.info, self.findings.clone(), self.study.clone());
        let samples = self.chosen_samples().unwrap_or_default();
        let name = format!("{} (result {})", info.name, index + 1);
        entries.push(Entry::new(&name, &name, self.origin(index, info.name), move || {
            Account::new(info, &findings, &study, &samples)
        }));
        for product in &self.findings.products {
            let source =
                Source::from_bytes(format!("result-{}-{}", index + 1, product.file_name), product.text.as_str());
            // A product spells its genes as the study does, so none is an alias.
            entries.extend(readers::entries(&source, &GeneNames::default(), &self.origin(index, &product.file_name))?);
        }
        let recipe: Rc<str> = self.recipe.to_json().into();
        Ok(entries.into_iter().map(|entry| Rc::new(entry.made_by(recipe.clone()))).collect())
    }

    fn output<T: Resource>(
        &self,
        index: usize,
        output: &str,
        take: impl Fn(&Findings, &Study) -> T + 'static,
    ) -> Entry {
        let (name, findings, study) =
            (format!("{output} (result {})", index + 1), self.findings.clone(), self.study.clone());
        Entry::new(&name, &name, self.origin(index, output), move || Ok(take(&findings, &study)))
    }

    fn origin(&self, index: usize, output: &str) -> Origin {
        Origin::Result(Maker { result: Some(index), analysis: self.info.id.into(), output: output.into() })
    }
}
