//! What every survival view shows of a score or a category: curves, medians and a Cox model.

use std::collections::BTreeSet;

use ndarray::Array2;

use super::{
    by_cohort::ByCohort,
    curves::{self, MIN_ARM},
    forest,
    patients::{Patients, Stratified},
    screen,
};
use crate::{
    Result,
    contract::{
        Axis, Chart, Colour, Declared, Exhibit, Filter, Form, Layer, Mark, Scope, covariates, endpoint, field, nested,
    },
    fail,
    numeric::{random::Random, rank::sorted, vector::Moments},
    settings,
    stats::{
        basic::pick,
        survival::{Arm, CutSearch, MIN_EVENTS, Split},
    },
    study::{Attribute, Design, Study, covariates::Covariate, rounded},
};

/// More curves than this cannot be told apart.
const MAX_CURVES: usize = 10;

#[derive(Clone, Copy)]
pub enum SplitRule {
    Fixed(Split),
    Moved,
    Best,
    Value,
}

settings! {
    pub struct Splitting {
        /// How the score sorts patients into groups. A moved or searched cut-point pays for the search in its p-value.
        split: SplitRule = field::choice("Split", &[
            ("median", "Median", SplitRule::Fixed(Split::Median)),
            ("thirds", "Thirds", SplitRule::Fixed(Split::Thirds)),
            ("30-40-30", "30%, 40%, 30%", SplitRule::Fixed(Split::Outer30)),
            ("quartiles", "Outer quartiles", SplitRule::Fixed(Split::OuterQuartiles)),
            ("moved", "Move the cut", SplitRule::Moved),
            ("best", "Search for the best cut", SplitRule::Best),
            ("value", "A value fixed beforehand", SplitRule::Value),
        ]).shown_if(|form| form.value("category").is_empty()),
        /// The share of patients in the low group.
        cut_percent: f64 = field::slider("Low group (%)", 10.0..=90.0, 1.0).default(50).shown_if(|form| is_split(form, "moved")),
        /// A threshold that was chosen without a look at these outcomes, as in an earlier study.
        cut_value: f64 = field::number("Cut at", -1e9..=1e9).default(0).shown_if(|form| is_split(form, "value")),
    }
}

fn is_split(form: &Form, value: &str) -> bool {
    form.value("split").eq_ignore_ascii_case(value)
}

/// The model's settings, which start from those of the screen if one is open.
pub struct AsScreened {
    settings: Stratified,
}

impl Declared for AsScreened {
    fn read(form: &mut Form) -> Option<Self> {
        let mut values = screen::settings_used(form.scope);
        // Settings that belong together are all the screen's, or all the user's.
        if form.given("time").or(form.given("event")).is_some() {
            values.retain(|key, _| !endpoint::KEYS.contains(&key.as_str()));
        }
        if form.given("covariates").is_some() {
            values.retain(|key, _| !covariates::KEYS.contains(&key.as_str()));
        }
        for key in endpoint::KEYS.into_iter().chain(covariates::KEYS).chain(["strata"]) {
            values.extend(form.given(key).map(|value| (key.into(), value.into())));
        }
        form.read_from(&values).map(|settings| Self { settings })
    }
}

settings! {
    pub struct Explorer {
        splitting: Splitting = nested(),
        screened: AsScreened = nested(),
        /// To look at some of the patients only, the clinical columns that pick them, separated by commas.
        _patients_by: () = Filter::columns("Limit patients by", "patients"),
        /// The values to keep, separated by commas. A patient needs one in each column. Write COLUMN=VALUE where in doubt.
        patients: Filter = Filter::values("Patients", "patients-by"),
        /// Plots the hazard ratio over time, to judge whether hazards are proportional.
        residuals: bool = field::switch("Plot residuals").advanced(),
    }
}

/// Something measured in each patient.
pub struct Subject {
    /// Starts the names of the files.
    pub file: &'static str,
    /// Reads well after "Survival by".
    pub name: String,
    /// By patient; NaN where missing.
    pub scores: Vec<f32>,
    /// What must stay beside the plots, such as a q-value.
    pub notes: Vec<String>,
}

