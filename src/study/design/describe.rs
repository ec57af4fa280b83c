//! A design in words.

use serde::{Deserialize, Serialize};

use super::{Design, Group};
use crate::study::Study;

/// Samples that take no part, for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Reads well before a count, as in "normal tissue (59)".
    pub reason: String,
    pub count: usize,
    /// In survival, whether they had the event, if they are several and alike in that.
    pub all_had_event: Option<bool>,
}

impl LeftOut {
    /// Adds to the tally of a reason.
    pub fn note(tally: &mut Vec<Self>, reason: &str, count: usize) {
        match tally.iter_mut().find(|earlier| earlier.reason == reason) {
            Some(earlier) => earlier.count += count,
            None if count > 0 => tally.push(Self { reason: reason.into(), count, all_had_event: None }),
            None => {}
        }
    }

    /// Adds patients with their events, where those are known.
    pub fn note_patients(tally: &mut Vec<Self>, reason: &str, events: &[Option<bool>]) {
        let Some(&first) = events.first() else { return };
        let are_alike = events.len() > 1 && events.iter().all(|&event| event == first);
        tally.push(Self { reason: reason.into(), count: events.len(), all_had_event: first.filter(|_| are_alike) });
    }

    /// "Left out: normal tissue (59), no time (45, all censored)."
    pub fn sentence(tally: &[Self]) -> Option<String> {
        let describe = |Self { reason, count, all_had_event }: &Self| match all_had_event {
            None => format!("{reason} ({count})"),
            Some(true) => format!("{reason} ({count}, all with the event)"),
            Some(false) => format!("{reason} ({count}, all censored)"),
        };
        let reasons: Vec<String> = tally.iter().map(describe).collect();
        (!reasons.is_empty()).then(|| format!("Left out: {}.", reasons.join(", ")))
    }
}

impl Group {
    /// "513 tumour samples"
    pub fn counted(&self) -> String {
        let kind = if self.name == "all" { String::new() } else { format!(" {}", self.name) };
        format!("{}{kind} sample{}", self.samples.len(), if self.samples.len() == 1 { "" } else { "s" })
    }
}

impl Design {
    pub fn covariate_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.terms.iter().map(|(term, _)| term.source.as_str()).collect();
        names.dedup();
        names
    }

    /// The names of the strata's columns and of the covariates.
    pub fn adjusted_for(&self) -> Vec<&str> {
        self.strata.columns.iter().map(String::as_str).chain(self.covariate_names()).collect()
    }

    /// Who was compared and who was left out, in one line.
    pub fn describe(&self, study: &Study) -> String {
        let sized = |group: &Group| format!("{} ({})", group.name, group.samples.len());
        let mut line = match &self.groups[..] {
            [only] => format!("{} {}", self.used_for.as_deref().unwrap_or("Analysed:"), only.counted()),
            [case, control] => format!("Compared: {} with {}", sized(case), sized(control)),
            all => format!("Compared: {}", all.iter().map(sized).collect::<Vec<_>>().join(", ")),
        };
        match self.patients_in_several_groups(study).len() {
            0 => {}
            _ if self.is_paired => line += ", in pairs",
            1 => line += ", with 1 patient in more than one group",
            count => line += &format!(", with {count} patients in more than one group"),
        }
        if !self.strata.columns.is_empty() {
            line += &format!(", within each {}", self.strata.columns.join(" and "));
        }
        if !self.terms.is_empty() {
            line += &format!(", adjusted for {}", self.covariate_names().join(", "));
        }
        // Those who took no part in this may well have taken part in the rest.
        if self.used_for.is_some() {
            return line + ".";
        }
        format!("{line}. {}", LeftOut::sentence(&self.left_out).unwrap_or("Nobody was left out.".into()))
    }

    /// A sentence for a methods section, with a space before it, on what [`Self::adjusted`] did; or nothing.
    pub fn describe_adjustment(&self) -> String {
        let names = self.adjusted_for();
        if names.is_empty() {
            return String::new();
        }
        format!(" The effects of {} were first removed from each gene by least squares.", names.join(", "))
    }
}
