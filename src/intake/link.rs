//! Which column of a table names the samples, and in which rows it has each.

use std::collections::{BTreeSet, HashMap};

use super::{
    Work,
    flags::{ID_COLUMN, PREFERRED_IDS},
    grid::GridRole,
    samples::Sample,
    sheet::Sheet,
};
use crate::{
    formats::{
        cells::{is_id_name, is_missing, quoted, slug},
        gene_names::is_number,
    },
    study::{
        fold,
        ids::{Index, loose, patient_of, sample_type, starts},
    },
};

const MAX_CANDIDATES: usize = 300;
/// A group's name can equal a sample's id, but no id stands in more rows unless its column is named as one.
const MAX_ROWS_OF_AN_ID: usize = 50;

/// A column of ids, and the rows in which it has each sample.
#[derive(Default)]
pub struct Link {
    pub column: usize,
    pub rows: Vec<Vec<usize>>,
    pub way: Way,
}

#[derive(Clone, Default, PartialEq)]
pub enum Way {
    #[default]
    Ids,
    /// The ids on one side are the start of those on the other.
    Starts,
    /// By the column of this name in another table.
    Through(String),
}

/// What a table that is joined already calls each sample.
pub struct Alias {
    pub name: String,
    pub ids: Vec<Option<String>>,
}

impl Link {
    pub fn matched(&self) -> usize {
        self.rows.iter().filter(|rows| !rows.is_empty()).count()
    }

    /// The more rows it tells apart, the better.
    fn merit(&self, sheet: &Sheet) -> impl Ord + use<> {
        let distinct: BTreeSet<&Vec<usize>> = self.rows.iter().filter(|rows| !rows.is_empty()).collect();
        let single = self.rows.iter().filter(|rows| rows.len() == 1).count();
        (distinct.len(), single, is_id_name(&sheet.header[self.column]), std::cmp::Reverse(self.column))
    }

    pub fn describe(&self, sheet: &Sheet) -> String {
        let column = quoted(&sheet.header[self.column]);
        match &self.way {
            Way::Ids => format!("by {column}"),
            Way::Starts => format!("by {column}, whose ids start alike"),
            Way::Through(other) => format!("by {column}, through {}", quoted(other)),
        }
    }

    /// The table's columns that give the samples other ids.
    pub fn aliases(&self, sheet: &Sheet) -> Vec<Alias> {
        let alias = |at: usize| {
            let id =
                |rows: &Vec<usize>| rows.first().map(|&row| sheet.rows[row][at].clone()).filter(|id| !is_missing(id));
            Alias { name: sheet.header[at].clone(), ids: self.rows.iter().map(id).collect() }
        };
        candidates(sheet).filter(|&at| could_be_unique(sheet, at)).take(30).map(alias).collect()
    }
}

/// Ages and row numbers match numeric ids by chance, so a column of numbers must stand first or be named as ids.
fn candidates(sheet: &Sheet) -> impl Iterator<Item = usize> {
    let has_named_ids = sheet.header.iter().any(|name| is_id_name(name));
    let could_be_ids = move |&at: &usize| {
        is_id_name(&sheet.header[at])
            || sheet.column(at).any(|cell| !is_missing(cell) && cell.parse::<f64>().is_err())
            || at == 0 && !(has_named_ids && sheet.column(0).all(|id| is_number(id)))
    };
    (0..sheet.header.len())
        .filter(|at| !sheet.stated.contains_key(at) || sheet.stated[at] == GridRole::Id)
        .filter(could_be_ids)
        .take(MAX_CANDIDATES)
}

fn could_be_unique(sheet: &Sheet, at: usize) -> bool {
    let distinct = sheet.column(at).filter(|cell| !is_missing(cell)).collect::<BTreeSet<_>>().len();
    distinct > 1 && (is_id_name(&sheet.header[at]) || 3 * distinct > 2 * sheet.rows.len())
}

fn by_ids(sheet: &Sheet, column: usize, samples: &[Sample]) -> Link {
    let (index, name) = (Index::new(sheet.column(column)), &sheet.header[column]);
    let is_of_patients = !slug(name).starts_with("sample");
    let most = if is_id_name(name) { usize::MAX } else { MAX_ROWS_OF_AN_ID };
    let rows = |sample: &Sample| match index.rows(&sample.key) {
        [] if is_of_patients => index.rows(&sample.patient),
        rows => rows,
    };
    let rows = samples.iter().map(rows).map(|rows| if rows.len() > most { Vec::new() } else { rows.to_vec() });
    Link { column, rows: rows.collect(), way: Way::Ids }
}

