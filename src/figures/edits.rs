//! What the user changed in a figure.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{
    Look, chart,
    scale::Limits,
    style::{Rgb, Style, check_between, from_hex, hex},
};
use crate::{
    Result,
    contract::{Colour, Figure, FigureContent, Key, Mark, Ramp},
    error,
};

/// Parts of a figure are named by their original words. So a new label never lands on an axis that has come to show
/// something else.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Edits {
    pub look: Look,
    /// Of the plot alone.
    pub height_mm: Option<f64>,
    /// What to write in place of the title, an axis's label, a name in the legend or a category.
    #[tsify(type = "Record<string, string>")]
    pub words: BTreeMap<String, String>,
    /// Names in the legend that come first, in this order.
    pub order: Vec<String>,
    /// As `#RRGGBB`, by name in the legend.
    #[tsify(type = "Record<string, string>")]
    pub colours: BTreeMap<String, String>,
    #[tsify(type = "[number | undefined, number | undefined]")]
    pub x_range: Limits,
    #[tsify(type = "[number | undefined, number | undefined]")]
    pub y_range: Limits,
    /// Whether to leave out the lines of text above the plot.
    pub hides_notes: bool,
    /// Whether to leave out the names of a heat map's columns, which may be samples' ids.
    pub hides_columns: bool,
    /// Where nodes were dragged, by id, as shares of the network's width and height.
    #[tsify(type = "Record<string, [number, number]>")]
    pub positions: BTreeMap<String, [f64; 2]>,
}

/// What can be changed in a figure, as it stands.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Editable {
    pub texts: Vec<Wording>,
    /// In the order in which they are drawn.
    pub legend: Vec<Wording>,
    /// The names of categories and tracks.
    pub names: Vec<Wording>,
    pub x_range: Option<[f64; 2]>,
    pub y_range: Option<[f64; 2]>,
    pub has_notes: bool,
    pub has_columns: bool,
}

#[derive(Serialize, Tsify)]
pub struct Wording {
    /// What it is: "Title".
    pub part: &'static str,
    pub original: String,
    pub text: String,
    pub colour: Option<String>,
}

/// More names than this are data, such as genes, and not labels to reword one by one.
const MOST_NAMES: usize = 30;

impl Edits {
    pub fn check(&self) -> Result<()> {
        self.look.check()?;
        check_between(self.height_mm, 15.0, 500.0).map_err(|error| error.in_setting("edits", "Height"))?;
        if let Some(text) = self.colours.values().find(|text| from_hex(text).is_none()) {
            return Err(error!("\"{text}\" is no colour. Write one as #0072B2.").in_setting("edits", "Colours"));
        }
        Ok(())
    }

    /// Also that the ranges suit this figure's axes.
    pub fn check_for(&self, figure: &Figure) -> Result<()> {
        self.check()?;
        let FigureContent::Chart(chart) = &figure.content else { return Ok(()) };
        for (scale, limits) in chart::scales(chart, self).iter().zip([self.x_range, self.y_range]) {
            if limits != [None, None] && !scale.is_cropped() {
                let error = error!("An axis must end above its start, and a logarithmic one must start above 0.");
                return Err(error.in_setting("edits", "Range"));
            }
        }
        Ok(())
    }

    pub fn reworded<'a>(&'a self, original: &'a str) -> &'a str {
        self.words.get(original).filter(|_| !original.is_empty()).map_or(original, String::as_str)
    }

    /// The figure in the user's words.
    pub(super) fn apply(&self, figure: &Figure) -> Figure {
        let mut edited = figure.clone();
        for word in words_mut(&mut edited) {
            *word = self.reworded(word).into();
        }
        if let FigureContent::Chart(chart) = &mut edited.content {
            chart.at_risk.sort_by_key(|row| self.place_of(&row.name));
        }
        edited
    }

    /// Where a name, as it is drawn, comes in the legend.
    pub(super) fn place_of(&self, name: &str) -> usize {
        self.order.iter().position(|original| self.reworded(original) == name).unwrap_or(usize::MAX)
    }

    /// A new colour holds for all that had the old one, such as a curve with its band and its row of numbers.
    pub(super) fn recoloured(&self, figure: &Figure) -> Vec<(Colour, Rgb)> {
        let chosen = |(name, colour): (String, Colour)| Some((colour, from_hex(self.colours.get(&name)?)?));
        legend(figure).into_iter().filter_map(chosen).collect()
    }

