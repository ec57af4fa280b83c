//! What the codes of a column of events mean, and which of them to ask about.

use std::collections::BTreeMap;

use super::{Work, flags::EVENT_CODES, join::Joined};
use crate::{
    Result,
    formats::cells::slug,
    study::{Attribute, IN_DOUBT, by_legend, counted, fold, is_event, means_death, means_relapse},
};

/// What decisions call an empty cell.
const BLANK: &str = "blank";
const MAX_ASKED: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Event,
    Censored,
    Missing,
    /// A recipe says so of a question that was open.
    Undecided,
}

impl Meaning {
    fn of(is_event: Option<bool>) -> Self {
        is_event.map_or(Self::Undecided, |is_event| if is_event { Self::Event } else { Self::Censored })
    }
}

/// What is known of a column's outcome.
#[derive(Default)]
pub struct Context<'a> {
    /// Such as "os" or "rfs"; empty if that is not known.
    pub family: &'a str,
    /// Whether each sample has a time.
    pub is_timed: Vec<bool>,
}

/// One code, with the reading that it would get on its own.
struct Code {
    text: String,
    count: usize,
    plain: Meaning,
    /// Why that reading cannot be trusted in this column.
    doubt: Option<String>,
}

fn codes(table: &Joined, column: &Attribute, context: &Context) -> Vec<Code> {
    let (name, levels) = (&column.name, column.levels());
    let is_from_one = table.counted_from_one.contains(&fold(name));
    // In progression-free and disease-free survival, relapse and death both count.
    let counts_both = ["pfs", "dfs", "efs"].contains(&context.family);
    let is_mixed = !counts_both && column.mixes_relapse_and_death();
    let is_of_relapse = !["", "os", "dss"].contains(&context.family);
    let code = |&(text, count): &(&str, usize)| {
        let doubt = match () {
            _ if is_from_one && ["1", "2"].contains(&text) && by_legend(name, text).is_none() => {
                Some(format!("\"{name}\" holds 1 and 2, and either can be the event."))
            }
            _ if is_mixed && (means_death(text) || means_relapse(text)) => {
                Some(format!("\"{name}\" mixes relapse and death, and an outcome may count one or both."))
            }
            _ if is_of_relapse && ["awd", "alive_with_disease"].contains(&slug(text).as_str()) => {
                Some(format!("In \"{name}\", to be alive with disease may be the event."))
            }
            _ => None,
        };
        let plain = match text.parse::<u32>() {
            // CDISC numbers the reasons for censoring from 1.
            Ok(number) if table.is_cdisc && slug(name).ends_with("cnsr") => {
                return Code { text: text.into(), count, plain: Meaning::of(Some(number == 0)), doubt: None };
            }
            _ => Meaning::of(is_event(name, text, is_from_one)),
        };
        Code { text: text.into(), count, plain, doubt }
    };
    let mut codes: Vec<Code> = levels.iter().take(MAX_ASKED).map(code).collect();

    // People often mark only those who had the event, or only the others.
    let blanks =
        || (0..column.values.len()).filter(|&sample| table.is_listed[sample] && column.values[sample].is_none());
    let (count, filled) = (blanks().count(), column.values.iter().flatten().count());
    let is_one_sided =
        codes.len() == 1 || codes.iter().all(|code| code.plain == codes[0].plain && code.plain != Meaning::Undecided);
    let is_timed = blanks().any(|sample| context.is_timed.get(sample) == Some(&true));
    if let Some(first) = codes.first().filter(|_| is_one_sided && (is_timed || count >= 3 && 4 * count > filled)) {
        let doubt = Some(format!("\"{name}\" holds \"{}\" or nothing.", first.text));
        codes.push(Code { text: BLANK.into(), count, plain: Meaning::Missing, doubt });
    }
    codes
}

/// Settles each code. If some would be misread on their own, all that are known become words.
///
/// A code that is still in question withholds its outcome, and nothing else.
pub fn decode(table: &mut Joined, at: usize, context: &Context, work: &mut Work) -> Result<()> {
    let name = table.attributes[at].name.clone();
    if !table.decoded.insert(fold(&name)) {
        return Ok(());
    }
    let (mut settled, mut is_plain) = (BTreeMap::new(), true);
    for Code { text, count, plain, doubt } in codes(table, &table.attributes[at], context) {
        let subject = format!("{name}:{text}");
        let chosen = work.decisions.chosen(&EVENT_CODES, &subject)?;
        let guess = if doubt.is_some() && !work.decisions.is_replay() { Meaning::Undecided } else { plain };
        let meaning = chosen.unwrap_or(guess);
        if chosen.is_some() || doubt.is_some() {
            work.decisions.record(EVENT_CODES.flag, &format!("{subject}={}", EVENT_CODES.spelling(meaning).value));
        }
        let mut control = EVENT_CODES.control(&subject, Some(meaning));
        control.label = format!("{name}: {text}");
        if meaning == Meaning::Undecided {
            let cause = doubt.clone().unwrap_or(format!("\"{name}\" has a code that could be an event or censoring."));
            let code = if text == BLANK { "a blank".into() } else { format!("\"{text}\"") };
            work.decisions.doubt(control, format!("{cause} What is {code}, in {}?", counted(count, "sample")));
        } else {
            work.decisions.offer(control);
        }
        let label = if meaning == Meaning::Undecided { "?" } else { EVENT_CODES.spelling(meaning).label };
        *work.review.codes.entry((name.clone(), text.clone(), label)).or_default() += count;
        let alone = if text == BLANK && doubt.is_some() {
            Meaning::Missing
        } else {
            Meaning::of(is_event(&name, &text, false))
        };
        // Codes in doubt are refused until they are put into words.
        let needs_words = doubt.is_some() && (chosen.is_some() || table.counted_from_one.contains(&fold(&name)));
        is_plain &= meaning == alone && !needs_words;
        settled.insert(text, (meaning, doubt.is_some()));
    }
    let values = table.attributes[at].values.iter_mut().zip(&table.is_listed);
    for (value, _) in values.filter(|(_, is_listed)| **is_listed && !is_plain) {
        let text = value.as_deref().unwrap_or(BLANK);
        match settled.get(text) {
            Some((Meaning::Event, _)) => *value = Some("event".into()),
            Some((Meaning::Censored, _)) => *value = Some("censored".into()),
            Some((Meaning::Missing, _)) => *value = None,
            Some((Meaning::Undecided, true)) => *value = Some(format!("{text}{IN_DOUBT}")),
            _ => {}
        }
    }
    Ok(())
}