/// `SRR1.sorted.bam` is `SRR1`, on whichever side.
fn by_starts(sheet: &Sheet, column: usize, samples: &[Sample]) -> Link {
    let index = Index::new(sheet.column(column));
    // The first row of the one id that starts so, or nothing if several ids do.
    let mut longer = HashMap::<String, Option<usize>>::new();
    for (row, id) in sheet.column(column).enumerate() {
        for start in starts(id) {
            longer.entry(loose(start)).or_insert(Some(row)).take_if(|first| sheet.rows[*first][column] != *id);
        }
    }
    let rows = |sample: &Sample| {
        let shorter = starts(&sample.key).map(|start| index.rows(start)).find(|rows| !rows.is_empty());
        let longer = || Some(index.rows(&sheet.rows[(*longer.get(&loose(&sample.key))?)?][column]));
        // Barcodes have rules of their own.
        shorter.or_else(longer).filter(|_| patient_of(&sample.key).is_none()).unwrap_or_default().to_vec()
    };
    Link { column, rows: samples.iter().map(rows).collect(), way: Way::Starts }
}

fn through(sheet: &Sheet, column: usize, aliases: &[Alias]) -> Vec<Link> {
    let index = Index::new(sheet.column(column));
    let link = |alias: &Alias| {
        let is_trusted = |id: &&String| !is_number(id) || fold(&alias.name) == fold(&sheet.header[column]);
        let rows =
            |id: &Option<String>| id.as_ref().filter(is_trusted).map_or(Vec::new(), |id| index.rows(id).to_vec());
        Link { column, rows: alias.ids.iter().map(rows).collect(), way: Way::Through(alias.name.clone()) }
    };
    aliases.iter().map(link).collect()
}

pub fn best(sheet: &Sheet, samples: &[Sample], aliases: &[Alias], work: &Work) -> Link {
    let named = |flag| {
        let name = fold(work.decisions.given(flag)?);
        sheet.header.iter().position(|heading| fold(heading) == name)
    };
    let marked = sheet.stated.iter().rfind(|(_, role)| **role == GridRole::Id).map(|(at, _)| *at);
    let stated = marked.or(named(ID_COLUMN));
    let preferred =
        || named(PREFERRED_IDS).map(|at| among(sheet, &[at], samples, aliases)).filter(|link| link.matched() > 0);
    match stated {
        Some(column) => among(sheet, &[column], samples, aliases),
        None => preferred().unwrap_or_else(|| among(sheet, &candidates(sheet).collect::<Vec<_>>(), samples, aliases)),
    }
}

fn among(sheet: &Sheet, columns: &[usize], samples: &[Sample], aliases: &[Alias]) -> Link {
    let links: Vec<Link> = columns.iter().map(|&column| by_ids(sheet, column, samples)).collect();
    // A table that names samples must not give a metastasis the values of the same patient's primary tumour.
    let most = links.iter().map(Link::matched).max().unwrap_or(0);
    let names_samples = |link: &Link| {
        let is_of_sample = |(rows, sample): &(&Vec<usize>, &Sample)| {
            let id = rows.first().map(|&row| &sheet.rows[row][link.column]);
            id.is_some_and(|id| {
                if patient_of(id).is_some() { sample_type(id).is_some() } else { loose(id) == loose(&sample.key) }
            })
        };
        2 * link.rows.iter().zip(samples).filter(is_of_sample).count() > most
    };
    let direct = links.into_iter().max_by_key(|link| (names_samples(link), link.merit(sheet))).unwrap_or_default();
    let possible = samples.len().min(sheet.rows.len());
    if 2 * direct.matched() >= possible {
        return direct;
    }
    let unique = columns.iter().copied().filter(|&at| could_be_unique(sheet, at)).take(30);
    let indirect = unique.flat_map(|at| through(sheet, at, aliases).into_iter().chain([by_starts(sheet, at, samples)]));
    // A looser match must show itself in many samples.
    let is_convincing = |link: &Link| 2 * link.matched() >= possible.max(3) && link.matched() > 2 * direct.matched();
    indirect.filter(is_convincing).max_by_key(|link| link.merit(sheet)).unwrap_or(direct)
}