impl Explorer {
    pub fn covariates(&self) -> Vec<Covariate<'_>> {
        self.screened.settings.covariates()
    }

    pub fn patients(&self, study: &Study) -> Result<Patients> {
        let mut design = Design::of_everyone(study);
        design.leave_out("not among those chosen", |sample| !self.patients.passes(sample));
        let patients = self.screened.settings.unadjusted(study, design)?;
        if patients.samples.is_empty() {
            fail!("None of these patients has a known outcome. Choose another endpoint, or other patients.");
        }
        Ok(patients)
    }

    pub fn show_score(&self, patients: &Patients, subject: Subject, scope: &Scope) -> Result<Vec<Exhibit>> {
        let Subject { file, name, scores, notes } = subject;
        let mut by_sample = vec![f64::NAN; scope.study.samples.len()];
        let scores = patients.across_cohorts(Array2::from_shape_vec((1, scores.len()), scores).expect("one row"));
        patients.samples.iter().zip(scores).for_each(|(&sample, score)| by_sample[sample] = score.into());
        let patients = patients.without(|sample| by_sample[sample].is_nan(), "no value to split by");
        let scores = pick(&by_sample, &patients.samples);
        if patients.samples.is_empty() {
            fail!("No patient with a known outcome has a value for {name}. Choose another.");
        }

        let Division { arms, verdict, how, search } = self.splitting.divide(&patients, &scores, scope.seed);
        let search = search.map(|search| search_figure(file, &search, &patients));

        let mut modelled = patients.clone().for_cox(&self.covariates());
        let scores = pick(&by_sample, &modelled.samples);
        let is_constant = !scores.is_empty() && is_nearly_constant(&scores);
        let sd = Moments::of(&scores).sample_sd();
        modelled.add_term(format!("{name}, per SD"), &name, scores.iter().map(|score| score / sd).collect());
        modelled.terms.rotate_right(1);
        modelled.baseline.covariates.rotate_right(1);
        let by_cohort = ByCohort::new(&modelled).filter(|_| !is_constant);
        let notes: Vec<String> = notes.into_iter().chain(by_cohort.as_ref().map(ByCohort::note)).collect();

        let verdicts = beside_adjusted(verdict, &patients, &arms, &self.covariates(), search.is_some());
        let mut exhibits = self.curves(file, &name, &patients, &arms, [verdicts, notes.clone()].concat(), &how);
        exhibits.extend(search);
        if is_constant {
            exhibits.push(Exhibit::Caution(format!("No Cox model: {name} is the same in nearly all patients.")));
            return Ok(exhibits);
        }
        exhibits.extend(by_cohort.iter().flat_map(|by_cohort| by_cohort.exhibits(file, &modelled)));
        exhibits.extend(forest::exhibits(file, &modelled, &notes, self.residuals));
        Ok(exhibits)
    }

    pub fn show_category(&self, file: &str, patients: Patients, column: &Attribute) -> Result<Vec<Exhibit>> {
        let patients = patients.with_values_in(&[column]);
        let levels = patients.levels(column);
        let shown = levels.iter().take(MAX_CURVES).filter(|(_, members)| members.len() >= MIN_ARM).count();
        let rare: Vec<&str> = levels[shown..].iter().map(|&(level, _)| level).collect();
        let reason = format!("a rare {}, {}", column.name, rare.join(" or "));
        let patients =
            patients.without(|sample| rare.contains(&column.values[sample].as_deref().unwrap_or("")), &reason);
        let mut arms: Vec<Arm> =
            patients.levels(column).into_iter().map(|(name, patients)| Arm { name: name.into(), patients }).collect();
        arms.sort_by_cached_key(|arm| (!patients.is_reference(column, &arm.name), arm.name.clone()));

        let baseline = &patients.baseline;
        let verdict = match baseline.risk_sets().log_rank(&arms) {
            _ if arms.is_empty() => fail!("No value of {} has {MIN_ARM} patients. Choose another column.", column.name),
            _ if arms.len() <= 2 => curves::stratified_comparison(&baseline.survival, &baseline.strata, &arms),
            _ if baseline.survival.event_count() < MIN_EVENTS => format!("Too few events: {}", patients.size()),
            p if p.is_missing() => "The groups never share a stratum, so there is no comparison".into(),
            p => format!("Log-rank test of all {} groups, p = {p}", arms.len()),
        };
        let mut covariates = self.covariates();
        covariates.retain(|covariate| covariate.column.name != column.name);
        let mut notes = match arms.len() {
            2 => beside_adjusted(verdict, &patients, &arms, &covariates, false),
            _ => vec![verdict],
        };
        covariates.insert(0, Covariate { column, numbers: None });
        let modelled = patients.clone().for_cox(&covariates);
        let by_cohort = ByCohort::new(&modelled).filter(|_| arms.len() == 2 && modelled.terms[0].source == column.name);
        notes.extend(by_cohort.as_ref().map(ByCohort::note));
        let mut exhibits = self.curves(file, &column.name, &patients, &arms, notes, "");
        exhibits.extend(by_cohort.iter().flat_map(|by_cohort| by_cohort.exhibits(file, &modelled)));
        if !modelled.terms.is_empty() {
            exhibits.extend(forest::exhibits(file, &modelled, &[], self.residuals));
        }
        Ok(exhibits)
    }

    fn curves(
        &self,
        file: &str,
        name: &str,
        patients: &Patients,
        arms: &[Arm],
        notes: Vec<String>,
        how: &str,
    ) -> Vec<Exhibit> {
        let survival = &patients.baseline.survival;
        let notes = [notes, patients.notes()].concat();
        let chart = Chart { notes, ..curves::chart(survival, arms, &patients.time, &patients.unit) };
        let among = if self.patients.is_empty() { String::new() } else { format!(" ({})", self.patients.describe()) };
        let caption = format!("{how}Curves are not adjusted. Bands are 95% intervals; strokes mark censored patients.");
        let mut exhibits: Vec<Exhibit> = patients.biases().into_iter().map(Exhibit::Caution).collect();
        exhibits.push(Exhibit::figure(file, format!("Survival by {name}{among}"), caption, chart).of_patients());
        exhibits.push(Exhibit::Table(curves::medians(&format!("{file}-medians"), survival, arms, &patients.unit)));
        exhibits
    }
}

