//! Clinical tables, joined to the samples by id.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{
    Work,
    flags::{ID_COLUMN, PREFERRED_IDS, REPEATED_ROWS},
    form::two_readings,
    grid::{GridRole, RoleGrid},
    link::{self, Alias, Link, Way},
    parts::Part,
    samples::Sample,
    sheet::{BESIDE, Sheet},
    visits::Visits,
    worded_times,
};
use crate::{
    Result, error,
    formats::{
        cells::{Notation, Verdict, is_missing, is_named, number, quoted, slug},
        gene_names::is_number,
    },
    study::{
        Attribute, counted, counts_from_one, fold,
        ids::{Index, loose, patient_of, starts},
    },
};

const PATIENT_COLUMNS: [&str; 12] = [
    "patient",
    "patient_id",
    "patientid",
    "bcr_patient_barcode",
    "case_submitter_id",
    "case_id",
    "subject",
    "subject_id",
    "individual",
    "donor",
    "donor_id",
    "participant_id",
];

/// One table's columns, with a value for each sample of the study.
#[derive(Default)]
pub struct Joined {
    pub attributes: Vec<Attribute>,
    /// Whether it has a row for each sample.
    pub is_listed: Vec<bool>,
    /// The roles that the user gave to columns, by their folded names.
    pub stated: BTreeMap<String, GridRole>,
    /// The folded names of the columns whose codes are 1 and 2 in the whole table, though the samples may have only one.
    pub counted_from_one: BTreeSet<String>,
    /// The folded names of the outcomes' columns whose cells had a unit of time.
    pub worded_times: BTreeSet<String>,
    pub has_barcodes: bool,
    pub is_cdisc: bool,
    /// The folded names of the columns whose event codes have been settled.
    pub decoded: BTreeSet<String>,
}

/// Tables of samples first, then by their columns, so that the order in which files are given does not matter.
pub fn sort(sheets: &mut [Sheet]) {
    let is_of_samples = |sheet: &Sheet| {
        sheet.header.iter().any(|name| slug(name).starts_with("sample") || is_named(name, &["geo_accession"]))
    };
    sheets.sort_by_cached_key(|sheet| {
        let listed = sheet.header.iter().enumerate().filter(|(at, _)| !sheet.unlisted.contains(at));
        (!is_of_samples(sheet), listed.map(|(_, name)| slug(name)).collect::<BTreeSet<_>>())
    });
}

/// Joins each table, and learns the samples' patients and their other ids.
pub fn join(
    mut sheets: Vec<Sheet>,
    parts: &[Part],
    samples: &mut [Sample],
    work: &mut Work,
) -> Result<(Vec<Joined>, Vec<Alias>)> {
    sort(&mut sheets);
    let is_absent =
        |name: &&str| !sheets.iter().flat_map(|sheet| &sheet.header).any(|heading| fold(heading) == fold(name));
    if let Some(name) = work.decisions.given(ID_COLUMN).filter(is_absent) {
        return Err(ID_COLUMN.refusal(format!("No clinical table has a column \"{name}\". Check its spelling.")));
    }
    let wanted = work.decisions.given(ID_COLUMN).or(work.decisions.given(PREFERRED_IDS));
    wanted.inspect(|name| work.decisions.record(PREFERRED_IDS, name));
    let (mut tables, mut aliases) = (Vec::new(), Vec::new());
    // A table that does not join waits, since another may say what the samples are called in it.
    let (mut waiting, mut tried) = (VecDeque::from(sheets), 0);
    while tried < waiting.len()
        && let Some(mut sheet) = waiting.pop_front()
    {
        let (in_header, mut link) = (Index::new(sheet.header.iter()), link::best(&sheet, samples, &aliases, work));
        if samples.iter().filter(|sample| !in_header.rows(&sample.key).is_empty()).count() > link.matched().max(1) {
            sheet = sheet.transposed();
            sheet.stated = parts[sheet.part].column_roles(&sheet.header, &mut work.decisions)?;
            link = link::best(&sheet, samples, &aliases, work);
        }
        if link.matched() == 0 {
            waiting.push_back(sheet);
            tried += 1;
            continue;
        }
        report(&sheet, &link, &parts[sheet.part], work);
        let mut table = attributes(&sheet, &link, work)?;
        learn_patients(&table, samples);
        if link.way == Way::Starts {
            share_patients(&sheet, &link, samples, &mut table, work);
        }
        if aliases.len() < 100 {
            aliases.extend(link.aliases(&sheet));
        }
        tables.push(table);
        tried = 0;
    }
    for sheet in waiting {
        leave_unjoined(&sheet, &parts[sheet.part], &samples[0], work)?;
    }
    let is_unlisted = |&at: &usize| !tables.iter().any(|table| table.is_listed[at]);
    let unlisted: Vec<String> = (0..samples.len()).filter(is_unlisted).map(|at| samples[at].id.clone()).collect();
    if !tables.is_empty() && !unlisted.is_empty() {
        work.review.caution(format!("{} of {} samples are in no clinical table.", unlisted.len(), samples.len()));
        work.review.list("Samples", "In no clinical table; kept", unlisted);
    }
    Ok((tables, aliases))
}

