//! The formulas that make a column from others.
//!
//! ```text
//! age cut at 50, 65                      age cut at median | thirds | quartiles
//! KEAP1 or NFE2L2 mutated                stage is I or II and age >= 65
//! EGFR mutated or EGFR amplified         CDKN2A deleted
//! months from Surgery to Death or "Last visit"
//! ```

use super::is_personal;
use crate::{
    Result, error, fail,
    intake::{
        Work,
        dates::{day_numbers, has_dates},
    },
    numeric::rank::{quantile, sorted},
    study::{Attribute, Endpoint, Lesion, LesionKind, Study, fold},
};

const UNITS: [&str; 4] = ["days", "weeks", "months", "years"];
const SIGNS: [&str; 4] = ["<", "<=", ">", ">="];
const FORMS: &str = "Write it like \"age cut at 50, 65\", \"stage is I or II and age >= 65\", \"KEAP1 or NFE2L2 mutated\" \
    or \"days from Surgery to Last visit\".";

#[derive(Clone)]
struct Word {
    text: String,
    /// A word in double quotes is a name, even if it spells "and".
    is_quoted: bool,
}

impl Word {
    fn is(&self, keyword: &str) -> bool {
        !self.is_quoted && self.text.eq_ignore_ascii_case(keyword)
    }
}

fn words(text: &str) -> Result<Vec<Word>> {
    let (mut words, mut letters) = (Vec::new(), text.chars().peekable());
    let is_sign = |letter: &char| ['<', '>', '='].contains(letter);
    while let Some(first) = letters.next() {
        let mut text = String::new();
        if first == '"' {
            loop {
                match letters.next().ok_or_else(|| error!("A quotation mark is not closed."))? {
                    '"' if letters.next_if_eq(&'"').is_none() => break,
                    letter => text.push(letter),
                }
            }
        } else if first.is_whitespace() {
            continue;
        } else {
            text.push(first);
            while let Some(next) = letters.next_if(|next| !next.is_whitespace() && is_sign(next) == is_sign(&first)) {
                text.push(next);
            }
        }
        words.push(Word { text, is_quoted: first == '"' });
    }
    Ok(words)
}

fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

#[derive(Clone)]
pub enum Test {
    Is(String),
    IsNot(String),
    /// One of [`SIGNS`], and a number.
    Compares(&'static str, f64),
    Altered(LesionKind),
}

#[derive(Clone)]
pub struct Condition {
    subject: String,
    test: Test,
}

pub enum Formula {
    /// Yes where all conditions of any one run hold.
    AnyOf(Vec<Vec<Condition>>),
    Cut {
        column: String,
        cuts: String,
    },
    /// To the first of the `ends` that a patient has.
    Interval {
        unit: &'static str,
        start: String,
        ends: Vec<String>,
    },
}

#[derive(Default)]
pub struct Made {
    pub values: Vec<Option<String>>,
    pub reference: Option<String>,
    pub unit: Option<&'static str>,
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        let words = words(text)?;
        if let [first, from, rest @ ..] = &words[..]
            && let Some(unit) = UNITS.into_iter().find(|unit| first.is(unit) && from.is("from"))
        {
            let to = rest.iter().position(|word| word.is("to")).ok_or_else(|| error!("{FORMS}"))?;
            let ends = rest[to + 1..].split(|word| word.is("or")).map(joined).collect();
            return Ok(Self::Interval { unit, start: joined(&rest[..to]), ends });
        } else if let Some(at) = words.windows(2).position(|pair| pair[0].is("cut") && pair[1].is("at")) {
            return Ok(Self::Cut { column: joined(&words[..at]), cuts: joined(&words[at + 2..]) });
        }
        let (mut runs, mut waiting) = (vec![Vec::<Condition>::new()], Vec::<(String, bool)>::new());
        let mut starts_run = false;
        for term in words.split_inclusive(|word| word.is("and") || word.is("or")) {
            let link = term.last().filter(|word| word.is("and") || word.is("or"));
            let term = &term[..term.len() - usize::from(link.is_some())];
            let last_run = runs.last_mut().expect("there is always a run");
            match (condition(term)?, last_run.last_mut()) {
                // In "stage is I or II" a bare word is one more value.
                (None, Some(Condition { test: Test::Is(values) | Test::IsNot(values), .. }))
                    if starts_run && waiting.is_empty() =>
                {
                    *values += &format!("\n{}", joined(term));
                }
                // In "KEAP1 or NFE2L2 mutated" it takes the test that follows.
                (None, _) => waiting.push((joined(term), starts_run)),
                (Some(Condition { subject, test }), _) => {
                    for (subject, starts_run) in waiting.drain(..).chain([(subject, starts_run)]) {
                        if starts_run {
                            runs.push(Vec::new());
                        }
                        runs.last_mut().expect("there is always a run").push(Condition { subject, test: test.clone() });
                    }
                }
            }
            starts_run = link.is_some_and(|word| word.is("or"));
        }
        if !waiting.is_empty() || runs[0].is_empty() || words.last().is_some_and(|word| word.is("and") || word.is("or"))
        {
            fail!("{FORMS}");
        }
        Ok(Self::AnyOf(runs))
    }

