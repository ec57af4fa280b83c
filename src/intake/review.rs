//! What was understood, as exhibits. The page arranges them by their names.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    flags::{COLUMNS, EVENT_CODES},
    grid::{FileView, GridRole},
    kinds::UNUSED,
    orientation::{Oriented, folder},
    parts::Part,
};
use crate::{
    Error,
    contract::{Exhibit, Fact},
    formats::{
        cells::is_id_name,
        export::tsv,
        source::{Source, file_name},
    },
    study::{Attribute, Product, Study, Table, counted, prepare::count_missing, rounded},
};

const EXAMPLES: usize = 5;

#[derive(Default)]
pub struct Review {
    /// One for each part.
    pub files: Vec<FileView>,
    /// The clinical columns that outcomes are made from, by their folded names.
    pub outcome_roles: BTreeMap<String, GridRole>,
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

impl Review {
    pub fn list_files(&mut self, parts: &[Part], sources: &[Source]) {
        let (names, mut seen) = (parts.iter().map(|part| part.source.file_name()), BTreeSet::new());
        self.shared_names = names.filter(|name| !seen.insert(*name)).map(String::from).collect();
        let view = |part: &Part| {
            let (path, file) = (&part.source.name, sources[part.file].name.clone());
            let is_named_sheet = part.source.sheet.is_some() && *path != file;
            let name = if is_named_sheet { format!("{}/{}", folder(path), file_name(path)) } else { self.name(path) };
            FileView { name, file, ..FileView::default() }
        };
        self.files = parts.iter().map(view).collect();
    }

    /// A file's name, after its folder's if another file has it too.
    pub fn name(&self, path: &str) -> String {
        let is_shared = self.shared_names.contains(file_name(path)) && !folder(path).is_empty();
        if is_shared { format!("{}/{}", folder(path), file_name(path)) } else { file_name(path).into() }
    }

    /// Says what a part holds.
    pub fn file(&mut self, part: usize, format: &str, content: String) {
        (self.files[part].format, self.files[part].content) = (format.into(), content);
    }

    /// `reason` is a sentence.
    pub fn set_aside(&mut self, part: usize, reason: &str) {
        let file = &mut self.files[part];
        (file.kind, file.reason, file.is_folded) = (UNUSED.into(), reason.into(), false);
        (file.format, file.content) = Default::default();
        file.controls.truncate(1);
        file.controls.iter_mut().for_each(|kind| kind.value = UNUSED.into());
    }

