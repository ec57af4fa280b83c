//! The settings from which an analysis gets its [`Design`].

use super::{
    Field, Form, Offer,
    covariates::{self, Covariates},
    field, nested,
};
use crate::{
    Result, error, fail, settings,
    study::{Attribute, Design, Group, Study, Tissue, fold},
};

/// A column of one of these names says what the study set out to compare.
const CONTRAST_NAMES: [&str; 6] = ["group", "condition", "class", "phenotype", "treatment", "arm"];

impl Group {
    /// One value of the column that the setting `column_key` names.
    pub fn field(label: &'static str, column_key: &'static str) -> Field<Self> {
        let offers = move |form: &Form| -> Vec<Offer> {
            let levels = form.scope.study.clinical.attribute(form.value(column_key)).map(Attribute::levels);
            let offer = |(level, count): (&str, usize)| Offer::new(level, format!("{level} ({count})"));
            levels.unwrap_or_default().into_iter().map(offer).collect()
        };
        field::one_of(label, offers).and_then(move |index, form| {
            let column = form.scope.study.clinical.attribute(form.value(column_key))?;
            let (name, _) = column.levels()[index];
            Ok(Self { name: name.into(), samples: column.samples_with(name) })
        })
    }
}

settings! {
    /// What turns any groups into a design.
    pub struct Sampling {
        covariates: Covariates = nested(),
        /// Samples are compared only with those that share their values in these columns. Cohorts are strata by default.
        strata: Vec<Attribute> = covariates::strata(),
        /// Normal tissue takes part only as a group of its own, unless you ask for it.
        tissue: Tissue = field::choice("Tissue", &[
            ("tumour", "Tumours, unless tissue is the contrast", Tissue::Tumour),
            ("normal", "Normal tissue only", Tissue::Normal),
            ("all", "All samples", Tissue::All),
        ]).advanced(),
        /// A patient's further samples are no independent evidence: counting them makes p-values too small.
        per_patient: bool = field::choice("Samples of a patient", &[
            ("one", "One in each group", true),
            ("all", "All, as if independent", false),
        ]).advanced(),
    }
}

impl Sampling {
    /// Settles tissue, patients, strata and covariates for these groups.
    pub fn design(&self, study: &Study, groups: Vec<Group>) -> Result<Design> {
        self.settle(study, Design::new(study, groups))
    }

    /// The same, where an analysis has left out those whom it cannot use.
    pub fn settle(&self, study: &Study, design: Design) -> Result<Design> {
        self.adjust(study, self.choose(study, design)?)
    }

    fn choose(&self, study: &Study, mut design: Design) -> Result<Design> {
        design.keep_tissue(study, self.tissue);
        let covariates = self.covariates.beside(&self.strata);
        design.require(self.strata.iter().chain(covariates.iter().map(|covariate| covariate.column)));
        if self.per_patient {
            design.keep_one_per_patient(study, |_| true);
        }
        if design.samples().is_empty() {
            fail!("No sample is left. {} Choose other samples or covariates.", design.describe(study));
        }
        design.stratify(study, &self.strata);
        Ok(design)
    }

    fn adjust(&self, study: &Study, mut design: Design) -> Result<Design> {
        design.adjust_for(study, &self.covariates.beside(&self.strata))?;
        Ok(design)
    }
}

settings! {
    /// Two groups to compare. Tumour against normal by default, where the study has both.
    pub struct Groups {
        /// The clinical column that sorts the samples into groups.
        group: Attribute = field::column("Group by", Attribute::is_category).default_from(default_column),
        /// The group of interest, such as the tumours.
        case: Group = Group::field("Case", "group").default_from(|form| default_level(form, false, "control")),
        /// The group that it is compared with, such as normal tissue.
        control: Group = Group::field("Control", "group")
            .default_from(|form| default_level(form, true, "case"))
            .and_then(|control, form| {
                if fold(&control.name) == fold(form.value("case")) {
                    fail!("Case and control are the same group. Choose two different ones.");
                }
                Ok(control)
            }),
        /// Compares each case with the same patient's control, and leaves out the rest. On if all patients have both.
        paired: bool = field::switch("In pairs, by patient").default_from(|form| Some(are_all_paired(form).to_string())),
        sampling: Sampling = nested(),
        /// Compares two cohorts even though their values seem to be in different units.
        any_units: bool = any_units(),
    }
}

pub fn any_units() -> Field<bool> {
    field::switch("Allow unlike units").advanced()
}

impl Groups {
    /// The cases and then the controls. Fails if their difference cannot be told from something else.
    pub fn design(&self, study: &Study) -> Result<Design> {
        let design = self.design_in_any_units(study)?;
        if !self.any_units {
            check_units(&design, study, design.case())?;
        }
        Ok(design)
    }

    /// For a method that standardises each gene within each group, and so compares no levels.
    pub fn design_in_any_units(&self, study: &Study) -> Result<Design> {
        let mut design =
            self.sampling.choose(study, Design::new(study, vec![self.case.clone(), self.control.clone()]))?;
        if let Some(empty) = design.groups.iter().find(|group| group.samples.is_empty()) {
            fail!(
                "Nobody is left in \"{}\". {} Choose other groups or covariates.",
                empty.name,
                design.describe(study)
            );
        }
        design.keep_shared_strata()?;
        if self.paired {
            design.pair(study)?;
        }
        let design = self.sampling.adjust(study, design)?;
        design.check_is_separable(design.case())?;
        Ok(design)
    }
}

