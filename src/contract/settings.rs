//! Settings are declared once and checked at one gate.
//!
//! Whether typed in a form, passed as a flag or read from a recipe, a setting arrives as text. One pass over a
//! declaration yields both the controls to show and, if every value is valid, the typed settings.

use std::{cell::RefCell, collections::BTreeMap, marker::PhantomData, rc::Rc};

use serde::Serialize;
use tsify::Tsify;

use super::Scope;
use crate::{
    Error, Result, error,
    study::{Endpoint, Entry, Listed, Standing},
};

/// Settings as text, by key. A key that is absent takes its default.
pub type Values = BTreeMap<String, String>;

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Offer {
    pub value: String,
    pub label: String,
}

impl Offer {
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into() }
    }
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Widget {
    Text,
    Number {
        min: f64,
        max: f64,
    },
    Slider {
        min: f64,
        max: f64,
        step: f64,
    },
    Switch,
    Select {
        offers: Vec<Offer>,
    },
    /// Any number of the offers, joined by commas.
    Several {
        offers: Vec<Offer>,
    },
    /// An entry of the library. The page can add one from a file or pasted text; a flag can give a path.
    Resource {
        kind: String,
        offers: Vec<Offer>,
        several: bool,
    },
}

/// One setting as the page's form and the command line's help show it.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    pub key: String,
    pub label: String,
    pub help: String,
    pub widget: Widget,
    pub value: String,
    pub is_optional: bool,
    pub is_advanced: bool,
    /// False when other settings make this one pointless.
    pub is_shown: bool,
    pub problem: Option<String>,
}

impl Control {
    /// Its problem, if it has one, as a failure.
    pub fn error(&self) -> Option<Error> {
        Some(Error::new(self.problem.clone()?).in_setting(&self.key, &self.label))
    }

    /// The kind of library entry that it takes, if it takes one.
    pub fn resource_kind(&self) -> Option<&str> {
        match &self.widget {
            Widget::Resource { kind, .. } => Some(kind),
            _ => None,
        }
    }
}

/// A library entry that a setting names.
#[derive(Clone)]
pub struct Input {
    /// The setting's key.
    pub role: String,
    pub entry: Rc<Entry>,
    pub standing: Standing,
}

impl Input {
    /// Says so if it was computed from other data.
    pub fn foreign_note(&self) -> Option<String> {
        let Standing::Foreign(source) = &self.standing else { return None };
        Some(format!("{} comes from {source}.", self.entry.title))
    }
}

/// One pass over a declaration.
pub struct Form<'a> {
    pub scope: &'a Scope,
    given: &'a Values,
    pub controls: Vec<Control>,
    /// What the settings that are shown have picked from the library.
    pub inputs: Vec<Input>,
    /// What any setting has picked, shown or not.
    pub picked: Vec<Rc<Entry>>,
    /// The first setting that cannot be used.
    problem: Option<Error>,
    /// The first setting that was given, though others make it pointless.
    pointless: Option<Error>,
    /// The key of the setting that is being read.
    key: String,
    /// The keys whose values were asked for, so that a pointless setting can say what it depends on.
    consulted: RefCell<Vec<String>>,
}

impl<'a> Form<'a> {
    pub fn new(scope: &'a Scope, given: &'a Values) -> Self {
        let (controls, inputs, picked, key, consulted) = Default::default();
        Self { scope, given, controls, inputs, picked, problem: None, pointless: None, key, consulted }
    }

    /// The value in force of a setting declared earlier.
    pub fn value(&self, key: &str) -> &str {
        self.consulted.borrow_mut().push(key.into());
        self.control(key).map_or("", |control| &control.value)
    }

    pub fn control(&self, key: &str) -> Option<&Control> {
        self.controls.iter().find(|control| control.key == key)
    }

    /// What the user gave for any setting, if anything.
    pub fn given(&self, key: &str) -> Option<&str> {
        self.given.get(key).map(|value| value.trim())
    }

