//! What the user decided, what was decided for them, and what is still to ask.
//!
//! A decision can have subjects, such as a cohort or an event code. The page gives each its own key, `flag/subject`;
//! a flag and a recipe say `subject=value,subject=value`.

use std::{collections::BTreeSet, ops::RangeInclusive};

use crate::{
    Error, Result,
    contract::{Control, Offer, Values, Widget, field::parse_number},
    error,
    formats::cells::slug,
    study::{Attribute, Clinical, fold},
};

/// Marks decisions that come from a recipe.
const REPLAYED: &str = "replayed";

/// A recipe's decisions, ready to read its files again.
///
/// A recipe records each guess that version 0.1.0 did not make. Where it says nothing, that version's reading holds.
pub fn replaying(import: &Values) -> Values {
    let mut decisions = import.clone();
    if !import.is_empty() {
        decisions.insert(REPLAYED.into(), "true".into());
    }
    decisions
}

/// One `subject=value` that the user gave.
#[derive(Clone)]
pub struct Given {
    pub subject: String,
    pub value: String,
    /// Whether it stood in a list, as in a flag. The page gives each its own key, and spells the subject exactly.
    pub is_listed: bool,
}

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
            _ => (self.key_of(subject), format!("{}: {subject}", self.label)),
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

    /// The page's key for a subject.
    pub fn key_of(&self, subject: &str) -> String {
        format!("{}/{subject}", self.key)
    }

    fn position(&self, value: &str, values: &[&str]) -> Result<usize> {
        let refusal = || self.refusal(format!("There is no \"{}\". Choose from: {}.", value.trim(), values.join(", ")));
        values.iter().position(|known| slug(known) == slug(value)).ok_or_else(refusal)
    }

    pub fn refusal(&self, problem: impl std::fmt::Display) -> Error {
        error!("{problem}").in_setting(self.key, self.label)
    }
}

impl<T: Copy + PartialEq> Choice<T> {
    pub fn control(&self, subject: &str, meaning: Option<T>) -> Control {
        let offers = self.options.iter().filter(|(_, label, _)| !label.is_empty());
        let offers = offers.map(|(value, label, _)| Offer::new(*value, *label)).collect();
        self.flag.control(
            subject,
            Widget::Select { offers },
            meaning.map_or("", |meaning| self.spelling(meaning).value),
        )
    }

    /// An option without a label is only for recipes.
    pub fn values(&self) -> Vec<&'static str> {
        self.options.iter().map(|(value, ..)| *value).collect()
    }

    pub fn meaning(&self, value: &str) -> Result<T> {
        let position = self.flag.position(value, &self.values())?;
        let (_, _, meaning) = self.options[position];
        Ok(meaning)
    }

    /// The value and the label of a meaning.
    pub fn spelling(&self, meaning: T) -> Spelling {
        let (value, label) = self
            .options
            .iter()
            .find(|(_, _, listed)| *listed == meaning)
            .map_or(("", ""), |&(value, label, _)| (value, label));
        Spelling { value, label }
    }
}

pub fn select<'a>(values: impl IntoIterator<Item = &'a str>) -> Widget {
    Widget::Select { offers: values.into_iter().map(|value| Offer::new(value, value)).collect() }
}

pub struct Decisions<'a> {
    given: &'a Values,
    pub controls: Vec<Control>,
    /// Questions that withhold a part of the study, such as one outcome, and not all of it.
    pub doubts: Vec<Control>,
    pub recorded: Values,
    /// Defaults that the files' format gives for another step's decisions.
    suggested: Values,
    /// The flag and subject of each listed decision that found what it names.
    used: BTreeSet<(&'static str, String)>,
}

impl<'a> Decisions<'a> {
    pub fn new(given: &'a Values) -> Self {
        let (controls, doubts, recorded, suggested, used) = Default::default();
        Self { given, controls, doubts, recorded, suggested, used }
    }

    /// Whether they come from a recipe. See [`replaying`].
    pub fn is_replay(&self) -> bool {
        self.given.contains_key(REPLAYED)
    }

    pub fn is_open(&self) -> bool {
        self.controls.iter().any(|control| control.problem.is_some())
    }

