//! What was understood, as exhibits. The page arranges them by their names.

use std::collections::{BTreeMap, BTreeSet};

use super::orientation::{Oriented, folder};
use crate::{
    contract::{Exhibit, Fact},
    formats::{cells::is_id_name, export::tsv, source::file_name},
    study::{Attribute, Product, Study, Table, prepare::count_missing, rounded},
};

const EXAMPLES: usize = 5;

#[derive(Default)]
pub struct Review {
    /// Each file's name, kind and content.
    files: Vec<[String; 3]>,
    cautions: Vec<String>,
    matches: Vec<(String, usize, usize, String)>,
    /// What they are, what happened to them, and their names.
    lists: Vec<(&'static str, String, BTreeSet<String>)>,
    preview: Option<Table>,
    pub scales: Vec<(String, String)>,
    /// Each event code's column, value, meaning and number of samples.
    pub codes: BTreeMap<(String, String, &'static str), usize>,
    /// The file names that several files have.
    shared_names: BTreeSet<String>,
    pub figures: Vec<Exhibit>,
}

/// "1 sample", "2 samples".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Review {
    pub fn of_files<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let mut seen = BTreeSet::new();
        let shared_names = paths.map(file_name).filter(|name| !seen.insert(*name)).map(String::from).collect();
        Self { shared_names, ..Self::default() }
    }

    /// A file's name, after its folder's if another file has it too.
    pub fn name(&self, path: &str) -> String {
        let is_shared = self.shared_names.contains(file_name(path)) && !folder(path).is_empty();
        if is_shared { format!("{}/{}", folder(path), file_name(path)) } else { file_name(path).into() }
    }

    pub fn file(&mut self, name: &str, kind: &str, content: String) {
        self.files.push([self.name(name), kind.into(), content]);
    }

    pub fn caution(&mut self, text: impl Into<String>) {
        let text = text.into();
        if self.cautions.len() < 30 && !self.cautions.contains(&text) {
            self.cautions.push(text);
        }
    }

    pub fn matched(&mut self, what: &str, count: usize, of: usize, how: &str) {
        self.matches.push((what.into(), count, of, how.into()));
    }

    pub fn list(&mut self, what: &'static str, why: &str, names: impl IntoIterator<Item = String>) {
        match self.lists.iter_mut().find(|list| list.0 == what && list.1 == why) {
            Some(list) => list.2.extend(names),
            None => self.lists.push((what, why.into(), names.into_iter().collect())),
        }
    }

    /// The corner of a matrix, with its ids and values as the file has them.
    pub fn preview(&mut self, matrix: &Oriented) {
        let genes: Vec<&str> = matrix.gene_ids().into_iter().take(6).collect();
        let title = format!("First values of {}", self.name(&matrix.matrix.name));
        let mut table = Table::new("preview", title).of_patients().text("gene", "The id in the file", genes.clone());
        for (sample, id) in matrix.samples.iter().take(5).enumerate() {
            let cells = (0..genes.len()).map(|gene| matrix.value(gene, sample).to_string().replace("NaN", "NA"));
            table = table.text(id, "", cells);
        }
        self.preview = Some(table);
    }

    pub fn into_exhibits(mut self, study: &Study) -> Vec<Exhibit> {
        let mut exhibits = Vec::from_iter((!study.genes.is_empty()).then(|| Exhibit::Facts(self.facts(study))));
        let outcomes = self.outcomes(study);
        let measured = study.clinical.attributes.iter().filter(|column| !is_id_name(&column.name));
        measured.filter_map(Attribute::stray_text).for_each(|fault| self.caution(fault.message));
        self.lists.retain(|list| !list.2.is_empty());
        let file_column = |at: usize| self.files.iter().map(move |file| &file[at]);
        let files = Table::new("files", "Files")
            .text("file", "", file_column(0))
            .text("read as", "", file_column(1))
            .text("content", "", file_column(2));
        let matches = Table::new("matches", "What matched")
            .text("what", "", self.matches.iter().map(|own| &own.0))
            .counts("matched", "", self.matches.iter().map(|own| own.1))
            .counts("of", "", self.matches.iter().map(|own| own.2))
            .text("how", "", self.matches.iter().map(|own| &own.3));
        let codes = Table::new("event-codes", "Event codes")
            .text("column", "", self.codes.keys().map(|own| &own.0))
            .text("value", "", self.codes.keys().map(|own| &own.1))
            .text("meaning", "", self.codes.keys().map(|own| own.2))
            .counts("samples", "", self.codes.values().copied());
        let (lists, names) = self.unmatched();
        exhibits.extend(self.cautions.into_iter().map(Exhibit::Caution));
        let tables =
            [files, self.preview.unwrap_or(Table::new("", "")), matches, lists, outcomes, codes, clinical(study)];
        exhibits.extend(tables.into_iter().filter(|table| table.row_count() > 0).map(Exhibit::Table));
        let download =
            || Exhibit::Download(Product { file_name: "unmatched-names.tsv".into(), text: tsv(&names, study) });
        exhibits.extend((names.row_count() > 0).then(download));
        exhibits.extend(self.figures);
        exhibits
    }

