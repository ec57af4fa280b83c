//! What IDEA can be asked.

use super::score::Level;
use crate::{
    Result,
    contract::{Field, Form, Group, Offer, field, tumour_level},
    fail, settings,
    study::{Attribute, Pick, Study, fold, interactome::Interactome},
};

const MIN_PHENOTYPE: usize = 3;
pub const MIN_BACKGROUND: usize = 20;
const EVERY_PHENOTYPE: &str = "all-phenotypes";

settings! {
    pub struct Settings {
        /// The clinical column that names the phenotypes. Samples without a value stay in the background.
        group: Attribute = phenotype_column(),
        /// The phenotype in which to look for the lesion, or all-phenotypes for each in turn and their mean.
        case: Vec<Group> = phenotypes(),
        /// A mixed network, an edge list or SIF. By default the bundled interactions and transcription-factor targets.
        network: Pick<Interactome> = field::resource("Network", "bundled"),
        /// How sure a call must be. Both levels are always worked out; this one makes the main table.
        level: Level = field::choice("Level", Level::CHOICES),
        /// The normal counterpart, for the differential expression shown beside the result. By default all other samples.
        control: Option<Group> = Group::field("Expression against", "group")
            .and_then(|control, form| match control.samples.len() {
                _ if fold(&control.name) == fold(form.value("case")) => fail!("Choose a group other than the phenotype."),
                1 => fail!("\"{}\" has one sample. Choose a larger group.", control.name),
                _ => Ok(control),
            })
            .optional()
            .default("")
            .advanced(),
        /// Random phenotypes of the same size give the reference line; 0 skips them, and most of the work.
        random_phenotypes: usize = field::count("Random phenotypes", 0..=1000).default(20).advanced(),
        /// Edges of less confidence are left out, if the network gives any.
        confidence: f64 = field::number("Least confidence", 0.0..=1.0).default(0).advanced(),
    }
}

fn can_be_tested(size: usize, study: &Study) -> bool {
    size >= MIN_PHENOTYPE && size + MIN_BACKGROUND <= study.samples.len()
}

fn testable_tumours<'a>(study: &Study, column: &'a Attribute) -> Option<&'a str> {
    tumour_level(study, column).filter(|level| can_be_tested(column.samples_with(level).len(), study))
}

/// By default a column whose name suggests phenotypes, or else tumour and normal, or else the first with three
/// testable groups, or with two.
pub fn phenotype_column() -> Field<Attribute> {
    field::column("Phenotypes from", Attribute::is_category).default_from(|form| {
        let study = &form.scope.study;
        let merit = |column: &Attribute| {
            let groups = column.levels().iter().filter(|level| can_be_tested(level.1, study)).count();
            let is_named = ["phenotype", "subtype", "diagnosis"].iter().any(|word| fold(&column.name).contains(word));
            std::cmp::Reverse((groups > 0 && is_named, testable_tumours(study, column).is_some(), groups.min(3)))
        };
        let columns = study.clinical.attributes.iter().filter(|column| column.is_category());
        columns.min_by_key(|column| merit(column)).map(|column| column.name.clone())
    })
}

fn phenotypes() -> Field<Vec<Group>> {
    let offers = |form: &Form| {
        let levels = form.scope.study.clinical.attribute(form.value("group")).map(Attribute::levels);
        let each =
            levels.unwrap_or_default().into_iter().map(|(name, size)| Offer::new(name, format!("{name} ({size})")));
        [Offer::new(EVERY_PHENOTYPE, "All phenotypes, and their mean")].into_iter().chain(each).collect()
    };
    let default = |form: &Form| {
        let study = &form.scope.study;
        let column = study.clinical.attribute(form.value("group")).ok();
        Some(column.and_then(|column| testable_tumours(study, column)).unwrap_or(EVERY_PHENOTYPE).into())
    };
    field::one_of("Phenotype", offers).default_from(default).and_then(chosen_phenotypes)
}

/// Offer 0 stands for every phenotype that can be tested.
fn chosen_phenotypes(offer: usize, form: &Form) -> Result<Vec<Group>> {
    let study = &form.scope.study;
    let column = study.clinical.attribute(form.value("group"))?;
    let levels = column.levels();
    let chosen = if offer == 0 { &levels[..] } else { &levels[offer - 1..offer] };
    if offer == 0 && !column.is_category() {
        fail!("\"{}\" has {} values, too many to be phenotypes. Choose another column.", column.name, levels.len());
    }
    let testable = chosen.iter().filter(|level| can_be_tested(level.1, study));
    let groups: Vec<Group> =
        testable.map(|(name, _)| Group { name: name.to_string(), samples: column.samples_with(name) }).collect();
    if groups.is_empty() {
        let found = match chosen {
            [(name, size)] => format!("\"{name}\" has {size} of the {} samples", study.samples.len()),
            _ => format!("no group of \"{}\" has that among the {} samples", column.name, study.samples.len()),
        };
        fail!(
            "IDEA needs {MIN_PHENOTYPE} samples in a phenotype and {MIN_BACKGROUND} outside it, and {found}. Choose \
             another grouping, or add samples."
        );
    }
    Ok(groups)
}