    /// What the user gave for a flag, even if that is nothing.
    pub fn raw(&self, flag: Flag, subject: &str) -> Option<&'a str> {
        self.given.get(&flag.key_of(subject)).or(self.given.get(flag.key)).map(|value| value.trim())
    }

    pub fn given(&self, flag: Flag) -> Option<&'a str> {
        self.raw(flag, "").filter(|value| !value.is_empty())
    }

    /// What the page gave for a flag's subjects.
    pub fn keyed(&self, flag: Flag) -> impl Iterator<Item = Given> + use<'a> {
        let start = flag.key_of("");
        let entries =
            self.given.range(start.clone()..).map_while(move |(key, value)| Some((key.strip_prefix(&start)?, value)));
        let entries = entries.filter(|(_, value)| !value.trim().is_empty());
        entries.map(|(subject, value)| Given { subject: subject.into(), value: value.trim().into(), is_listed: false })
    }

    /// All that was given for a flag with these values, the page's last. A value alone has an empty subject.
    pub fn choices(&self, flag: Flag, values: &[&str]) -> Result<Vec<Given>> {
        let (text, mut all, mut start) = (self.given(flag).unwrap_or_default(), Vec::new(), 0);
        // A subject may hold commas and equals signs, and a value never does.
        for end in text.match_indices(',').map(|(at, _)| at).chain((!text.is_empty()).then_some(text.len())) {
            let (subject, value) = text[start..end].rsplit_once('=').unwrap_or(("", &text[start..end]));
            match flag.position(value, values) {
                Ok(at) => all.push(Given { subject: subject.trim().into(), value: values[at].into(), is_listed: true }),
                Err(error) if end == text.len() => return Err(error),
                Err(_) => continue,
            }
            start = end + 1;
        }
        for given in self.keyed(flag) {
            all.push(Given { value: values[flag.position(&given.value, values)?].into(), ..given });
        }
        Ok(all)
    }

    /// All that was given for a flag whose values are free text, the page's last. Semicolons part its list, and double
    /// quotes protect a name that has marks in it.
    pub fn texts(&self, flag: Flag) -> Result<Vec<Given>> {
        let mut all = Vec::new();
        for item in split_outside_quotes(self.given(flag).unwrap_or_default(), ';') {
            match split_outside_quotes(item, '=')[..] {
                [blank] if blank.trim().is_empty() => {}
                [subject, _, ..] => {
                    let (subject, value) = (unquoted(subject), unquoted(&item[subject.len() + 1..]));
                    all.push(Given { subject, value, is_listed: true });
                }
                _ => return Err(flag.refusal(format!("\"{}\" has no equals sign. {}", item.trim(), flag.help))),
            }
        }
        all.extend(self.keyed(flag));
        Ok(all)
    }

    /// Whether the page has emptied a decision, which a recipe may have made.
    pub fn is_cleared(&self, flag: Flag, subject: &str) -> bool {
        self.given.get(&flag.key_of(subject)).is_some_and(|value| value.trim().is_empty())
    }

    pub fn mark_used(&mut self, flag: Flag, given: &Given) {
        self.used.insert((flag.key, given.subject.clone()));
    }

    /// Fails if a flag names something that is not there. The page and recipes may name files that have gone since.
    pub fn refuse_unused(&self, flag: Flag, all: &[Given], what: &str) -> Result<()> {
        let is_unused = |given: &&Given| {
            let is_named = !given.subject.is_empty() && !given.subject.starts_with('@');
            given.is_listed && is_named && !self.used.contains(&(flag.key, given.subject.clone()))
        };
        match all.iter().find(is_unused).filter(|_| !self.is_replay()) {
            Some(given) => Err(flag.refusal(format!("There is no {what} \"{}\". Check its spelling.", given.subject))),
            None => Ok(()),
        }
    }

    /// What the user chose for one subject. `COLUMN:VALUE` also answers to `VALUE`.
    pub fn chosen<T: Copy + PartialEq>(&self, choice: &Choice<T>, subject: &str) -> Result<Option<T>> {
        let all = self.choices(choice.flag, &choice.values())?;
        let find = |subject: &str| all.iter().rfind(|given| fold(&given.subject) == fold(subject));
        let given =
            find(subject).or_else(|| subject.split_once(':').and_then(|(_, column)| find(column))).or_else(|| find(""));
        given.map(|given| choice.meaning(&given.value)).transpose()
    }

    /// Replaces the default of a decision that is settled later.
    pub fn suggest<T: Copy + PartialEq>(&mut self, choice: &Choice<T>, meaning: T) {
        self.suggested.insert(choice.flag.key.into(), choice.spelling(meaning).value.into());
    }

    /// The user's choice or else the one `found`, which is offered for change and recorded.
    pub fn settle<T: Copy + PartialEq>(
        &mut self,
        choice: &Choice<T>,
        subject: &str,
        found: Option<T>,
    ) -> Result<Option<T>> {
        let chosen = self.chosen(choice, subject)?;
        let found = self.suggested.get(choice.flag.key).map(|value| choice.meaning(value)).transpose()?.or(found);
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

    /// Asks a question that leaves the rest of the study usable.
    pub fn doubt(&mut self, control: Control, question: String) {
        self.controls.retain(|other| other.key != control.key);
        if self.doubts.iter().all(|other| other.key != control.key) {
            self.doubts.push(Control { problem: Some(question), value: String::new(), ..control });
        }
    }

    /// Adds a control, or moves it to the end if it is there already. An open question stays open.
    pub fn offer(&mut self, control: Control) {
        let earlier =
            self.controls.iter().position(|other| other.key == control.key).map(|at| self.controls.remove(at));
        self.controls.push(earlier.filter(|earlier| earlier.problem.is_some()).unwrap_or(control));
    }

    pub fn record(&mut self, flag: Flag, value: &str) {
        let recorded = self.recorded.entry(flag.key.into()).or_default();
        if !format!(",{recorded},").contains(&format!(",{value},")) {
            *recorded += &format!("{}{value}", if recorded.is_empty() { "" } else { "," });
        }
    }

    /// Records one of the list that [`Self::texts`] reads.
    pub fn record_text(&mut self, flag: Flag, subject: &str, value: &str) {
        let protected = |text: &str, marks: &[char]| {
            if text.contains(marks) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.into() }
        };
        let item =
            format!("{}={}", protected(subject, &['"', ';', '(', ')', '=']), protected(value, &['"', ';', '(', ')']));
        let recorded = self.recorded.entry(flag.key.into()).or_default();
        if !format!(";{recorded};").contains(&format!(";{item};")) {
            *recorded += &format!("{}{item}", if recorded.is_empty() { "" } else { ";" });
        }
    }

    pub fn number(&mut self, flag: Flag, range: RangeInclusive<f64>, default: Option<f64>) -> Result<Option<f64>> {
        let given = self
            .given(flag)
            .map(|text| parse_number(text, &range))
            .transpose()
            .map_err(|problem| flag.refusal(problem))?;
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
            Some(name) => Some(clinical.attribute(name).map_err(|problem| flag.refusal(problem))?),
        };
        let value = column.map_or("none", |column| &column.name);
        self.given(flag).inspect(|_| self.record(flag, value));
        let suitable = clinical.attributes.iter().filter(|column| suits(column)).map(|column| column.name.as_str());
        if !clinical.attributes.is_empty() {
            self.offer(flag.control("", select(["none"].into_iter().chain(suitable)), value));
        }
        Ok(column)
    }
}

/// Splits at a mark that stands outside double quotes and brackets.
fn split_outside_quotes(text: &str, mark: char) -> Vec<&str> {
    let (mut is_quoted, mut depth) = (false, 0u32);
    let is_split = |letter: char| {
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == mark && !is_quoted && depth == 0
    };
    text.split(is_split).collect()
}

/// Without the quotes around the whole of it, if it has those.
fn unquoted(text: &str) -> String {
    let inside = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inside.filter(|inside| !inside.replace("\"\"", "").contains('"')) {
        Some(inside) => inside.replace("\"\"", "\""),
        None => text.trim().into(),
    }
}

/// One option of a [`Choice`], as a flag takes it and as people read it.
pub struct Spelling {
    pub value: &'static str,
    pub label: &'static str,
}