    fn facts(&self, study: &Study) -> Vec<Fact> {
        let mut facts = vec![Fact::new("Genes", study.genes.len(), ""), Fact::new("Samples", study.samples.len(), "")];
        let (tumours, patients) = (study.tumours().len(), study.patients.iter().collect::<BTreeSet<_>>().len());
        if tumours < study.samples.len() {
            facts.push(Fact::new("Tumours", tumours, "Every sample that is not known to be normal tissue."));
            facts.push(Fact::new(
                "Normal",
                study.samples.len() - tumours,
                "Recognised by barcode, clinical column or file name.",
            ));
        }
        facts.extend(
            (patients < study.samples.len()).then(|| Fact::new("Patients", patients, "Some gave several samples.")),
        );
        let missing = count_missing(&study.values);
        let share = format!("{missing} ({}%)", rounded(100.0 * missing as f64 / study.values.len() as f64));
        facts.extend((missing > 0).then(|| {
            Fact::new("Missing values", share, "Analyses leave out genes that lack over a fifth of a group.")
        }));
        facts.extend(self.scales.iter().map(|(label, value)| Fact::new(label, value, "")));
        facts
    }

    fn outcomes(&mut self, study: &Study) -> Table {
        let mut rows = Vec::new();
        for endpoint in &study.endpoints {
            match study.outcomes(&endpoint.time, &endpoint.event) {
                Ok(outcomes) => rows.push((endpoint, outcomes.survival.events)),
                Err(error) => self.caution(error.message),
            }
            let [times, codes] = [&endpoint.time, &endpoint.event].map(|name| study.clinical.attribute(name).ok());
            let Some((times, codes)) = times.zip(codes) else { continue };
            let Ok(events) = codes.events() else { continue };
            let happened = |sample: &usize| events[*sample] == Some(true);
            let untimed =
                study.tumours().into_iter().filter(happened).filter(|&sample| times.values[sample].is_none()).count();
            if untimed > 0 {
                let events = counted(untimed, "event");
                self.caution(format!(
                    "{} lacks the time of {events} in {}. Survival leaves those samples out.",
                    times.name, codes.name
                ));
            }
        }
        Table::new("outcomes", "Survival")
            .text("time", "", rows.iter().map(|row| &row.0.time))
            .text("event", "", rows.iter().map(|row| &row.0.event))
            .text("unit", "", rows.iter().map(|row| if row.0.unit.is_empty() { "not stated" } else { &row.0.unit }))
            .counts("patients", "Each counts once, by a tumour sample.", rows.iter().map(|row| row.1.len()))
            .counts("events", "", rows.iter().map(|row| row.1.iter().filter(|&&event| event).count()))
    }

    /// A line for each list, and a table of all their names.
    fn unmatched(&self) -> (Table, Table) {
        let examples = |names: &BTreeSet<String>| {
            let first: Vec<&str> = names.iter().take(EXAMPLES).map(String::as_str).collect();
            first.join(", ") + if names.len() > EXAMPLES { ", …" } else { "" }
        };
        let summary = Table::new("unmatched", "Unmatched, changed or left out")
            .of_patients()
            .counts("count", "", self.lists.iter().map(|list| list.2.len()))
            .text("what", "", self.lists.iter().map(|list| list.0))
            .text("why", "", self.lists.iter().map(|list| &list.1))
            .text("names", "", self.lists.iter().map(|list| examples(&list.2)));
        let all = || self.lists.iter().flat_map(|list| list.2.iter().map(move |name| (list, name)));
        let names = Table::new("", "")
            .text("name", "", all().map(|own| own.1))
            .text("what", "", all().map(|own| own.0.0))
            .text("why", "", all().map(|own| &own.0.1));
        (summary, names)
    }
}

fn clinical(study: &Study) -> Table {
    let describe = |column: &Attribute| {
        let levels = column.levels();
        if let Some(numbers) = column.numbers().filter(|_| levels.len() > EXAMPLES) {
            let [low, high] = [f64::min, f64::max].map(|pick| rounded(numbers.iter().copied().fold(f64::NAN, pick)));
            return format!("numbers from {low} to {high}");
        }
        let first: Vec<String> =
            levels.iter().take(EXAMPLES).map(|(level, count)| format!("{level} ({count})")).collect();
        first.join(", ")
            + &if levels.len() > EXAMPLES { format!(" and {} more", levels.len() - EXAMPLES) } else { String::new() }
    };
    let columns = &study.clinical.attributes;
    Table::new("clinical", "Clinical columns")
        .of_patients()
        .text("column", "", columns.iter().map(|column| &column.name))
        .counts(
            "filled",
            "Samples that have a value.",
            columns.iter().map(|column| column.values.iter().flatten().count()),
        )
        .text("values", "", columns.iter().map(describe))
}
