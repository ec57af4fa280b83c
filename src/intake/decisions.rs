//! What the user decided, what was decided for them, and what is still to ask.
//!
//! A decision can have subjects, such as a cohort or an event code. The page gives each its own key, `flag/subject`;
//! a flag and a recipe say `subject=value,subject=value`.

use std::ops::RangeInclusive;

use crate::{
    Error, Result,
    contract::{Control, Offer, Values, Widget, field::parse_number},
    error,
    study::{Attribute, Clinical, fold},
};

#[derive(Clone, Copy)]
pub struct Flag {
    pub key: &'static str,
    label: &'static str,
    help: &'static str,
    /// Otherwise the recipe has it only if the user gave it, so that a file saved another way still fits the recipe.
    is_always_recorded: bool,
}

/// A flag with its (value, label, meaning) options.
pub struct Choice<T: 'static> {
    pub flag: Flag,
    options: &'static [(&'static str, &'static str, T)],
}

impl Flag {
    pub const fn new(key: &'static str, label: &'static str, help: &'static str) -> Self {
        Self { key, label, help, is_always_recorded: false }
    }

    pub const fn always_recorded(self) -> Self {
        Self { is_always_recorded: true, ..self }
    }

    pub const fn of<T>(self, options: &'static [(&'static str, &'static str, T)]) -> Choice<T> {
        Choice { flag: self, options }
    }

    pub fn control(&self, subject: &str, widget: Widget, value: &str) -> Control {
        let (key, label) = match subject {
            "" => (self.key.into(), self.label.into()),
            _ => (format!("{}/{subject}", self.key), format!("{}: {subject}", self.label)),
        };
        let (help, value) = (self.help.into(), value.into());
        Control {
            key,
            label,
            help,
            widget,
            value,
            is_optional: false,
            is_advanced: false,
            is_shown: true,
            problem: None,
        }
    }

    pub fn refusal(&self, problem: impl std::fmt::Display) -> Error {
        error!("{problem}").in_setting(self.key, self.label)
    }
}

impl<T: Copy + PartialEq> Choice<T> {
    pub fn control(&self, subject: &str, meaning: Option<T>) -> Control {
        let offers = self.options.iter().map(|option| Offer::new(option.0, option.1)).collect();
        self.flag.control(subject, Widget::Select { offers }, meaning.map_or("", |meaning| self.spelling(meaning).0))
    }

    /// The value and the label of a meaning.
    pub fn spelling(&self, meaning: T) -> (&'static str, &'static str) {
        self.options.iter().find(|option| option.2 == meaning).map_or(("", ""), |option| (option.0, option.1))
    }
}

pub fn select<'a>(values: impl IntoIterator<Item = &'a str>) -> Widget {
    Widget::Select { offers: values.into_iter().map(|value| Offer::new(value, value)).collect() }
}

pub struct Decisions<'a> {
    given: &'a Values,
    pub controls: Vec<Control>,
    pub recorded: Values,
}

impl<'a> Decisions<'a> {
    pub fn new(given: &'a Values) -> Self {
        Self { given, controls: Vec::new(), recorded: Values::new() }
    }

    pub fn is_open(&self) -> bool {
        self.controls.iter().any(|control| control.problem.is_some())
    }