    /// The key of the setting that is being read.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The gate: typed settings, or the first problem.
    pub fn check<T: Declared>(&mut self) -> Result<T> {
        T::read(self).ok_or_else(|| self.problem.clone().expect("a setting that fails says why"))
    }

    /// Reads a group of settings from other values than the user's, and takes them into this form.
    pub fn read_from<T: Declared>(&mut self, values: &Values) -> Option<T> {
        let mut inner = Form::new(self.scope, values);
        let settings = T::read(&mut inner);
        self.controls.extend(inner.controls);
        self.inputs.extend(inner.inputs);
        self.picked.extend(inner.picked);
        self.problem = self.problem.take().or(inner.problem);
        self.pointless = self.pointless.take().or(inner.pointless);
        settings
    }

    /// Fails if a setting was given that others make pointless.
    pub fn check_nothing_is_ignored(&self) -> Result<()> {
        self.pointless.clone().map_or(Ok(()), Err)
    }

    /// The endpoint that the settings name, if they name one.
    pub fn endpoint(&self) -> Option<Endpoint> {
        self.scope.study.endpoint(self.value("time"), self.value("event")).ok()
    }

    /// Why a setting has no effect, given the keys that its being shown depends on.
    fn explain_pointless(&self, depends_on: &[String]) -> Error {
        let Some(decisive) = depends_on.iter().rev().find_map(|key| self.control(key)) else {
            return error!("This has no effect here. Leave it out.");
        };
        let state = if decisive.value.is_empty() { "empty" } else { &decisive.value };
        error!("This has no effect while \"{}\" is {state}. Change that, or leave this out.", decisive.label)
            .remedy(&decisive.key, "")
    }
}

/// A group of settings; implemented by [`settings!`](crate::settings).
pub trait Declared: Sized {
    fn read(form: &mut Form) -> Option<Self>;
}

impl Declared for () {
    fn read(_: &mut Form) -> Option<Self> {
        Some(())
    }
}

type FromForm<T> = Box<dyn Fn(&Form) -> T>;
type Parser<T> = Box<dyn Fn(&str, &Form, &mut Vec<Listed>) -> Result<T>>;

/// How one setting is offered and read. See [`super::field`] for the ready-made ones.
pub struct Field<T> {
    label: &'static str,
    widget: FromForm<Widget>,
    default: FromForm<String>,
    is_shown: FromForm<bool>,
    parse: Parser<T>,
    is_optional: bool,
    is_advanced: bool,
}