fn show(sheet: &Sheet, id: Option<usize>, part: &Part, work: &mut Work) {
    if sheet.format != BESIDE {
        let grids = &mut work.review.files[part.index].grids;
        grids.truncate(usize::from(sheet.is_inside && !part.peek.body().is_empty()));
        grids.push(RoleGrid::of_sheet(part, sheet, id));
    }
}

fn report(sheet: &Sheet, link: &Link, part: &Part, work: &mut Work) {
    show(sheet, Some(link.column), part, work);
    if sheet.format == BESIDE {
        return;
    }
    let file = work.review.name(&sheet.name);
    work.review.matched(&format!("Samples in {file}"), link.matched(), link.rows.len(), &link.describe(sheet));
    if !sheet.is_inside {
        work.review.files[part.index].content +=
            &format!("; has {} of {}", link.matched(), counted(link.rows.len(), "sample"));
    }
    let used: BTreeSet<usize> = link.rows.iter().flatten().copied().collect();
    let unused = sheet.column(link.column).enumerate().filter(|(row, _)| !used.contains(row)).map(|(_, id)| id.clone());
    work.review.list("Clinical rows", &format!("In {file} but not in the matrix"), unused);
}

/// A table that the user gave as clinical data must match some samples. Any other is set aside.
fn leave_unjoined(sheet: &Sheet, part: &Part, sample: &Sample, work: &mut Work) -> Result<()> {
    let marked = sheet.stated.iter().find(|(_, role)| **role == GridRole::Id).map(|(at, _)| *at);
    let id = marked.or(part.peek.columns.id.filter(|_| !sheet.lines.is_empty())).unwrap_or(0);
    show(sheet, marked, part, work);
    let theirs = sheet.rows.first().and_then(|row| row.get(id)).map(|id| quoted(id)).unwrap_or_default();
    let cause =
        format!("it has ids such as {theirs}, and the study such as {}. Give both the same ids.", quoted(&sample.key));
    if part.is_stated && !sheet.is_inside {
        return Err(work.review.blame(part, error!("No column of {} names the matrix's samples: {cause}", sheet.name)));
    } else if sheet.is_inside {
        work.review.caution(format!("The samples that {} describes are not the study's: {cause}", sheet.name));
    } else {
        work.review.set_aside(part.index, &format!("None of its columns names the samples: {cause}"));
    }
    Ok(())
}

fn learn_patients(table: &Joined, samples: &mut [Sample]) {
    let slugs: Vec<String> = table.attributes.iter().map(|column| slug(&column.name)).collect();
    let column = PATIENT_COLUMNS.iter().find_map(|name| slugs.iter().position(|slug| slug == name));
    for (sample, patient) in samples.iter_mut().zip(column.into_iter().flat_map(|at| &table.attributes[at].values)) {
        if let Some(patient) =
            patient.as_ref().filter(|_| sample.patient == sample.key && patient_of(&sample.key).is_none())
        {
            sample.patient = patient.clone();
        }
    }
}

