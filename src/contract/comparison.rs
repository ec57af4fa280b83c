//! Groups for the analyses that compare levels in a linear model.

use std::collections::BTreeMap;

use super::{Control, Declared, Form, Groups, Sampling, Values, Widget, check_units, field};
use crate::{
    Result,
    study::{Attribute, Design, Group, Study, Tissue},
};

/// The settings of [`Groups`] that only a comparison has.
const CONTRAST_KEYS: [&str; 4] = ["case", "control", "paired", "any-units"];

impl Groups {
    /// The cases, the controls, and then any `more` groups.
    ///
    /// Experiments are often paired by something other than a patient. So where pairs are asked for and no patient is
    /// in both groups, the one column that pairs every case with a control serves as strata, which is the same model.
    pub fn design_with(mut self, study: &Study, more: Vec<Group>) -> Result<Design> {
        if self.paired
            && let Some(column) = self.pairing_column(study)
        {
            self.paired = false;
            self.sampling.strata = vec![column.clone()];
        }
        if more.is_empty() {
            return self.design(study);
        }
        // The two main groups must be fit to compare on their own.
        self.design(study)?;
        let mut design = self.sampling.design(study, [vec![self.case, self.control], more].concat())?;
        if self.paired {
            design.pair(study)?;
        }
        design.groups.retain(|group| !group.samples.is_empty());
        for group in design.groups[2..].iter().filter(|_| !self.any_units) {
            check_units(&design, study, group)?;
        }
        Ok(design)
    }

    fn pairing_column<'a>(&self, study: &'a Study) -> Option<&'a Attribute> {
        let mut design = Design::new(study, vec![self.case.clone(), self.control.clone()]);
        design.keep_tissue(study, Tissue::Tumour);
        if design.clone().pair(study).is_ok() {
            return None;
        }
        let pairs_everyone = |column: &&Attribute| {
            let mut counts = BTreeMap::<&Option<String>, [usize; 2]>::new();
            for (side, group) in design.groups.iter().enumerate() {
                group.samples.iter().for_each(|&sample| counts.entry(&column.values[sample]).or_default()[side] += 1);
            }
            counts.len() > 1 && counts.iter().all(|(value, sides)| value.is_some() && *sides == [1, 1])
        };
        match study.clinical.attributes.iter().filter(pairs_everyone).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    }
}

/// Two groups if any are named, and otherwise the whole cohort.
pub enum MaybeGroups {
    Groups(Box<Groups>),
    Cohort(Sampling),
}

impl MaybeGroups {
    pub fn design(self, study: &Study) -> Result<Design> {
        match self {
            Self::Groups(groups) => groups.design_with(study, Vec::new()),
            Self::Cohort(sampling) => sampling.design(study, vec![sampling.everyone(study)]),
        }
    }
}

impl Declared for MaybeGroups {
    fn read(form: &mut Form) -> Option<Self> {
        let is_compared = match form.given("group") {
            Some(column) => !column.is_empty(),
            None => CONTRAST_KEYS.iter().any(|key| form.given(key).is_some()),
        };
        let help = "To compare two groups, the clinical column that names them.";
        if is_compared {
            let groups = Groups::read(form);
            for control in form.controls.iter_mut().filter(|control| control.key == "group") {
                (control.is_optional, control.help) = (true, help.into());
            }
            return Some(Self::Groups(Box::new(groups?)));
        }
        field::column("Group by", Attribute::is_category).optional().read(form, "group", help);
        // The settings of the groups are declared even while hidden, since the command line makes its flags from them.
        let values = Values::new();
        let mut of_groups = Form::new(form.scope, &values);
        Groups::read(&mut of_groups);
        for control in of_groups.controls.into_iter().filter(|control| CONTRAST_KEYS.contains(&control.key.as_str())) {
            let value = if matches!(control.widget, Widget::Switch) { "false" } else { "" };
            form.controls.push(Control { value: value.into(), is_shown: false, problem: None, ..control });
        }
        Sampling::read(form).map(Self::Cohort)
    }
}
