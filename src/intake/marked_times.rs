//! Times that say themselves who was censored, as in `12+`.

use std::collections::BTreeSet;

use super::{
    Work,
    flags::PLUS_SIGNS,
    join::Joined,
    outcome_names::{Name, Pair},
};
use crate::{
    Result,
    formats::cells::number,
    study::{Attribute, counted},
};

/// A column of times whose plus signs have been taken off.
pub struct Marked {
    pub column: usize,
    has_plus: Vec<bool>,
}

/// Takes the plus signs off the times of outcomes. An age of `90+` or a stain of `3+` keeps its sign.
pub fn unmark(table: &mut Joined, work: &mut Work) -> Result<Vec<Marked>> {
    let (names, mut all) = (Name::of_all(table), Vec::new());
    for (column, (Attribute { values, .. }, name)) in table.attributes.iter_mut().zip(names).enumerate() {
        if !name.could_be_outcome_time() {
            continue;
        }
        let has_plus: Vec<bool> =
            values.iter().map(|value| value.as_ref().is_some_and(|value| value.ends_with('+'))).collect();
        if has_plus.contains(&true)
            && values.iter().flatten().all(|value| number(without_plus(value)).is_some())
            && work.decisions.settle_or(&PLUS_SIGNS, "", !work.decisions.is_replay())?
        {
            values.iter_mut().flatten().for_each(|value| value.truncate(without_plus(value).len()));
            all.push(Marked { column, has_plus });
        }
    }
    Ok(all)
}

fn without_plus(value: &str) -> &str {
    value.strip_suffix('+').unwrap_or(value).trim_end()
}

impl Marked {
    /// The events that the signs give. Nothing if only one time has a sign, since `60+` may just cap the times.
    pub fn events(&self, table: &Joined) -> Option<Vec<Option<String>>> {
        let times = || table.attributes[self.column].values.iter().zip(&self.has_plus);
        let marked: BTreeSet<_> = times().filter(|(_, has_plus)| **has_plus).map(|(time, _)| time).collect();
        let event =
            |(time, &has_plus): (&Option<String>, &bool)| time.as_ref().map(|_| u8::from(!has_plus).to_string());
        (marked.len() > 1).then(|| times().map(event).collect())
    }

    /// Puts back each sign that no censored patient explains, so that the times are refused where they are used.
    pub fn check(&self, table: &mut Joined, pairs: &[Pair], work: &mut Work) {
        let pair = pairs.iter().find(|pair| pair.time == self.column);
        let events = pair.map(|pair| table.attributes[pair.event].events().unwrap_or_default());
        let mut restored = 0;
        for (sample, time) in table.attributes[self.column].values.iter_mut().enumerate() {
            let is_unexplained = events.as_ref().is_none_or(|events| events.get(sample) == Some(&Some(true)));
            if let Some(time) = time.as_mut().filter(|_| self.has_plus[sample] && is_unexplained) {
                time.push('+');
                restored += 1;
            }
        }
        if let Some(pair) = pair.filter(|_| restored > 0) {
            work.review.caution(format!(
                "A plus sign marks a censored time, but \"{}\" gives an event for {} with that sign in \"{}\". Mend one of \
                 them.",
                table.attributes[pair.event].name,
                counted(restored, "sample"),
                table.attributes[pair.time].name
            ));
        }
    }
}
