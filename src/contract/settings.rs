//! Settings are declared once and checked at one gate.
//!
//! Whether typed in a form, passed as a flag or read from a recipe, a setting arrives as text. One pass over a
//! declaration yields both the controls to show and, if every value is valid, the typed settings.

use std::{collections::BTreeMap, marker::PhantomData, rc::Rc};

use serde::Serialize;
use tsify::Tsify;

use crate::{
    Error, Result, error,
    study::{Entry, Findings, Library, Study},
};

/// Settings as text, by key. A key that is absent takes its default.
pub type Values = BTreeMap<String, String>;

/// What settings and views can see.
#[derive(Clone, Default)]
pub struct Scope {
    pub study: Rc<Study>,
    pub library: Library,
    /// The result that is open, and the id of the analysis that made it; empty when the study itself is explored.
    pub findings: Rc<Findings>,
    pub analysis: String,
    pub seed: u64,
}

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

/// One pass over a declaration.
pub struct Form<'a> {
    pub scope: &'a Scope,
    given: &'a Values,
    pub controls: Vec<Control>,
    /// The library entries that the settings name, by key.
    pub picks: Vec<(String, Rc<Entry>)>,
}

impl<'a> Form<'a> {
    pub fn new(scope: &'a Scope, given: &'a Values) -> Self {
        Self { scope, given, controls: Vec::new(), picks: Vec::new() }
    }

    /// The value in force of a setting declared earlier.
    pub fn value(&self, key: &str) -> &str {
        self.controls.iter().find(|control| control.key == key).map_or("", |control| &control.value)
    }

    /// What the user gave for any setting, if anything.
    pub fn given(&self, key: &str) -> Option<&str> {
        self.given.get(key).map(|value| value.trim())
    }

    /// The gate: typed settings, or the first problem.
    pub fn check<T: Declared>(&mut self) -> Result<T> {
        T::read(self).ok_or_else(|| self.problem().expect("a setting that fails says why"))
    }

    pub fn problem(&self) -> Option<Error> {
        let problem =
            |control: &Control| Some(error!("{} (--{}): {}", control.label, control.key, control.problem.as_ref()?));
        self.controls.iter().find_map(problem)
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

type Reading<T> = Box<dyn Fn(&Form) -> T>;
type Parser<T> = Box<dyn Fn(&str, &Form, &mut Vec<Rc<Entry>>) -> Result<T>>;

/// How one setting is offered and read. See [`super::field`] for the ready-made ones.
pub struct Field<T> {
    label: &'static str,
    widget: Reading<Widget>,
    default: Reading<String>,
    is_shown: Reading<bool>,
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
        parse: impl Fn(&str, &Form, &mut Vec<Rc<Entry>>) -> Result<T> + 'static,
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

    /// Adds the control to the form. The flag and the recipe use `name` with hyphens for underscores.
    pub fn read(self, form: &mut Form, name: &str, help: &str) -> Option<T> {
        let key = name.replace('_', "-");
        let is_shown = (self.is_shown)(form);
        let given = form.given(&key).filter(|text| is_shown && (self.is_optional || !text.is_empty()));
        let value = given.map_or_else(|| (self.default)(form), str::to_string);
        let mut picks = Vec::new();
        let parsed = (self.parse)(&value, form, &mut picks);
        form.picks.extend(picks.into_iter().map(|entry| (key.clone(), entry)));
        let widget = (self.widget)(form);
        let problem = parsed.as_ref().err().map(Error::to_string);
        let (label, help) = (self.label.into(), help.trim().into());
        let Self { is_optional, is_advanced, .. } = self;
        form.controls.push(Control { key, label, help, widget, value, is_optional, is_advanced, is_shown, problem });
        parsed.ok()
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
/// ```
/// use oncowire::contract::{Form, Scope, Values, field};
///
/// oncowire::settings! {
///     pub struct Settings {
///         /// More shuffles give smaller p-values.
///         shuffles: usize = field::count("Shuffles", 0..=1000).default(100),
///     }
/// }
///
/// let settings: Settings = Form::new(&Scope::default(), &Values::new()).check()?;
/// assert_eq!(settings.shuffles, 100);
/// # Ok::<(), oncowire::Error>(())
/// ```
#[macro_export]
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