/// Fails if a group is of other cohorts than everyone else, and in other units.
pub fn check_units(design: &Design, study: &Study, group: &Group) -> Result<()> {
    let Some(evidence) = design.unlike_units(study, group) else { return Ok(()) };
    let problem = error!(
        "\"{}\" is not in the same units as the samples that it would be compared with: {evidence}. Every gene would \
         differ for that reason alone. Give both cohorts in one unit, processed alike.",
        group.name
    );
    Err(problem.remedy("any-units", "true"))
}

fn are_all_paired(form: &Form) -> bool {
    let study = &form.scope.study;
    let Ok(column) = study.clinical.attribute(form.value("group")) else { return false };
    let group = |key: &str| Group { name: String::new(), samples: column.samples_with(form.value(key)) };
    let mut design = Design::new(study, vec![group("case"), group("control")]);
    design.keep_tissue(study, Tissue::Tumour);
    design.keep_one_per_patient(study, |_| true);
    design.has_only_pairs(study)
}

/// Whether a column's name says that it holds the study's groups.
pub fn names_a_contrast(column: &Attribute) -> bool {
    CONTRAST_NAMES.contains(&fold(&column.name).as_str())
}

/// Tumour against normal, or else the two groups of a column that is named for them. No other contrast is assumed.
fn default_column(form: &Form) -> Option<String> {
    let study = &form.scope.study;
    let of_two =
        || study.clinical.attributes.iter().filter(|column| column.has_more_levels(1) && !column.has_more_levels(2));
    let is_named = |column: &&Attribute| names_a_contrast(column) && covariates::is_explanatory(column, form);
    let found = of_two().find(|column| tumour_level(study, column).is_some()).or_else(|| of_two().find(is_named));
    column_of_case(form, found)
}

/// The name of the usual column, unless the user has named cases that only another one has.
pub fn column_of_case(form: &Form, usual: Option<&Attribute>) -> Option<String> {
    let case = form.given("case").unwrap_or_default();
    let has_case = |column: &&Attribute| column.is_category() && !column.samples_with(case).is_empty();
    let mut columns = usual.into_iter().chain(&form.scope.study.clinical.attributes);
    columns.find(has_case).or(usual).map(|column| column.name.clone())
}

/// If a column has two values and one of them is normal tissue, the other.
pub fn tumour_level<'a>(study: &Study, column: &'a Attribute) -> Option<&'a str> {
    let [(first, _), (second, _)] = column.levels()[..] else { return None };
    match [first, second].map(|level| is_normal(study, column, level)) {
        [false, true] => Some(first),
        [true, false] => Some(second),
        _ => None,
    }
}

fn is_normal(study: &Study, column: &Attribute, level: &str) -> bool {
    column.samples_with(level).iter().all(|&sample| study.is_normal[sample])
}

/// The largest group that is normal tissue, or is not, other than the one taken by `other_key`.
fn default_level(form: &Form, normal: bool, other_key: &str) -> Option<String> {
    let study = &form.scope.study;
    let column = study.clinical.attribute(form.value("group")).ok()?;
    let taken = fold(form.given(other_key).unwrap_or(form.value(other_key)));
    let mut levels = column.levels();
    levels.retain(|(level, _)| fold(level) != taken);
    // A column's reference level, such as wild type, is its control.
    if let Some(reference) = study.clinical.reference(column) {
        levels.sort_by_key(|(level, _)| (*level == reference) != normal);
    }
    let fitting = levels.iter().find(|(level, _)| is_normal(study, column, level) == normal);
    fitting.or(levels.first()).map(|(level, _)| level.to_string())
}

settings! {
    /// One cohort: the tumours, unless a group is named.
    #[allow(dead_code, reason = "the form needs `group`, but the chosen `case` already knows its samples")]
    pub struct Cohort {
        /// To analyse one group only, the clinical column that names it. Otherwise all tumour samples are used.
        group: Option<Attribute> = field::column("Group by", Attribute::is_category).optional(),
        /// The group to analyse.
        case: Option<Group> = Group::field("Group", "group").optional().and_then(|case, form| match case {
            None if !form.value("group").is_empty() => fail!("Choose one of the column's groups."),
            case => Ok(case),
        }).shown_if(|form| !form.value("group").is_empty() || form.given("case").is_some_and(|case| !case.is_empty())),
        sampling: Sampling = nested(),
    }
}

impl Cohort {
    /// The chosen group, or else everyone under a name that says which tissue will be left of them.
    pub fn chosen(&self, study: &Study) -> Group {
        self.case.clone().unwrap_or_else(|| self.sampling.everyone(study))
    }

    /// A design of one group.
    pub fn design(&self, study: &Study) -> Result<Design> {
        self.sampling.design(study, vec![self.chosen(study)])
    }
}

impl Sampling {
    /// All samples, under a name that says which tissue will be left of them.
    pub fn everyone(&self, study: &Study) -> Group {
        let has_both = study.is_normal.contains(&true) && study.is_normal.contains(&false);
        let name = match self.tissue {
            Tissue::Tumour if has_both => "tumour",
            Tissue::Normal => "normal",
            Tissue::Tumour | Tissue::All => "all",
        };
        Group { name: name.into(), samples: (0..study.samples.len()).collect() }
    }
}
