//! Clinical columns and lesions as bands above a heat map of samples.

use super::{Colour, Field, Form, HeatMap, Offer, Scope, Strip, Values, Widget, covariates::is_explanatory, field};
use crate::{
    Result,
    numeric::rank::sorted,
    settings,
    study::{Attribute, Lesion, Study, covariates, rounded},
};

/// With more levels, neither shades nor a legend can be read.
const MOST_LEVELS: usize = 10;
const MOST_SHADES: usize = 4;
const MOST_LEVELS_BY_DEFAULT: usize = 6;
const BY_DEFAULT: usize = 2;
/// The series that the cells' own colours leave free.
const HUES: [usize; 7] = [6, 2, 8, 7, 9, 3, 4];

settings! {
    pub struct Tracks {
        /// The clinical columns to show above the heat map.
        tracks: Vec<Attribute> = columns("Tracks", |form| Widget::Several { offers: offers(form) }).default_from(default),
        /// Lesions to show there too, separated by commas: TP53_mutation, EGFR_amplification.
        lesion_tracks: Vec<Attribute> = columns("Lesion tracks", |_| Widget::Text).shown_if(|form| !form.scope.study.assays.is_empty()),
    }
}

impl Tracks {
    /// Those that a view has by default.
    pub fn usual(scope: &Scope) -> Result<Self> {
        Form::new(scope, &Values::new()).check()
    }
}

fn suits(column: &Attribute) -> bool {
    !column.has_more_levels(MOST_LEVELS) || column.numbers().is_some()
}

fn offers(form: &Form) -> Vec<Offer> {
    let columns = form.scope.study.clinical.attributes.iter();
    columns.filter(|column| suits(column)).map(|column| Offer::new(&column.name, &column.name)).collect()
}

fn default(form: &Form) -> Option<String> {
    let is_plain = |column: &&Attribute| {
        column.is_category()
            && !column.has_more_levels(MOST_LEVELS_BY_DEFAULT)
            && is_explanatory(column, form)
            && Lesion::named(&column.name, &form.scope.study).is_none()
    };
    let plain = form.scope.study.clinical.attributes.iter().filter(is_plain);
    Some(plain.take(BY_DEFAULT).map(|column| column.name.as_str()).collect::<Vec<_>>().join(","))
}

fn columns(label: &'static str, widget: fn(&Form) -> Widget) -> Field<Vec<Attribute>> {
    let parse = |text: &str, form: &Form| {
        let clinical = &form.scope.study.clinical;
        let find = |name: &String| -> Result<Attribute> {
            let column = clinical.attribute(name)?;
            if suits(column) { Ok(column.clone()) } else { Err(field::not_offered(name, &offers(form))) }
        };
        field::split_list(text, |name| clinical.attribute(name).is_ok()).iter().map(find).collect()
    };
    Field::new(label, widget, parse).optional_list()
}

impl HeatMap {
    /// Names the columns after the `samples` that they are, and puts the tracks above them.
    pub fn of_samples(mut self, study: &Study, samples: &[usize], tracks: &Tracks) -> Self {
        self.columns = samples.iter().map(|&sample| study.samples[sample].clone()).collect();
        let lesions = tracks.lesion_tracks.iter().filter(|lesion| !tracks.tracks.contains(lesion));
        self.strips.splice(0..0, Strip::of_columns(tracks.tracks.iter().chain(lesions), samples));
        self
    }
}

impl Strip {
    /// A band for each column, over these samples.
    pub fn of_columns<'a>(columns: impl IntoIterator<Item = &'a Attribute>, samples: &[usize]) -> Vec<Self> {
        let hues = HUES.into_iter().cycle().map(Colour::series);
        columns.into_iter().zip(hues).map(|(column, hue)| Self::of_column(column, samples, hue)).collect()
    }

    /// A few levels are shades of `hue`, and so are the quarters of a column of numbers.
    fn of_column(column: &Attribute, samples: &[usize], hue: Colour) -> Self {
        let (names, columns) = match column.numbers().filter(|_| column.has_more_levels(MOST_LEVELS)) {
            Some(numbers) => quarters(&samples.iter().map(|&sample| numbers[sample]).collect::<Vec<_>>()),
            None => levels(column, samples),
        };
        let count = names.len();
        let colour = |at: usize| match count {
            ..=MOST_SHADES => Colour::PAPER.towards(hue, 0.15 + 0.85 * at as f64 / (count - 1).max(1) as f64),
            _ => Colour::series(at + 2),
        };
        Self { name: column.name.clone(), levels: names.into_iter().zip((0..).map(colour)).collect(), columns }
    }
}

/// The levels in these samples, and each sample's. Of two, the rarer or the mutated comes last and so stands out.
fn levels(column: &Attribute, samples: &[usize]) -> (Vec<String>, Vec<Option<usize>>) {
    let mut levels = covariates::levels(column, samples);
    if levels.len() > 2 {
        levels.sort();
    }
    levels.sort_by_key(|(name, _)| *name != "wild type");
    let mut places = vec![None; samples.len()];
    for (level, (_, members)) in levels.iter().enumerate() {
        members.iter().for_each(|&at| places[at] = Some(level));
    }
    (levels.iter().map(|(name, _)| name.to_string()).collect(), places)
}

fn quarters(numbers: &[f64]) -> (Vec<String>, Vec<Option<usize>>) {
    let known = sorted(&numbers.iter().copied().filter(|number| !number.is_nan()).collect::<Vec<_>>());
    let mut ends: Vec<f64> =
        (1..=4).filter_map(|quarter| known.get((quarter * known.len() / 4).max(1) - 1)).copied().collect();
    ends.dedup();
    let place = |number: &f64| ends.iter().position(|end| number <= end);
    (ends.iter().map(|&end| format!("up to {}", rounded(end))).collect(), numbers.iter().map(place).collect())
}
