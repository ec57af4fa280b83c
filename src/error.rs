//! Failures. The core says what is wrong, and each host words how to put it right.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A failure in words for the user: the cause, then the remedy. The words hold in both hosts, so they quote no flag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    /// What went wrong, for code to tell.
    pub kind: ErrorKind,
    /// What went wrong, for people to read.
    pub message: String,
    /// The settings that can put it right. The command line spells them as flags.
    pub remedies: Vec<Remedy>,
}

/// The kinds of failure that code tells apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The files or the study do not allow what was asked.
    Unsuitable,
    /// One setting or decision has a value that cannot be used.
    Setting {
        /// Its name.
        key: String,
        /// What the page calls it.
        label: String,
    },
    /// A file holds something other than text.
    NotText,
    /// Something that Oncowire stored is not as it was written.
    Damaged,
    /// An input or a result is not the one in a recipe.
    Differs,
}

/// A setting to change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remedy {
    /// The setting's name.
    pub key: String,
    /// Empty where no particular value is proposed.
    pub value: String,
}

/// A value, or an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: String) -> Self {
        Self { kind: ErrorKind::Unsuitable, message, remedies: Vec::new() }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Lays the failure on one setting.
    pub(crate) fn in_setting(self, key: &str, label: &str) -> Self {
        self.of_kind(ErrorKind::Setting { key: key.into(), label: label.into() })
    }

    /// Names a setting that can put it right, with a value to try or else `""`.
    pub(crate) fn remedy(mut self, key: &str, value: &str) -> Self {
        self.remedies.push(Remedy { key: key.into(), value: value.into() });
        self
    }

    /// The key of the setting at fault, if one is.
    pub(crate) fn setting(&self) -> Option<&str> {
        match &self.kind {
            ErrorKind::Setting { key, .. } => Some(key),
            _ => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            ErrorKind::Setting { label, .. } => write!(formatter, "{label}: {}", self.message),
            _ => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Builds an [`Error`] from a format string.
macro_rules! error {
    ($($message:tt)*) => { $crate::Error::new(format!($($message)*)) };
}

/// Returns an [`Error`] built from a format string.
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::error!($($message)*)) };
}

pub(crate) use {error, fail};
