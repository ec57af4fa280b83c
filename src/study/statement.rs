//! What a result has found, in sentences that lead to their evidence.

use serde::{Deserialize, Serialize};

use super::Link;

/// "a, b and c"
pub fn listed(items: &[String]) -> String {
    match items {
        [before @ .., last] if !before.is_empty() => format!("{} and {last}", before.join(", ")),
        _ => items.concat(),
    }
}

/// "1 region", "2 regions"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A sentence or two, made from computed numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub parts: Vec<Link>,
}

impl Statement {
    pub fn new(parts: impl IntoIterator<Item = Link>) -> Self {
        Self { parts: parts.into_iter().collect() }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new([Link::plain(text)])
    }

    /// The start, and then the first `most` items, with a count of the rest.
    pub fn listing(start: &str, items: impl Iterator<Item = Link>, most: usize) -> Self {
        let mut items: Vec<Link> = items.collect();
        if items.len() > most {
            let rest = items.split_off(most).len();
            items.push(Link::plain(format!("{rest} more")));
        }
        let (mut parts, count) = (vec![Link::plain(start)], items.len());
        for (at, item) in items.into_iter().enumerate() {
            parts.push(item);
            parts.push(Link::plain(match count - at {
                1 => ".",
                2 => " and ",
                _ => ", ",
            }));
        }
        Self { parts }
    }

    pub fn text(&self) -> String {
        Link::join(&self.parts)
    }
}
