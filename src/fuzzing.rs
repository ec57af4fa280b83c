//! What the targets in `fuzz/` call. Any outcome but a panic is fine.

use crate::{
    Result,
    analysis::{Panel, Recipe, Session},
    cli,
    contract::Values,
    formats::source::Source,
    intake::{COPY_NUMBER, MUTATIONS, attempt, import, readers},
    job::wire,
    study::Origin,
};

const MATRIX: &[u8] = include_bytes!("../fuzz/seeds/matrix/plain.tsv");
const CLINICAL: &[u8] = include_bytes!("../fuzz/seeds/clinical/plain.tsv");

/// Stands between the files that one input holds.
pub const FORM_FEED: u8 = 12;

thread_local! {
    static SESSION: Session = Session::new(cli::bundle()).expect("the bundle is whole");
}

fn source(bytes: &[u8], kind: &str) -> Source {
    Source::from_bytes(kind, bytes).with_kind(kind)
}

/// Imports the bytes as one kind of file, or as whatever they look like, and draws the review.
pub fn read(bytes: &[u8], kind: Option<&str>) {
    let mut sources = vec![kind.map_or_else(|| Source::from_bytes("fuzzed", bytes), |kind| source(bytes, kind))];
    sources.extend(kind.filter(|&kind| kind != "expression").map(|_| source(MATRIX, "expression")));
    if let Ok(imported) = SESSION.with(|session| import(&sources, &Values::new(), &session.bundle)) {
        Panel::render(imported.review.iter(), &imported.study);
    }
}

/// The first line is the kind of file and any scale, separated by a tab. Segments are taken to be on GRCh38.
pub fn read_lesions(bytes: &[u8]) {
    let Some(end) = bytes.iter().position(|&byte| byte == b'\n') else { return };
    let line = String::from_utf8_lossy(&bytes[..end]);
    let (kind, scale) = line.split_once('\t').unwrap_or((&line, ""));
    let mut table = Source::from_bytes("lesions", &bytes[end + 1..]);
    if [COPY_NUMBER, MUTATIONS].contains(&kind) {
        table = table.with_kind(kind);
    }
    let sources =
        [table, source(MATRIX, "expression"), Source::from_bytes("sex", "sample\tsex\nS1\tmale\nS2\tfemale\n")];
    let decisions = [("genome-build", "GRCh38"), ("copy-number-scale", scale)];
    let decisions: Values = decisions.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
    if let Ok(imported) = SESSION.with(|session| import(&sources, &decisions, &session.bundle)) {
        Panel::render(imported.review.iter(), &imported.study);
    }
}

/// The first line is given, since the reader is chosen by it.
pub fn read_rcc(bytes: &[u8]) {
    read(&[b"<Header>\n", bytes].concat(), None);
}

/// Reads several files, called `1`, `2` and so on, as Review does. Before them come the decisions: a key, a tab and a
/// value on each line.
pub fn review(bytes: &[u8]) {
    let mut parts = bytes.split(|&byte| byte == FORM_FEED);
    let lines = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let decisions: Values =
        lines.lines().filter_map(|line| line.split_once('\t')).map(|(key, value)| (key.into(), value.into())).collect();
    let sources: Vec<Source> =
        parts.zip(1..=6).map(|(bytes, number)| Source::from_bytes(number.to_string(), bytes)).collect();
    if let Ok(imported) = SESSION.with(|session| attempt(&sources, &decisions, &session.bundle)) {
        imported.columns().iter().for_each(|(name, _)| drop(imported.editor(name)));
    }
}

/// The first line names the kind of resource, and so the reader of the rest.
pub fn read_named_resource(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (first, rest) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    if let Some(kind) = readers::kinds().into_iter().find(|kind| kind.as_bytes() == first) {
        read_resource(rest, kind);
    }
}

/// Reads the bytes as one kind of resource.
pub fn read_resource(bytes: &[u8], kind: &str) {
    let entries =
        SESSION.with(|session| readers::entries(&source(bytes, kind), &session.bundle.gene_names()?, &Origin::User));
    entries.into_iter().flatten().for_each(|entry| drop(entry.content().map(|content| content.digest())));
}

/// Reads a study with the recipe's decisions, and checks its settings.
pub fn start_recipe(bytes: &[u8]) {
    let (Ok(recipe), mut session) = (Recipe::from_json(bytes), SESSION.with(Session::clone)) else { return };
    if session.open(&[source(MATRIX, "expression"), source(CLINICAL, "clinical")], &recipe.import).is_ok() {
        session.plan_recipe(&recipe).into_iter().flatten().for_each(|order| drop(session.begin(order)));
    }
}

/// Format 2 is compressed here, and the checksum is mended, since no changed file would get past either.
pub fn open_project(bytes: &[u8]) -> Result<()> {
    const COMPRESSED: &[u8] = b"Oncowire project 2\n";
    let mut project = bytes[..bytes.len().saturating_sub(4)].to_vec();
    if let Some(body) = bytes.strip_prefix(COMPRESSED) {
        project = COMPRESSED.to_vec();
        wire::deflate_onto(&mut project, |writer| writer.write_all(body).expect("a vector takes any bytes"));
    }
    project.extend(wire::checksum(&project).to_le_bytes());
    SESSION.with(|session| session.reopen(&project).map(drop))
}
