//! One gene or score in the groups of any clinical column: the figure and its tests.

use std::collections::BTreeMap;

use crate::{
    Result,
    contract::{Boxes, Exhibit, Form, Sampling, Scope, covariates::is_explanatory, names_a_contrast, tumour_level},
    error, fail,
    stats::{
        basic::{pick, welch},
        moderated::Solver,
    },
    study::{Attribute, Design, Group, Study, fold, rounded},
};

/// More groups than this cannot be read in one figure.
const MOST_GROUPS: usize = 40;
const MOST_BY_DEFAULT: usize = 10;
const LEAST_PAIRS: usize = 3;

pub fn design_of(scope: &Scope) -> Result<&Design> {
    scope.findings.design.as_ref().ok_or_else(|| error!("This result has no samples to draw."))
}

pub fn expression_label(study: &Study) -> &'static str {
    if study.depths.iter().any(Option::is_some) { "Log2 counts per million" } else { "Expression (log2)" }
}

/// Whether a column has a few groups, each of which can have a colour.
pub fn is_drawable(column: &Attribute) -> bool {
    column.is_category() && column.has_more_levels(1) && !column.has_more_levels(MOST_BY_DEFAULT)
}

/// Tumour against normal, or else a column that is named for the study's groups, or else the first with a few.
pub fn default_column(form: &Form) -> Option<String> {
    let study = &form.scope.study;
    let columns = || study.clinical.attributes.iter().filter(|column| is_drawable(column));
    let explanatory = || columns().filter(|column| is_explanatory(column, form));
    let found = columns()
        .find(|column| tumour_level(study, column).is_some())
        .or_else(|| explanatory().find(|column| names_a_contrast(column)))
        .or_else(|| explanatory().min_by_key(|column| column.levels().len()));
    found.map(|column| column.name.clone())
}

/// Numbers by size, and words by the alphabet, which also puts the stages I to IV in order.
pub fn levels_in_order(column: &Attribute) -> Vec<&str> {
    let mut levels: Vec<&str> = column.levels().into_iter().map(|(level, _)| level).collect();
    let size = |level: &str| level.parse::<f64>().unwrap_or(f64::INFINITY);
    levels.sort_by(|a, b| size(a).total_cmp(&size(b)).then_with(|| fold(a).cmp(&fold(b))));
    levels
}

/// The column's groups, with normal tissue or the chosen reference first.
pub fn groups(study: &Study, column: &Attribute) -> Result<Vec<Group>> {
    if column.has_more_levels(MOST_GROUPS) {
        fail!(
            "\"{}\" has over {MOST_GROUPS} values, which is too many to be groups. Choose another column.",
            column.name
        );
    }
    let group = |name: &str| Group { name: name.into(), samples: column.samples_with(name) };
    let mut groups: Vec<Group> = levels_in_order(column).into_iter().map(group).collect();
    groups.sort_by_key(|group| {
        let is_normal = group.samples.iter().all(|&sample| study.is_normal[sample]);
        !(is_normal || study.clinical.reference(column) == Some(&group.name))
    });
    Ok(groups)
}

/// A design whose controls are the column's first group. Without a column, it has everyone in one.
pub fn design(study: &Study, column: Option<&Attribute>, sampling: &Sampling) -> Result<Design> {
    let Some(column) = column else { return sampling.design(study, vec![sampling.everyone(study)]) };
    let mut design = sampling.design(study, groups(study, column)?)?;
    design.groups.retain(|group| !group.samples.is_empty());
    if design.groups.len() > 1 {
        design.groups.swap(0, 1);
    }
    if design.has_only_pairs(study) && design.groups.len() == 2 {
        design.pair(study)?;
    }
    Ok(design)
}

/// The controls, the cases, and then the rest.
pub fn drawn_groups(design: &Design) -> Vec<Group> {
    let mut groups = design.groups.clone();
    if groups.len() > 1 {
        groups.swap(0, 1);
    }
    groups
}

