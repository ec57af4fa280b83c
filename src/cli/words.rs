//! How the command line words a failure.

use crate::{Error, ErrorKind, Remedy};

/// The message, with its settings spelt as flags.
pub fn describe(error: &Error) -> String {
    let message = match &error.kind {
        ErrorKind::Setting { key, label } => format!("{label} (--{key}): {}", error.message),
        _ => error.message.clone(),
    };
    let flags: Vec<String> = error.remedies.iter().map(flag).collect();
    if flags.is_empty() { message } else { format!("{message} See {}.", flags.join(" and ")) }
}

fn flag(Remedy { key, value }: &Remedy) -> String {
    match value.as_str() {
        "" => format!("--{key}"),
        _ if value.contains([' ', '|', '=']) => format!("--{key} \"{value}\""),
        _ => format!("--{key} {value}"),
    }
}