impl<T: 'static> Field<T> {
    pub fn new(
        label: &'static str,
        widget: impl Fn(&Form) -> Widget + 'static,
        parse: impl Fn(&str, &Form) -> Result<T> + 'static,
    ) -> Self {
        Self::picking(label, widget, move |text, form, _| parse(text, form))
    }

    /// A field whose parser reports the library entries that it chose.
    pub(super) fn picking(
        label: &'static str,
        widget: impl Fn(&Form) -> Widget + 'static,
        parse: impl Fn(&str, &Form, &mut Vec<Listed>) -> Result<T> + 'static,
    ) -> Self {
        Self {
            label,
            widget: Box::new(widget),
            default: Box::new(|_| String::new()),
            is_shown: Box::new(|_| true),
            parse: Box::new(parse),
            is_optional: false,
            is_advanced: false,
        }
    }

    pub fn default(self, value: impl ToString) -> Self {
        let value = value.to_string();
        self.default_from(move |_| Some(value.clone()))
    }

    /// A default that depends on the study or on earlier settings.
    pub fn default_from(self, default: impl Fn(&Form) -> Option<String> + 'static) -> Self {
        Self { default: Box::new(move |form| default(form).unwrap_or_default()), ..self }
    }

    /// Folds the setting away in the page.
    pub fn advanced(self) -> Self {
        Self { is_advanced: true, ..self }
    }

    /// Shows the setting only when it matters. Otherwise it takes its default, which must then be valid.
    pub fn shown_if(self, is_shown: impl Fn(&Form) -> bool + 'static) -> Self {
        Self { is_shown: Box::new(is_shown), ..self }
    }

    /// Lets the setting be empty.
    pub fn optional(self) -> Field<Option<T>> {
        let optional = self.with_parser(|parse| {
            Box::new(move |text, form, picks| (!text.is_empty()).then(|| parse(text, form, picks)).transpose())
        });
        Field { is_optional: true, ..optional }
    }

    /// Checks the value further, or turns it into another type.
    pub fn and_then<U: 'static>(self, next: impl Fn(T, &Form) -> Result<U> + 'static) -> Field<U> {
        self.with_parser(|parse| Box::new(move |text, form, picks| next(parse(text, form, picks)?, form)))
    }

    fn with_parser<U>(self, wrap: impl FnOnce(Parser<T>) -> Parser<U>) -> Field<U> {
        let Self { label, widget, default, is_shown, parse, is_optional, is_advanced } = self;
        Field { label, widget, default, is_shown, parse: wrap(parse), is_optional, is_advanced }
    }

    /// Adds the control to the form. The flag and the recipe use `name` with hyphens for underscores. A leading
    /// underscore marks a setting that only other settings read, and is no part of its key.
    pub fn read(self, form: &mut Form, name: &str, help: &str) -> Option<T> {
        let key = name.trim_start_matches('_').replace('_', "-");
        form.key.clone_from(&key);
        form.consulted.take();
        let is_shown = (self.is_shown)(form);
        let depends_on = form.consulted.take();
        let given = form.given(&key).filter(|text| self.is_optional || !text.is_empty());
        let value = given.filter(|_| is_shown).map_or_else(|| (self.default)(form), str::to_string);
        if given.is_some_and(|given| !given.is_empty() && given != value) && form.pointless.is_none() {
            form.pointless = Some(form.explain_pointless(&depends_on).in_setting(&key, self.label));
        }
        let mut picks = Vec::new();
        let parsed = (self.parse)(&value, form, &mut picks);
        form.picked.extend(picks.iter().map(|listed| listed.entry.clone()));
        let inputs = picks.into_iter().map(|Listed { entry, standing }| Input { role: key.clone(), entry, standing });
        form.inputs.extend(inputs.filter(|_| is_shown));
        let widget = (self.widget)(form);
        let problem = parsed.as_ref().err().map(|error| error.message.clone());
        if let (Err(error), None) = (&parsed, &form.problem) {
            form.problem = Some(error.clone().in_setting(&key, self.label));
        }
        let (label, help) = (self.label.into(), help.trim().into());
        let Self { is_optional, is_advanced, .. } = self;
        form.controls.push(Control { key, label, help, widget, value, is_optional, is_advanced, is_shown, problem });
        parsed.ok()
    }
}

impl<T: 'static> Field<Vec<T>> {
    /// Lets the list be empty.
    pub fn optional_list(self) -> Self {
        self.optional().and_then(|chosen, _| Ok(chosen.unwrap_or_default()))
    }
}

/// Another group of settings inside a declaration.
pub struct Nested<T>(PhantomData<T>);

pub fn nested<T: Declared>() -> Nested<T> {
    Nested(PhantomData)
}

impl<T: Declared> Nested<T> {
    pub fn read(self, form: &mut Form, _name: &str, _help: &str) -> Option<T> {
        T::read(form)
    }
}

/// Declares a struct of settings. A field's doc comment is its help in the page and on the command line.
///
/// ```text
/// settings! {
///     pub struct Settings {
///         /// More shuffles give smaller p-values.
///         shuffles: usize = field::count("Shuffles", 0..=1000).default(100),
///     }
/// }
/// ```
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident { $($(#[doc = $help:literal])* $key:ident: $type:ty = $field:expr,)* }
    ) => {
        $(#[$attribute])*
        $visibility struct $name { $($(#[doc = $help])* pub $key: $type,)* }

        impl $crate::contract::Declared for $name {
            fn read(form: &mut $crate::contract::Form) -> Option<Self> {
                let ($($key,)*): ($(Option<$type>,)*) = ($($field.read(form, stringify!($key), concat!($($help),*)),)*);
                Some(Self { $($key: $key?,)* })
            }
        }
    };
}
pub(crate) use settings;