    pub fn evaluate(&self, study: &Study, work: &mut Work) -> Result<Made> {
        match self {
            Self::AnyOf(runs) => any_of(runs, study, work),
            Self::Cut { column, cuts } => cut(study.clinical.attribute(column)?, cuts, study),
            Self::Interval { unit, start, ends } => {
                let columns = [start]
                    .into_iter()
                    .chain(ends)
                    .map(|name| study.clinical.attribute(name))
                    .collect::<Result<Vec<_>>>()?;
                if let Some(column) = columns.iter().find(|column| !has_dates(column)) {
                    fail!("\"{}\" holds no dates.", column.name);
                }
                let days = day_numbers(&columns, work)?.unwrap_or_default();
                let time = |sample: usize| {
                    let end = days.iter().skip(1).map(|days| days[sample]).find(|end| !end.is_nan())?;
                    let time = (end - days[0][sample]) / Endpoint::days_in(unit)?;
                    (!time.is_nan()).then(|| time.to_string())
                };
                Ok(Made { values: (0..study.samples.len()).map(time).collect(), reference: None, unit: Some(unit) })
            }
        }
    }
}

/// Nothing for a bare name or value. The values of one test are kept one to a line.
fn condition(term: &[Word]) -> Result<Option<Condition>> {
    let sign = |word: &Word| SIGNS.into_iter().find(|sign| word.is(sign));
    let (end, test) = match term.iter().position(|word| word.is("is") || word.is("=") || sign(word).is_some()) {
        Some(at) => match (sign(&term[at]), &term[at + 1..]) {
            (Some(sign), limit) => {
                let limit = joined(limit);
                (at, Test::Compares(sign, limit.parse().map_err(|_| error!("\"{limit}\" is not a number."))?))
            }
            (None, [not, value @ ..]) if not.is("not") && !value.is_empty() => (at, Test::IsNot(joined(value))),
            (None, value) => (at, Test::Is(joined(value))),
        },
        None => {
            let ends_in = |kind: &LesionKind| term.len() > 1 && term[term.len() - 1].is(kind.levels().altered);
            let Some(kind) = LesionKind::ALL.into_iter().find(ends_in) else { return Ok(None) };
            (term.len() - 1, Test::Altered(kind))
        }
    };
    Ok(Some(Condition { subject: joined(&term[..end]), test }))
}

fn numbers_of(column: &Attribute) -> Result<Vec<f64>> {
    column.numbers().ok_or_else(|| column.stray_text().unwrap_or(error!("\"{}\" is not all numbers.", column.name)))
}