pub struct Plot<'a> {
    pub study: &'a Study,
    pub design: &'a Design,
    /// The name of the column that makes the groups.
    pub column: &'a str,
    /// For each sample of the study.
    pub values: &'a [f32],
}

impl Plot<'_> {
    pub fn figure(&self, file: &str, subject: &str, unit: &str, notes: Vec<String>) -> Exhibit {
        let by_strata = self.paired_by_strata();
        let study = by_strata.as_ref().unwrap_or(self.study);
        let groups = drawn_groups(self.design);
        let joins_patients = groups.len() > 1 && self.design.clone().pair(study).is_ok();
        let mut chart = Boxes { study, groups: &groups, values: self.values, joins_patients }.chart(self.column, unit);
        chart.notes = notes;
        let lines = if joins_patients { " Lines join pairs." } else { "" };
        let unadjusted = if self.design.adjusted_for().is_empty() { "" } else { " The values drawn are not adjusted." };
        let caption = format!("{}{lines}{unadjusted} {}", Boxes::READING, self.design.describe(self.study));
        let title = if self.column.is_empty() { subject.into() } else { format!("{subject} by {}", self.column) };
        Exhibit::figure(file, title, caption, chart).of_patients()
    }

    /// The samples with each stratum as one patient, if no stratum has two samples of a group.
    fn paired_by_strata(&self) -> Option<Study> {
        let has_one_of_each = |group: &Group| {
            let mut counts = BTreeMap::<usize, usize>::new();
            self.design
                .strata_of(&group.samples)
                .into_iter()
                .for_each(|stratum| *counts.entry(stratum).or_default() += 1);
            counts.len() == group.samples.len()
        };
        self.design.groups.iter().all(has_one_of_each).then(|| Study {
            samples: self.study.samples.clone(),
            patients: self.design.strata.labels.clone(),
            ..Study::default()
        })
    }

    /// The test of all groups and, if only some patients are in both of two, that of the pairs alone.
    pub fn tests(&self) -> Vec<String> {
        let design = self.design;
        if design.groups.len() < 2 {
            return Vec::new();
        }
        let mut notes = vec![self.test(design)];
        let mut pairs = design.clone();
        if design.groups.len() == 2
            && !design.is_paired
            && pairs.pair(self.study).is_ok()
            && pairs.case().samples.len() >= LEAST_PAIRS
        {
            notes.push(format!("In the {} pairs alone, {}", pairs.case().samples.len(), self.test(&pairs)));
        }
        if let Some(evidence) = design.unlike_units(self.study, design.case()) {
            notes = vec![format!("No test, since the groups seem to be in different units: {evidence}")];
        }
        notes
    }

    fn test(&self, design: &Design) -> String {
        let model = design.model_of_groups(self.study);
        let fit = Solver::new(&model).fit(self.values);
        if !fit.is_testable() {
            return "No test: the values do not vary, the samples are too few, or the groups follow from what is adjusted for"
                .into();
        }
        let names = design.adjusted_for().join(", ");
        let adjusted = if names.is_empty() { String::new() } else { format!(", adjusted for {names}") };
        if design.groups.len() > 2 {
            return format!(
                "Any difference among the {} groups: p = {} (F test{adjusted})",
                design.groups.len(),
                fit.joint_p()
            );
        }
        let [cases, controls] = [design.case(), design.control()].map(|group| pick(self.values, &group.samples));
        let (welch_t, welch_p) = welch(&cases, &controls);
        let (p, test) = match (design.is_paired, names.is_empty()) {
            (true, _) => (fit.joint_p(), "paired t-test"),
            (false, true) if welch_t.is_finite() => (welch_p, "Welch's t-test"),
            (false, _) => (fit.joint_p(), "linear model"),
        };
        let (case, control) = (&design.case().name, &design.control().name);
        format!("{case} minus {control}: {}, p = {p} ({test}{adjusted})", rounded(fit.estimate()))
    }
}
