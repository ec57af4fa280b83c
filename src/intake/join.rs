//! Clinical tables, joined to the samples by id.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Work,
    decisions::select,
    flags::{ID_COLUMN, PREFERRED_IDS},
    form::two_readings,
    samples::Sample,
    sheet::Sheet,
};
use crate::{
    Result, fail,
    formats::{
        cells::{Notation, Verdict, is_id_name, is_missing, is_named, number, quoted, slug},
        gene_names::is_number,
    },
    study::{
        Attribute, counts_from_one, fold,
        ids::{Index, barcode, loose, patient_of},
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
pub struct Joined {
    pub attributes: Vec<Attribute>,
    /// The columns whose codes are 1 and 2 in the whole table, though the samples may have only one of them.
    pub counted_from_one: Vec<String>,
    pub has_barcodes: bool,
    /// The columns whose event codes have been settled.
    pub decoded: BTreeSet<usize>,
}

/// A column of ids, and the rows in which it has each sample.
struct Link {
    column: usize,
    rows: Vec<Vec<usize>>,
}

impl Link {
    fn matched(&self) -> usize {
        self.rows.iter().filter(|rows| !rows.is_empty()).count()
    }
}

/// Joins each table, and learns the samples' patients. A table of patients waits for one that says whose each sample is.
pub fn join(mut sheets: Vec<Sheet>, samples: &mut [Sample], work: &mut Work) -> Result<Vec<Joined>> {
    let is_of_samples = |sheet: &Sheet| {
        sheet.header.iter().any(|name| slug(name).starts_with("sample") || is_named(name, &["geo_accession"]))
    };
    // By their columns too, so that the order in which files are given does not matter.
    sheets.sort_by_cached_key(|sheet| {
        (!is_of_samples(sheet), sheet.header.iter().map(|name| slug(name)).collect::<BTreeSet<_>>())
    });
    let is_absent = |name: &&str| !sheets.iter().any(|sheet| sheet.header.iter().any(|own| fold(own) == fold(name)));
    if let Some(name) = work.decisions.given(ID_COLUMN).filter(is_absent) {
        return Err(ID_COLUMN.refusal(format!("No clinical table has a column \"{name}\". Check its spelling.")));
    }
    let wanted = work.decisions.given(ID_COLUMN).or(work.decisions.given(PREFERRED_IDS));
    wanted.inspect(|name| work.decisions.record(PREFERRED_IDS, name));
    let (mut tables, mut is_listed, is_alone) = (Vec::new(), vec![false; samples.len()], sheets.len() == 1);
    for mut sheet in sheets {
        let in_header = Index::new(sheet.header.iter());
        let mut link = best_link(&sheet, samples, work);
        if samples.iter().filter(|own| !in_header.rows(&own.key).is_empty()).count() > link.matched().max(1) {
            sheet = sheet.transposed();
            link = best_link(&sheet, samples, work);
        }
        let ids: Vec<&String> = sheet.column(link.column).collect();
        if link.matched() == 0 {
            let (own, theirs) = (quoted(&samples[0].key), ids.first().map(|id| quoted(id)).unwrap_or_default());
            let problem = format!(
                "No column of {} names the matrix's samples: it has ids such as {theirs}, and the matrix such as \
                 {own}. Give both the same ids.",
                sheet.name
            );
            if sheet.is_stated {
                fail!("{problem}");
            }
            work.review.caution(problem);
            continue;
        }
        if is_alone {
            let named = sheet.header.iter().map(String::as_str).filter(|name| !name.is_empty());
            work.decisions.offer(ID_COLUMN.control("", select(named), &sheet.header[link.column]));
        }
        let used: BTreeSet<usize> = link.rows.iter().flatten().copied().collect();
        let file = work.review.name(&sheet.name);
        work.review.matched(
            &format!("Samples in {file}"),
            link.matched(),
            samples.len(),
            &format!("by {}", quoted(&sheet.header[link.column])),
        );
        let unused = (0..ids.len()).filter(|row| !used.contains(row)).map(|row| ids[row].clone());
        work.review.list("Clinical rows", &format!("In {file} but not in the matrix"), unused);
        is_listed.iter_mut().zip(&link.rows).for_each(|(is_listed, rows)| *is_listed |= !rows.is_empty());
        let table = attributes(&sheet, &link, work);
        learn_patients(&table, samples);
        tables.push(table);
    }
    let unlisted: Vec<String> =
        samples.iter().zip(is_listed).filter(|own| !own.1).map(|own| own.0.id.clone()).collect();
    if !tables.is_empty() && !unlisted.is_empty() {
        work.review.caution(format!("{} of {} samples are in no clinical table.", unlisted.len(), samples.len()));
        work.review.list("Samples", "In no clinical table; kept", unlisted);
    }
    Ok(tables)
}

fn learn_patients(table: &Joined, samples: &mut [Sample]) {
    let column =
        PATIENT_COLUMNS.iter().find_map(|name| table.attributes.iter().find(|own| is_named(&own.name, &[name])));
    for (sample, patient) in samples.iter_mut().zip(column.into_iter().flat_map(|column| &column.values)) {
        if let Some(patient) =
            patient.as_ref().filter(|_| sample.patient == sample.key && patient_of(&sample.key).is_none())
        {
            sample.patient = patient.clone();
        }
    }
}

fn best_link(sheet: &Sheet, samples: &[Sample], work: &Work) -> Link {
    let named = |flag| {
        let name = fold(work.decisions.given(flag)?);
        sheet.header.iter().position(|own| fold(own) == name)
    };
    let is_id_name = |at: usize| is_id_name(&sheet.header[at]);
    // Ages and row numbers match numeric ids by chance, so a column of numbers must stand first or be named as ids.
    let has_text = |at: usize| sheet.column(at).any(|cell| !is_missing(cell) && cell.parse::<f64>().is_err());
    let has_named_ids = (0..sheet.header.len()).any(is_id_name);
    let could_be_ids = |at: &usize| {
        is_id_name(*at) || has_text(*at) || *at == 0 && !(has_named_ids && sheet.column(0).all(|id| is_number(id)))
    };
    let link = |column: usize| {
        let index = Index::new(sheet.column(column));
        let is_of_patients = !slug(&sheet.header[column]).starts_with("sample");
        let rows = |own: &Sample| {
            Some(index.rows(&own.key))
                .filter(|rows| !rows.is_empty() || !is_of_patients)
                .unwrap_or_else(|| index.rows(&own.patient))
        };
        // A group's name can equal a sample's id, but no id stands in so many rows.
        Link {
            column,
            rows: samples
                .iter()
                .map(rows)
                .map(|rows| if rows.len() > 50 { Vec::new() } else { rows.to_vec() })
                .collect(),
        }
    };
    let preferred = || named(PREFERRED_IDS).map(link).filter(|link| link.matched() > 0);
    if let Some(link) = named(ID_COLUMN).map(link).or_else(preferred) {
        return link;
    }
    let merit = |link: &Link| {
        let distinct: BTreeSet<&Vec<usize>> = link.rows.iter().filter(|rows| !rows.is_empty()).collect();
        (
            distinct.len(),
            link.rows.iter().filter(|rows| rows.len() == 1).count(),
            is_id_name(link.column),
            std::cmp::Reverse(link.column),
        )
    };
    let links: Vec<Link> = (0..sheet.header.len()).filter(could_be_ids).take(300).map(link).collect();
    // A table that names samples must not give a metastasis the values of the same patient's primary tumour.
    let most = links.iter().map(Link::matched).max().unwrap_or(0);
    let names_samples = |link: &Link| {
        let is_own = |(rows, own): &(&Vec<usize>, &Sample)| {
            let id = rows.first().map(|&row| &sheet.rows[row][link.column]);
            id.is_some_and(|id| barcode(id).map_or_else(|| loose(id) == loose(&own.key), |code| code.len() > 12))
        };
        2 * link.rows.iter().zip(samples).filter(is_own).count() > most
    };
    let best = links.into_iter().max_by_key(|link| (names_samples(link), merit(link)));
    best.unwrap_or(Link { column: 0, rows: Vec::new() })
}

fn attributes(sheet: &Sheet, link: &Link, work: &mut Work) -> Joined {
    let used = |at: usize| link.rows.iter().flatten().map(move |&row| sheet.rows[row][at].as_str());
    let notations: Vec<Option<Notation>> = (0..sheet.header.len()).map(|at| notation_of(used(at))).collect();
    let mut proven = Notation::default();
    notations.iter().flatten().for_each(|own| proven.learn(own));
    let (mut attributes, mut conflicts) = (Vec::new(), Vec::new());
    for (at, name) in sheet.header.iter().enumerate().filter(|(at, name)| *at != link.column && !name.is_empty()) {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut notation = notations[at];
        if let Some(own) = &mut notation {
            own.learn(&proven);
            own.decimal = match (own.verdict(), own.doubt()) {
                (Verdict::Ambiguous, Some(doubt)) => {
                    let cell = used(at).find(|cell| Notation::is_doubtful(cell)).unwrap_or_default();
                    let question = format!("{}, column \"{name}\": {}", sheet.name, two_readings(cell));
                    work.decimals.settle(doubt, Some(question), &mut work.decisions)
                }
                (verdict, _) => verdict.mark(),
            };
        }
        let spellings = spellings(used(at), notation);
        let value = |rows: &Vec<usize>| {
            let mut values = rows.iter().filter_map(|&row| spellings.get(sheet.rows[row][at].as_str()));
            let first = values.next()?;
            let agree = values.all(|other| other == first);
            conflicts.extend((!agree).then(|| format!("{} ({name})", sheet.rows[rows[0]][link.column])));
            agree.then(|| first.clone())
        };
        let values: Vec<Option<String>> = link.rows.iter().map(value).collect();
        attributes.extend(values.iter().any(Option::is_some).then_some(Attribute { name, values }));
    }
    if !conflicts.is_empty() {
        let (file, example) = (work.review.name(&sheet.name), &conflicts[0]);
        work.review.caution(format!(
            "{file} has several rows for some samples, and they disagree, as for {example}. Those values count as \
             missing."
        ));
        work.review.list("Clinical values", "Left out: repeated rows disagree", conflicts);
    }
    let from_one =
        (0..sheet.header.len()).filter(|&at| counts_from_one(sheet.column(at).filter_map(|code| number(code))));
    let has_barcodes = sheet.column(link.column).any(|id| patient_of(id).is_some());
    Joined {
        attributes,
        counted_from_one: from_one.map(|at| fold(&sheet.header[at])).collect(),
        has_barcodes,
        decoded: BTreeSet::new(),
    }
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
    let spelled = |cell: &str| commonest[&fold(cell)].1.split_whitespace().collect::<Vec<_>>().join(" ");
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
                earlier.values.iter().flatten().map(|own| (fold(own), own.clone())).collect();
            for (own, other) in earlier.values.iter_mut().zip(attribute.values).filter(|pair| pair.0.is_none()) {
                *own = other.map(|other| spelled.get(&fold(&other)).cloned().unwrap_or(other));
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