/// `P1_T` and `P1_N`, which start with one row's id, are one patient's. What follows that id becomes a column.
fn share_patients(sheet: &Sheet, link: &Link, samples: &mut [Sample], table: &mut Joined, work: &mut Work) {
    let first_rows: Vec<usize> = link.rows.iter().filter_map(|rows| rows.first().copied()).collect();
    if BTreeSet::from_iter(&first_rows).len() == first_rows.len() {
        return;
    }
    let mut suffixes = Vec::new();
    for (sample, rows) in samples.iter_mut().zip(&link.rows) {
        let id = rows.first().map(|&row| &sheet.rows[row][link.column]);
        let start = id.and_then(|id| starts(&sample.key).find(|start| loose(start) == loose(id)));
        let suffix = start
            .and_then(|start| sample.key.split_once(start))
            .map(|(_, rest)| rest.trim_start_matches(|letter: char| !letter.is_alphanumeric()));
        suffixes.push(suffix.filter(|suffix| !suffix.is_empty()).map(String::from));
        if let Some(id) = id.filter(|_| sample.patient == sample.key) {
            sample.patient.clone_from(id);
        }
    }
    table.attributes.push(Attribute { name: "sample_suffix".into(), values: suffixes });
    work.review.caution(format!(
        "Several samples start with the same id of {}, and count as one patient's. The column \"sample_suffix\" has the \
         rest of their ids.",
        work.review.name(&sheet.name)
    ));
}

fn attributes(sheet: &Sheet, link: &Link, work: &mut Work) -> Result<Joined> {
    let used = |at: usize| link.rows.iter().flatten().map(move |&row| sheet.rows[row][at].as_str());
    let notations: Vec<Option<Notation>> = (0..sheet.header.len()).map(|at| notation_of(used(at))).collect();
    let mut proven = Notation::default();
    notations.iter().flatten().for_each(|notation| proven.learn(notation));
    let visits = link.rows.iter().any(|rows| rows.len() > 1).then(|| Visits::new(sheet, link));
    let is_by_visit = work.decisions.chosen(&REPEATED_ROWS, "")?.unwrap_or(!work.decisions.is_replay());
    let mut table = Joined {
        is_listed: link.rows.iter().map(|rows| !rows.is_empty()).collect(),
        has_barcodes: sheet.column(link.column).any(|id| patient_of(id).is_some()),
        is_cdisc: sheet.is_cdisc(),
        ..Joined::default()
    };
    let (mut conflicts, mut settled) = (Vec::new(), BTreeSet::new());
    for at in (0..sheet.header.len()).filter(|&at| at != link.column && sheet.role(at) != GridRole::Ignored) {
        let name = sheet.header[at].split_whitespace().collect::<Vec<_>>().join(" ");
        let name = if name.is_empty() { format!("column {}", at + 1) } else { name };
        let mut notation = notations[at];
        if let Some(notation) = &mut notation {
            notation.learn(&proven);
            notation.decimal = match (notation.verdict(), notation.doubt()) {
                (Verdict::Ambiguous, Some(doubt)) => {
                    let cell = used(at).find(|cell| Notation::is_doubtful(cell)).unwrap_or_default();
                    let question = format!("{}, column \"{name}\": {}", sheet.name, two_readings(cell));
                    work.decimals.settle(doubt, Some(question), &mut work.decisions)
                }
                (verdict, _) => verdict.mark(),
            };
        }
        let spellings = spellings(used(at), notation);
        let value_in = |row: usize| spellings.get(sheet.rows[row][at].as_str());
        // An error stands for rows that disagree.
        let agreed = |rows: &[usize]| {
            let mut values = rows.iter().filter_map(|&row| value_in(row));
            let first = values.next();
            if values.all(|other| Some(other) == first) { Ok(first) } else { Err(()) }
        };
        let value = |rows: &Vec<usize>| {
            let mut value = agreed(rows);
            if let Some(visits) = visits.as_ref().filter(|_| rows.len() > 1) {
                let prevailing = agreed(&visits.prevailing(sheet, at, rows, |row| value_in(row).is_some()));
                if prevailing != value {
                    settled.insert(sheet.rows[rows[0]][link.column].clone());
                    value = if is_by_visit { prevailing } else { value };
                }
            }
            value
                .inspect_err(|()| conflicts.push(format!("{} ({name})", sheet.rows[rows[0]][link.column])))
                .ok()?
                .cloned()
        };
        let values: Vec<Option<String>> = link.rows.iter().map(value).collect();
        if counts_from_one(sheet.column(at).filter_map(|code| number(code))) {
            table.counted_from_one.insert(fold(&name));
        }
        table.stated.extend(sheet.stated.get(&at).map(|&role| (fold(&name), role)));
        if values.iter().any(Option::is_some) {
            table.attributes.push(Attribute { name, values });
        }
    }
    let file = work.review.name(&sheet.name);
    if !settled.is_empty() && work.decisions.settle_or(&REPEATED_ROWS, "", is_by_visit)? {
        work.review.list(
            "Patients",
            &format!("Several rows in {file}: the primary diagnosis or latest visit counts"),
            settled,
        );
    }
    if let Some(example) = conflicts.first() {
        work.review.caution(format!(
            "{file} has several rows for some samples, and they disagree, as for {example}. Those values count as \
             missing."
        ));
        work.review.list("Clinical values", "Left out: repeated rows disagree", conflicts);
    }
    worded_times::to_numbers(&mut table, work)?;
    Ok(table)
}

