//! What IDEA can be asked.

use super::score::Level;
use crate::{
    Result,
    contract::{
        Field, Form, Offer, Sampling, any_units, check_units, column_of_case, field, names_a_contrast, nested,
        tumour_level,
    },
    fail, settings,
    study::{Attribute, Design, Group, Pick, Study, Tissue, fold, interactome::Interactome},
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
        sampling: Sampling = nested(),
        /// Compares a cohort with the others even though their values seem to be in different units.
        any_units: bool = any_units(),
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

/// By default a column whose name says that it holds phenotypes, or else tumour and normal. No other is assumed.
pub fn phenotype_column() -> Field<Attribute> {
    field::column("Phenotypes from", Attribute::is_category).default_from(|form| {
        let study = &form.scope.study;
        let columns = || study.clinical.attributes.iter().filter(|column| column.is_category());
        let has_groups = |column: &&Attribute| column.levels().iter().any(|(_, size)| can_be_tested(*size, study));
        let names_phenotypes = |column: &&Attribute| {
            ["phenotype", "subtype", "diagnosis"].iter().any(|word| fold(&column.name).contains(word))
        };
        let found = (columns().filter(names_phenotypes).find(has_groups))
            .or_else(|| columns().find(|column| testable_tumours(study, column).is_some()))
            .or_else(|| columns().filter(|column| names_a_contrast(column)).find(has_groups));
        column_of_case(form, found)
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
        // Even where the tumours cannot be tested: normal tissue is no default place to look for a lesion.
        Some(column.and_then(|column| tumour_level(study, column)).unwrap_or(EVERY_PHENOTYPE).into())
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
    let testable = chosen.iter().filter(|&&(_, size)| can_be_tested(size, study));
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

impl Settings {
    /// The design, and those of its groups that are tested against the rest.
    pub fn design(&self, study: &Study) -> Result<(Design, Vec<Group>)> {
        let level = |(name, _): (&str, usize)| Group { name: name.into(), samples: self.group.samples_with(name) };
        let mut groups: Vec<Group> = self.group.levels().into_iter().map(level).collect();
        // Normal tissue without a value, such as a stage, is no phenotype of its own.
        let is_background = |&sample: &usize| {
            self.group.values[sample].is_none() && (!study.is_normal[sample] || self.sampling.tissue != Tissue::Tumour)
        };
        let samples = (0..study.samples.len()).filter(is_background).collect();
        groups.push(Group { name: format!("no {}", self.group.name), samples });
        let mut design = self.sampling.design(study, groups)?;

        let is_chosen = |group: &&Group| self.case.iter().any(|case| case.name == group.name);
        let mut phenotypes: Vec<Group> = design.groups.iter().filter(is_chosen).cloned().collect();
        if let [only] = &phenotypes[..] {
            design.groups = vec![only.clone(), rest(only, &design.samples())];
            if self.sampling.per_patient {
                design.keep_one_per_patient(study, |_| true);
            }
            design.keep_shared_strata()?;
            phenotypes = vec![design.case().clone()];
        }
        design.groups.retain(|group| !group.samples.is_empty());

        let mut objections = Vec::new();
        phenotypes
            .retain(|phenotype| self.check(phenotype, &design, study).map_err(|why| objections.push(why)).is_ok());
        if phenotypes.is_empty() {
            return Err(objections.swap_remove(0));
        }
        Ok((design, phenotypes))
    }

    fn check(&self, phenotype: &Group, design: &Design, study: &Study) -> Result<()> {
        let size = phenotype.samples.len();
        if size < MIN_PHENOTYPE || size + MIN_BACKGROUND > design.samples().len() {
            fail!(
                "IDEA needs {MIN_PHENOTYPE} samples in a phenotype and {MIN_BACKGROUND} outside it. Choose another grouping, or \
                 add samples. {}",
                design.describe(study)
            );
        }
        design.check_is_separable(phenotype)?;
        if self.any_units { Ok(()) } else { check_units(design, study, phenotype) }
    }
}

/// Those of the samples that are not in a group.
pub fn rest(group: &Group, samples: &[usize]) -> Group {
    let samples = samples.iter().copied().filter(|sample| group.samples.binary_search(sample).is_err()).collect();
    Group { name: "all other samples".into(), samples }
}
