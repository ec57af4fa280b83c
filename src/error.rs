/// A failure in words for the user: the cause, then the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Builds an [`Error`] from a format string.
#[macro_export]
macro_rules! error {
    ($($message:tt)*) => { $crate::Error(format!($($message)*)) };
}

/// Returns an [`Error`] built from a format string.
#[macro_export]
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::error!($($message)*)) };
}