impl Condition {
    /// For each sample; nothing where that is not known.
    fn holds(&self, study: &Study, work: &Work) -> Result<Vec<Option<bool>>> {
        let among = |column: &Attribute, values: &str, is_wanted: bool| {
            let values: Vec<String> = values.lines().map(fold).collect();
            column.values.iter().map(|value| Some(values.contains(&fold(value.as_ref()?)) == is_wanted)).collect()
        };
        Ok(match &self.test {
            Test::Altered(kind) => {
                let (noun, altered) = (kind.noun(), kind.levels().altered);
                let lesion =
                    Lesion::new(&work.names.resolve(self.subject.trim_end_matches(&format!("_{noun}"))), *kind);
                let is_listed = Lesion::named(&lesion.column_name(), study).is_some();
                let gene = &lesion.gene;
                match (lesion.status(&study.assays), study.clinical.attribute(&lesion.column_name())) {
                    (Some(_), _) if !is_listed && !work.names.is_symbol(gene) => {
                        fail!("There is no gene \"{gene}\". Check its spelling.")
                    }
                    (Some(status), _) => status,
                    (None, Ok(column)) if !column.samples_with(altered).is_empty() => among(column, altered, true),
                    (None, _) if *kind == LesionKind::Mutation => {
                        fail!("No table of mutations says whether {gene} is mutated. Add one.")
                    }
                    (None, _) => fail!("No table of copy number says whether {gene} is {altered}. Add one."),
                }
            }
            Test::Compares(sign, limit) => {
                let holds = |number: f64| match *sign {
                    "<" => number < *limit,
                    "<=" => number <= *limit,
                    ">" => number > *limit,
                    _ => number >= *limit,
                };
                let numbers = numbers_of(study.clinical.attribute(&self.subject)?)?;
                numbers.into_iter().map(|number| (!number.is_nan()).then(|| holds(number))).collect()
            }
            Test::Is(values) | Test::IsNot(values) => {
                let column = study.clinical.attribute(&self.subject)?;
                if is_personal(column) {
                    fail!("The values of \"{}\" could name patients, and a recipe holds no ids.", column.name);
                } else if let Some(value) = values.split('\n').find(|value| column.samples_with(value).is_empty()) {
                    let levels: Vec<&str> = column.levels().into_iter().take(20).map(|(level, _)| level).collect();
                    fail!("\"{}\" has no \"{value}\". Choose from: {}.", column.name, levels.join(", "));
                }
                among(column, values, matches!(self.test, Test::Is(_)))
            }
        })
    }
}

/// A missing value leaves the answer missing only where it could change it.
fn any_of(runs: &[Vec<Condition>], study: &Study, work: &Work) -> Result<Made> {
    // Ordered so that "and" is the lesser and "or" the greater of two.
    let grade = |holds: Option<bool>| holds.map_or(1, |holds| 2 * usize::from(holds));
    let mut any = vec![0; study.samples.len()];
    for run in runs {
        let mut all = vec![2; study.samples.len()];
        for condition in run {
            all.iter_mut().zip(condition.holds(study, work)?).for_each(|(all, holds)| *all = grade(holds).min(*all));
        }
        any.iter_mut().zip(all).for_each(|(any, all)| *any = all.max(*any));
    }
    let values = any.into_iter().map(|grade| [Some("no"), None, Some("yes")][grade].map(String::from)).collect();
    Ok(Made { values, reference: Some("no".into()), unit: None })
}

/// A value on a cut belongs to the group above it. Quantiles count each patient once.
fn cut(column: &Attribute, cuts: &str, study: &Study) -> Result<Made> {
    let numbers = numbers_of(column)?;
    let mut seen = std::collections::BTreeSet::new();
    let of_patients =
        study.tumours().into_iter().filter(|&sample| !numbers[sample].is_nan() && seen.insert(study.patients[sample]));
    let known = sorted(&of_patients.map(|sample| numbers[sample]).collect::<Vec<_>>());
    let shares = [("median", 2), ("thirds", 3), ("quartiles", 4)].into_iter().find(|(name, _)| *name == fold(cuts));
    let mut cuts: Vec<f64> = match shares {
        Some(_) if known.is_empty() => fail!("\"{}\" has no values for the tumours.", column.name),
        // Rounded, so that the groups' names say exactly where the cuts are.
        Some((_, groups)) => (1..groups)
            .map(|at| {
                format!("{:.5e}", quantile(&known, f64::from(at) / f64::from(groups))).parse().unwrap_or_default()
            })
            .collect(),
        None => {
            let parts = cuts.split([',', ' ']).filter(|part| !part.is_empty() && *part != "and");
            let parse = |part: &str| part.parse().ok().filter(|cut: &f64| cut.is_finite());
            let refusal = || error!("Cut at numbers such as 50, 65, or at median, thirds or quartiles.");
            sorted(&parts.map(parse).collect::<Option<Vec<f64>>>().filter(|cuts| !cuts.is_empty()).ok_or_else(refusal)?)
        }
    };
    cuts.dedup();
    let name = |group: usize| match (group.checked_sub(1).map(|below| cuts[below]), cuts.get(group)) {
        (Some(low), Some(high)) => format!("{low} to under {high}"),
        (Some(low), None) => format!("{low} or more"),
        (None, _) => format!("under {}", cuts[0]),
    };
    let group = |number: f64| (!number.is_nan()).then(|| name(cuts.partition_point(|&cut| cut <= number)));
    Ok(Made { values: numbers.into_iter().map(group).collect(), reference: Some(name(0)), unit: None })
}