    /// Notes that reading stopped at a part, and gives the failure back.
    pub fn blame(&mut self, part: &Part, fault: Error) -> Error {
        self.files[part.index].is_faulty = true;
        fault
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
        match self.lists.iter_mut().find(|(listed, reason, _)| *listed == what && *reason == why) {
            Some((_, _, listed)) => listed.extend(names),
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

    pub fn exhibits(&mut self, study: &Study) -> Vec<Exhibit> {
        let mut exhibits = Vec::from_iter((!study.samples.is_empty()).then(|| Exhibit::Facts(self.facts(study))));
        let outcomes = self.outcomes(study);
        let measured = study.clinical.attributes.iter().filter(|column| !is_id_name(&column.name));
        measured.filter_map(Attribute::stray_text).for_each(|fault| self.caution(fault.message));
        self.lists.retain(|(_, _, names)| !names.is_empty());
        self.caution_set_aside();
        for grid in self.files.iter_mut().flat_map(|file| &mut file.grids) {
            grid.mark_outcomes(&self.outcome_roles);
        }
        let (files, roles) = (self.files_table(), self.roles_table());
        let matches = Table::new("matches", "What matched")
            .text("what", "", self.matches.iter().map(|(what, ..)| what))
            .counts("matched", "", self.matches.iter().map(|(_, matched, ..)| *matched))
            .counts("of", "", self.matches.iter().map(|(_, _, of, _)| *of))
            .text("how", "", self.matches.iter().map(|(.., how)| how));
        let codes = Table::new("event-codes", "Event codes")
            .text("column", "", self.codes.keys().map(|(column, ..)| column))
            .text("value", "", self.codes.keys().map(|(_, value, _)| value))
            .text("meaning", "", self.codes.keys().map(|(.., meaning)| *meaning))
            .counts("samples", "", self.codes.values().copied());
        let (lists, names) = self.unmatched();
        exhibits.extend(self.cautions.drain(..).map(Exhibit::Caution));
        let preview = self.preview.take().unwrap_or(Table::new("", ""));
        let tables = [files, roles, preview, matches, lists, outcomes, codes, clinical(study)];
        exhibits.extend(tables.into_iter().filter(|table| table.row_count() > 0).map(Exhibit::Table));
        let download =
            || Exhibit::Download(Product { file_name: "unmatched-names.tsv".into(), text: tsv(&names, study) });
        if names.row_count() > 0 {
            exhibits.push(download());
        }
        exhibits.append(&mut self.figures);
        exhibits
    }

    fn caution_set_aside(&mut self) {
        let aside: Vec<&FileView> = self.files.iter().filter(|file| !file.reason.is_empty()).collect();
        let cautions: Vec<String> = match aside.len() {
            ..=3 => aside.iter().map(|file| format!("{} is set aside. {}", file.name, file.reason)).collect(),
            count => {
                vec![format!("{count} files are set aside: {}.", examples(aside.iter().map(|file| file.name.as_str())))]
            }
        };
        self.cautions.splice(0..0, cautions);
    }

    fn files_table(&self) -> Table {
        let files = || self.files.iter().filter(|file| !file.is_folded);
        let kind = |file: &FileView| {
            if file.format.is_empty() { file.kind.clone() } else { format!("{} ({})", file.kind, file.format) }
        };
        Table::new("files", "Files")
            .text("file", "", files().map(|file| &file.name))
            .text("read as", "", files().map(kind))
            .text("content", "", files().map(|file| if file.reason.is_empty() { &file.content } else { &file.reason }))
    }

    /// What the page shows on the grids.
    fn roles_table(&self) -> Table {
        let used = self.files.iter().filter(|file| file.kind != UNUSED);
        let grids = used.flat_map(|file| file.grids.iter().map(move |grid| (file, grid)));
        let rows: Vec<_> = grids
            .flat_map(|(file, grid)| grid.by_role().into_iter().map(move |(role, names)| (file, role, names)))
            .collect();
        Table::new("roles", "Roles of the columns")
            .of_patients()
            .text("file", "", rows.iter().map(|(file, ..)| &file.name))
            .text("role", "", rows.iter().map(|(_, role, _)| COLUMNS.spelling(*role).value))
            .counts("columns", "", rows.iter().map(|(.., names)| names.len()))
            .text("names", "", rows.iter().map(|(.., names)| examples(names.iter().copied())))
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
        if patients < study.samples.len() {
            facts.push(Fact::new("Patients", patients, "Some gave several samples."));
        }
        let missing = count_missing(&study.values);
        let share = format!("{missing} ({}%)", rounded(100.0 * missing as f64 / study.values.len() as f64));
        if missing > 0 {
            facts.push(Fact::new(
                "Missing values",
                share,
                "Analyses leave out genes that lack over a fifth of a group.",
            ));
        }
        facts.extend(self.scales.iter().map(|(label, value)| Fact::new(label, value, "")));
        facts
    }

    fn outcomes(&mut self, study: &Study) -> Table {
        let mut rows = Vec::new();
        for endpoint in &study.endpoints {
            match study.outcomes(&endpoint.time, &endpoint.event) {
                Ok(outcomes) => rows.push((endpoint, outcomes.survival.events)),
                // An unknown code is a question of its own.
                Err(error) if error.remedies.iter().any(|remedy| remedy.key == EVENT_CODES.flag.key) => {}
                Err(error) => self.caution(error.message),
            }
            let [times, codes] = [&endpoint.time, &endpoint.event].map(|name| study.clinical.attribute(name).ok());
            let Some((times, codes)) = times.zip(codes) else { continue };
            let Ok(events) = codes.events() else { continue };
            let untimed = |happened: bool| {
                let is_untimed = |&sample: &usize| events[sample] == Some(happened) && times.values[sample].is_none();
                study.tumours().into_iter().filter(is_untimed).count()
            };
            let (with_event, censored) = (untimed(true), untimed(false));
            let who = match (with_event, censored) {
                (0, 0) => continue,
                (_, 0) => format!("{}, all with the event", counted(with_event, "sample")),
                (0, _) => format!("{}, all censored", counted(censored, "sample")),
                _ => format!("{}, {with_event} of them with the event", counted(with_event + censored, "sample")),
            };
            let is_one_sided = with_event.min(censored) == 0 && with_event + censored >= 5;
            let bias = if is_one_sided { ", which biases the curves" } else { "" };
            self.caution(format!("\"{}\" is empty for {who}. Survival leaves them out{bias}.", times.name));
        }
        Table::new("outcomes", "Survival")
            .text("time", "", rows.iter().map(|(endpoint, _)| &endpoint.time))
            .text("event", "", rows.iter().map(|(endpoint, _)| &endpoint.event))
            .text(
                "unit",
                "",
                rows.iter().map(|(endpoint, _)| if endpoint.unit.is_empty() { "not stated" } else { &endpoint.unit }),
            )
            .counts("patients", "Each counts once, by a tumour sample.", rows.iter().map(|(_, events)| events.len()))
            .counts("events", "", rows.iter().map(|(_, events)| events.iter().filter(|&&event| event).count()))
    }

    /// A line for each list, and a table of all their names.
    fn unmatched(&self) -> (Table, Table) {
        let summary = Table::new("unmatched", "Unmatched, changed or left out")
            .of_patients()
            .counts("count", "", self.lists.iter().map(|(_, _, names)| names.len()))
            .text("what", "", self.lists.iter().map(|&(what, ..)| what))
            .text("why", "", self.lists.iter().map(|(_, why, _)| why))
            .text("names", "", self.lists.iter().map(|(_, _, names)| examples(names.iter().map(String::as_str))));
        let all = || self.lists.iter().flat_map(|list| list.2.iter().map(move |name| (list, name)));
        let names = Table::new("", "")
            .text("name", "", all().map(|(_, name)| name))
            .text("what", "", all().map(|((what, ..), _)| *what))
            .text("why", "", all().map(|((_, why, _), _)| why));
        (summary, names)
    }
}

fn examples<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let first: Vec<&str> = names.by_ref().take(EXAMPLES).collect();
    first.join(", ") + if names.next().is_some() { ", …" } else { "" }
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