fn is_blank_number(cell: &str) -> bool {
    is_missing(cell) || cell.eq_ignore_ascii_case("none")
}

/// The evidence of a column of numbers. Codes such as 007 and very long ones stay text.
fn notation_of<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Notation> {
    let (mut notation, mut is_empty) = (Notation::default(), true);
    for cell in cells.filter(|cell| !is_blank_number(cell)) {
        let is_code = is_number(cell) && (cell.len() > 15 || cell.len() > 1 && cell.starts_with('0'));
        notation.read(cell).filter(|number| number.is_finite() && !is_code)?;
        is_empty = false;
    }
    (!is_empty).then_some(notation)
}

/// What each cell that is not missing becomes: a plain number, or its level's commonest spelling.
fn spellings<'a>(cells: impl Iterator<Item = &'a str>, notation: Option<Notation>) -> BTreeMap<&'a str, String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    cells.for_each(|cell| *counts.entry(cell).or_default() += 1);
    if let Some(mut notation) = notation {
        return counts.into_keys().filter_map(|cell| Some((cell, notation.read(cell)?.to_string()))).collect();
    }
    // Beside a plus, a minus is a result.
    let has_plus = counts.contains_key("+");
    counts.retain(|cell, _| !is_missing(cell) || has_plus && *cell == "-");
    let mut commonest = BTreeMap::<String, (usize, &str)>::new();
    for (&cell, &count) in &counts {
        let best = commonest.entry(fold(cell)).or_default();
        *best = (count, cell).max(*best);
    }
    let spelled = |cell: &str| {
        let (_, spelling) = &commonest[&fold(cell)];
        spelling.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    counts.into_keys().map(|cell| (cell, spelled(cell))).collect()
}

/// One table from several. Columns of one name become one, unless they disagree about a sample.
pub fn merge(tables: impl IntoIterator<Item = Attribute>, work: &mut Work) -> Vec<Attribute> {
    let (mut merged, mut places) = (Vec::<Attribute>::new(), BTreeMap::<String, (usize, usize)>::new());
    for mut attribute in tables {
        let (at, repeats) = places.entry(fold(&attribute.name)).or_insert((merged.len(), 1));
        let Some(earlier) = merged.get_mut(*at) else {
            merged.push(attribute);
            continue;
        };
        let agree = |(a, b): (&Option<String>, &Option<String>)| {
            a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| fold(a) == fold(b))
        };
        if earlier.values.iter().zip(&attribute.values).all(agree) {
            let spelled: BTreeMap<String, String> =
                earlier.values.iter().flatten().map(|value| (fold(value), value.clone())).collect();
            for (kept, other) in earlier.values.iter_mut().zip(attribute.values).filter(|(kept, _)| kept.is_none()) {
                *kept = other.map(|other| spelled.get(&fold(&other)).cloned().unwrap_or(other));
            }
        } else {
            *repeats += 1;
            attribute.name += &format!(" ({repeats})");
            work.review.caution(format!(
                "Two columns are called \"{}\" and disagree. One is now \"{}\".",
                earlier.name, attribute.name
            ));
            merged.push(attribute);
        }
    }
    merged
}