/// The curves' own verdict and, if there are covariates, the hazard ratio of the same two arms with those in the model.
fn beside_adjusted(
    verdict: String,
    patients: &Patients,
    arms: &[Arm],
    covariates: &[Covariate],
    is_searched: bool,
) -> Vec<String> {
    let [first, .., last] = arms else { return vec![verdict] };
    if covariates.is_empty()
        || curves::outer_estimate(&patients.baseline.survival, &patients.baseline.strata, arms).is_err()
    {
        return vec![verdict];
    }
    let in_last: BTreeSet<usize> = pick(&patients.samples, &last.patients).into_iter().collect();
    let mut model = patients.select(&[first.patients.as_slice(), &last.patients].concat()).for_cox(covariates);
    let is_last = model.samples.iter().map(|sample| f64::from(in_last.contains(sample))).collect();
    model.add_term(last.name.clone(), "", is_last);
    let adjusted = match model.fit().map(|fit| fit.estimates[model.terms.len() - 1]) {
        Ok(estimate) if is_searched => {
            format!("hazard ratio {}, which a search exaggerates", rounded(estimate.hazard_ratio()[0]))
        }
        Ok(estimate) => {
            format!("hazard ratio {}; Wald p = {}", curves::interval(estimate.hazard_ratio()), estimate.p())
        }
        Err(_) => "the model cannot be fitted".into(),
    };
    let names: Vec<&str> = covariates.iter().map(|covariate| covariate.column.name.as_str()).collect();
    vec![format!("Unadjusted: {verdict}"), format!("Adjusted for {}: {adjusted}; {}", names.join(", "), model.size())]
}

/// Whether so few patients differ from the rest that they alone would set a hazard ratio.
pub fn is_nearly_constant(scores: &[f64]) -> bool {
    // A score that so few differ from must be among the first.
    let few_differ = |common: &f64| scores.iter().filter(|&score| score != common).nth(2 * MIN_ARM - 1).is_none();
    scores.is_empty() || scores.iter().take(2 * MIN_ARM).any(few_differ)
}

struct Division {
    arms: Vec<Arm>,
    verdict: String,
    /// A sentence on the split, ending in a space.
    how: String,
    search: Option<CutSearch>,
}

impl Splitting {
    fn divide(&self, patients: &Patients, scores: &[f64], seed: u64) -> Division {
        let (survival, strata) = (&patients.baseline.survival, &patients.baseline.strata);
        let search = match self.split {
            SplitRule::Moved | SplitRule::Best => CutSearch::new(patients.baseline.risk_sets(), scores),
            SplitRule::Fixed(_) | SplitRule::Value => None,
        };
        let cut = search.as_ref().map(|search| match self.split {
            SplitRule::Best => search.best(),
            _ => search.nearest(self.cut_percent / 100.0),
        });
        let arms = match (self.split, cut) {
            (SplitRule::Fixed(split), _) => split,
            (SplitRule::Value, _) => Split::At(self.cut_value),
            (_, cut) => cut.map_or(Split::Median, |cut| Split::At(cut.score)),
        }
        .arms(scores);
        let verdict = match (search.as_ref().zip(cut), curves::outer_estimate(survival, strata, &arms)) {
            (Some((search, cut)), Ok((label, estimate))) => {
                let p = search.corrected_p(cut.statistic, &mut Random::new(seed, "cut search", 0));
                let ratio = rounded(estimate.hazard_ratio()[0]);
                format!("{label} {ratio}, which a search exaggerates; corrected for the search, p = {p}")
            }
            _ => curves::stratified_comparison(survival, strata, &arms),
        };
        let range = |arm: &Arm| {
            let in_arm = sorted(&pick(scores, &arm.patients));
            format!("{} is {} to {}", arm.name, rounded(in_arm[0]), rounded(in_arm[in_arm.len() - 1]))
        };
        let scale = if patients.cohorts.is_empty() { "" } else { ", in standard deviations within each cohort" };
        let how = format!("{}{scale}. ", arms.iter().map(range).collect::<Vec<_>>().join("; "));
        Division { arms, verdict, how, search }
    }
}

fn search_figure(file: &str, search: &CutSearch, patients: &Patients) -> Exhibit {
    let count = patients.samples.len();
    let points = search.cuts.iter().map(|cut| (100.0 * cut.below as f64 / count as f64, cut.statistic));
    let highest = search.best().statistic.max(3.0) * 1.05;
    let chart =
        Chart::new(Axis::new("Low group (%)").range(10.0, 90.0), Axis::new("Log-rank statistic").range(0.0, highest))
            .layer(Layer::new(if search.cuts.len() > 20 { Mark::Line } else { Mark::Points }, Colour::MAIN, points));
    let caption =
        "By chance alone, the best of all cuts passes 2 about half of the time, and 3 about one time in twenty.";
    Exhibit::figure(&format!("{file}-cuts"), "Every cut-point", caption, Chart { notes: patients.notes(), ..chart })
}