    /// What the user gave for a flag, even if that is nothing.
    pub fn raw(&self, flag: Flag, subject: &str) -> Option<&'a str> {
        let own = self.given.get(&format!("{}/{subject}", flag.key));
        own.or(self.given.get(flag.key)).map(|value| value.trim())
    }

    pub fn given(&self, flag: Flag) -> Option<&'a str> {
        self.raw(flag, "").filter(|value| !value.is_empty())
    }

    /// What the user chose for one subject. `COLUMN:VALUE` also answers to `VALUE`.
    pub fn chosen<T: Copy + PartialEq>(&self, choice: &Choice<T>, subject: &str) -> Result<Option<T>> {
        let Some(text) = self.raw(choice.flag, subject).filter(|text| !text.is_empty()) else { return Ok(None) };
        let meaning = |value: &str| {
            let option = choice.options.iter().find(|option| option.0 == fold(value));
            let values: Vec<&str> = choice.options.iter().map(|option| option.0).collect();
            let refusal =
                || choice.flag.refusal(format!("There is no \"{value}\". Choose from: {}.", values.join(", ")));
            option.map(|option| option.2).ok_or_else(refusal)
        };
        if !text.contains('=') {
            return meaning(text).map(Some);
        }
        // A subject may hold commas and equals signs, and a value never does.
        let (mut pairs, mut start) = (Vec::new(), 0);
        for end in text.match_indices(',').map(|comma| comma.0).chain([text.len()]) {
            match text[start..end].rsplit_once('=').map(|(named, value)| (fold(named), meaning(value))) {
                Some((named, value)) if value.is_ok() || end == text.len() => pairs.push((named, value?)),
                _ => continue,
            }
            start = end + 1;
        }
        let find = |subject: &str| pairs.iter().find(|pair| pair.0 == fold(subject)).map(|pair| pair.1);
        Ok(find(subject).or_else(|| find(subject.split_once(':')?.1)))
    }

    /// The user's choice or else the one `found`, which is offered for change and recorded.
    pub fn settle<T: Copy + PartialEq>(
        &mut self,
        choice: &Choice<T>,
        subject: &str,
        found: Option<T>,
    ) -> Result<Option<T>> {
        let chosen = self.chosen(choice, subject)?;
        let control = choice.control(subject, chosen.or(found));
        if chosen.is_some() || choice.flag.is_always_recorded {
            let value = &control.value;
            self.record(choice.flag, &if subject.is_empty() { value.into() } else { format!("{subject}={value}") });
        }
        self.offer(control);
        Ok(chosen.or(found))
    }

    pub fn settle_or<T: Copy + PartialEq>(&mut self, choice: &Choice<T>, subject: &str, default: T) -> Result<T> {
        Ok(self.settle(choice, subject, Some(default))?.unwrap_or(default))
    }

    /// Makes the latest control an open question.
    pub fn ask(&mut self, question: String) {
        self.controls.last_mut().expect("a question follows its control").problem = Some(question);
    }

    /// Adds a control, or moves it to the end if it is there already. An open question stays open.
    pub fn offer(&mut self, control: Control) {
        let earlier = self.controls.iter().position(|own| own.key == control.key).map(|at| self.controls.remove(at));
        self.controls.push(earlier.filter(|earlier| earlier.problem.is_some()).unwrap_or(control));
    }

    pub fn record(&mut self, flag: Flag, value: &str) {
        let recorded = self.recorded.entry(flag.key.into()).or_default();
        if !format!(",{recorded},").contains(&format!(",{value},")) {
            *recorded += &format!("{}{value}", if recorded.is_empty() { "" } else { "," });
        }
    }

    pub fn number(&mut self, flag: Flag, range: RangeInclusive<f64>, default: Option<f64>) -> Result<Option<f64>> {
        let given =
            self.given(flag).map(|text| parse_number(text, &range)).transpose().map_err(|own| flag.refusal(own))?;
        given.inspect(|number| self.record(flag, &number.to_string()));
        let value = given.or(default).map(|number| number.to_string()).unwrap_or_default();
        self.offer(flag.control("", Widget::Number { min: *range.start(), max: *range.end() }, &value));
        Ok(given.or(default))
    }

    /// A clinical column, or none. The page offers those that `suits`.
    pub fn column<'c>(
        &mut self,
        flag: Flag,
        clinical: &'c Clinical,
        suits: fn(&Attribute) -> bool,
        default: Option<&'c Attribute>,
    ) -> Result<Option<&'c Attribute>> {
        let column = match self.given(flag) {
            None => default,
            Some(name) if fold(name) == "none" => None,
            Some(name) => Some(clinical.attribute(name).map_err(|own| flag.refusal(own))?),
        };
        let value = column.map_or("none", |column| &column.name);
        self.given(flag).inspect(|_| self.record(flag, value));
        let suitable = clinical.attributes.iter().filter(|own| suits(own)).map(|own| own.name.as_str());
        if !clinical.attributes.is_empty() {
            self.offer(flag.control("", select(["none"].into_iter().chain(suitable)), value));
        }
        Ok(column)
    }
}