    pub fn editable(&self, figure: &Figure) -> Editable {
        let wording = |part: &'static str, original: &String| Wording {
            part,
            original: original.clone(),
            text: self.reworded(original).into(),
            colour: None,
        };
        let mut texts = vec![wording("Title", &figure.title)];
        let mut names: Vec<&String> = Vec::new();
        let (mut x_range, mut y_range, mut has_notes) = (None, None, false);
        match &figure.content {
            FigureContent::Chart(chart) => {
                texts.extend([wording("Horizontal axis", &chart.x.label), wording("Vertical axis", &chart.y.label)]);
                names.extend(chart.x.categories.iter().chain(&chart.y.categories));
                let [x, y] = chart::scales(chart, self);
                x_range = chart.x.categories.is_empty().then(|| x.range());
                y_range = chart.y.categories.is_empty().then(|| y.range());
                has_notes = !chart.notes.is_empty();
            }
            FigureContent::HeatMap(map) => {
                texts.extend([wording("Columns", &map.columns_label), wording("Values", &map.values_label)]);
                names.extend(map.strips.iter().map(|strip| &strip.name));
                names.extend(map.rows.iter().filter(|_| map.rows.len() + map.strips.len() <= MOST_NAMES));
            }
            FigureContent::Graph(_) => {}
        }
        texts.retain(|text| !text.original.is_empty());
        let style = Style { recoloured: self.recoloured(figure), ..Style::new(&self.look) };
        let drawn = words(figure);
        let entry = |(name, colour): &(String, Colour)| Wording {
            colour: Some(hex(style.rgb(*colour))),
            ..wording(if drawn.contains(name) { "Legend" } else { "Colour" }, name)
        };
        let mut legend: Vec<Wording> = legend(figure).iter().map(entry).collect();
        legend.sort_by_key(|entry| self.place_of(&entry.text));
        let names = if names.len() > MOST_NAMES {
            Vec::new()
        } else {
            names.iter().map(|name| wording("Name", name)).collect()
        };
        let has_columns = matches!(&figure.content, FigureContent::HeatMap(map) if !map.columns.is_empty());
        Editable { texts, legend, names, x_range, y_range, has_notes, has_columns }
    }
}

/// Each name that has a colour, once.
fn legend(figure: &Figure) -> Vec<(String, Colour)> {
    let mut entries: Vec<(String, Colour)> = Vec::new();
    match &figure.content {
        FigureContent::Chart(chart) => {
            entries.extend(chart.layers.iter().map(|layer| (layer.name.clone(), layer.colour)));
            entries.retain(|(name, _)| !name.is_empty());
            // Without a legend, colours go by number.
            if entries.is_empty() {
                for layer in &chart.layers {
                    if entries.iter().all(|(_, colour)| *colour != layer.colour) {
                        entries.push((format!("Colour {}", entries.len() + 1), layer.colour));
                    }
                }
            }
        }
        FigureContent::HeatMap(map) => {
            match &map.ramp {
                Ramp::Levels(levels) => entries.extend_from_slice(levels),
                Ramp::Diverging(_) => {
                    entries.extend([("Low values".into(), Colour::MAIN), ("High values".into(), Colour::CONTRAST)])
                }
                Ramp::Rising(..) => entries.push(("High values".into(), Colour::MAIN)),
            }
            entries.extend(map.strips.iter().flat_map(|strip| strip.levels.clone()));
        }
        FigureContent::Graph(graph) => {
            for Key::Node(name, colour, _) | Key::Edge { name, colour, .. } in &graph.legend {
                entries.push((name.clone(), *colour));
            }
        }
    }
    let mut seen = BTreeSet::new();
    entries.retain(|(name, _)| seen.insert(name.clone()));
    entries
}

/// Every text that the figure could draw, at any size.
pub fn words(figure: &Figure) -> Vec<String> {
    let mut words: Vec<String> = words_mut(&mut figure.clone()).into_iter().map(|word| word.clone()).collect();
    if let FigureContent::Chart(chart) = &figure.content {
        words.extend_from_slice(&chart.notes);
    }
    words
}

/// The texts that the user may change. Notes and numbers are not among them.
fn words_mut(figure: &mut Figure) -> Vec<&mut String> {
    let mut words = vec![&mut figure.title];
    match &mut figure.content {
        FigureContent::Chart(chart) => {
            for axis in [&mut chart.x, &mut chart.y] {
                words.push(&mut axis.label);
                words.extend(&mut axis.categories);
            }
            for layer in &mut chart.layers {
                words.push(&mut layer.name);
                if layer.mark == Mark::Labels {
                    words.extend(&mut layer.labels);
                }
            }
            words.extend(chart.at_risk.iter_mut().map(|row| &mut row.name));
        }
        FigureContent::HeatMap(map) => {
            words.extend([&mut map.columns_label, &mut map.values_label]);
            words.extend(map.rows.iter_mut().chain(&mut map.columns));
            if let Ramp::Levels(levels) = &mut map.ramp {
                words.extend(levels.iter_mut().map(|(name, _)| name));
            }
            for strip in &mut map.strips {
                words.push(&mut strip.name);
                words.extend(strip.levels.iter_mut().map(|(name, _)| name));
            }
        }
        FigureContent::Graph(graph) => {
            words.extend(graph.legend.iter_mut().map(|(Key::Node(name, ..) | Key::Edge { name, .. })| name));
            words.extend(graph.nodes.iter_mut().map(|node| &mut node.label));
        }
    }
    words
}
