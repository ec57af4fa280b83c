//! Figures side by side on a lettered sheet, with the legend that goes under it in a paper.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{
    Edits, Look, Scene, draw_in,
    geometry::point,
    scene::Shape,
    style::{POINTS_PER_MM, Style},
};
use crate::{
    Result,
    contract::{Figure, FigureContent},
    error, fail,
};

const DEFAULT_WIDTH_MM: f64 = 183.0;
/// A panel that would be narrower takes more of its row.
const NARROWEST_MM: f64 = 50.0;
/// A row has this many parts, so that it can hold halves and thirds.
const PARTS: u8 = 6;
const LETTERS: std::ops::RangeInclusive<char> = 'a'..='z';

/// A figure as it was when it was pinned. It stays so whatever becomes of its result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pin {
    pub figure: Figure,
    pub edits: Edits,
    /// Its width, in sixths of the sheet's.
    pub span: u8,
    /// Who was compared, and how, unless the figure says so itself.
    pub origin: String,
    /// Whether its text holds a sample's real id.
    pub names_samples: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sheet {
    pub title: String,
    pub look: Look,
    pub pins: Vec<Pin>,
}

#[derive(Deserialize, Tsify)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum SheetChange {
    Title { title: String },
    Look { look: Look },
    Edit { panel: usize, edits: Box<Edits> },
    Span { panel: usize, span: u8 },
    Move { panel: usize, to: usize },
    Remove { panel: usize },
}

impl Sheet {
    pub fn change(&mut self, change: SheetChange) -> Result<()> {
        match change {
            SheetChange::Title { title } => self.title = title,
            SheetChange::Look { look } => {
                look.check()?;
                self.look = look;
            }
            SheetChange::Edit { panel, edits } => {
                let pin = self.pin(panel)?;
                edits.check_for(&pin.figure)?;
                pin.edits = *edits;
            }
            SheetChange::Span { panel, span } => self.pin(panel)?.span = span,
            SheetChange::Move { panel, to } => {
                self.pin(panel)?;
                let pin = self.pins.remove(panel);
                self.pins.insert(to.min(self.pins.len()), pin);
            }
            SheetChange::Remove { panel } => {
                self.pin(panel)?;
                self.pins.remove(panel);
            }
        }
        Ok(())
    }

    fn pin(&mut self, panel: usize) -> Result<&mut Pin> {
        self.pins.get_mut(panel).ok_or_else(|| error!("That panel is gone."))
    }

    pub fn add(&mut self, pin: Pin) -> Result<()> {
        if self.pins.len() == LETTERS.count() {
            fail!("This sheet has a panel for every letter. Start another.");
        }
        self.pins.push(pin);
        Ok(())
    }

    pub fn is_patient_level(&self) -> bool {
        self.pins.iter().any(|pin| pin.figure.is_patient_level)
    }

    pub fn width_mm(&self) -> f64 {
        self.look.width_mm.unwrap_or(DEFAULT_WIDTH_MM)
    }

    /// Panels fill rows from the left, and those of a row end level where they can.
    pub fn draw(&self) -> Scene {
        let part = self.width_mm() / f64::from(PARTS);
        let least = ((NARROWEST_MM / part).ceil() as u8).min(PARTS);
        let mut rows: Vec<Vec<(&Pin, Style)>> = Vec::new();
        let mut free = 0;
        for (pin, letter) in self.pins.iter().zip(LETTERS) {
            // What is left of a row must be of use to another panel.
            let span = Some(pin.span.clamp(least, PARTS)).filter(|_| 2 * least <= PARTS).unwrap_or(PARTS);
            if span > free {
                rows.push(Vec::new());
                free = PARTS;
            }
            free -= span;
            let style =
                Style { width: f64::from(span) * part * POINTS_PER_MM, letter: Some(letter), ..Style::new(&self.look) };
            rows.last_mut().expect("one was started").push((pin, style));
        }

        let mut sheet = Scene { title: self.title.clone(), width: self.width_mm() * POINTS_PER_MM, ..Scene::default() };
        for row in rows {
            let draw = |pin: &Pin, style: Style| draw_in(style, &pin.figure, &pin.edits);
            let heights: Vec<f64> = row.iter().map(|(pin, style)| draw(pin, style.clone()).height).collect();
            let tallest = heights.iter().copied().fold(0.0, f64::max);
            let mut origin = point(0.0, sheet.height);
            for ((pin, style), height) in row.into_iter().zip(heights) {
                let panel = draw(pin, Style { slack: tallest - height, ..style });
                sheet.shapes.extend(panel.shapes.into_iter().map(|shape| Shape { origin, ..shape }));
                sheet.height = sheet.height.max(origin.y + panel.height);
                origin.x += panel.width;
            }
        }
        sheet
    }

    /// The figure's legend: for each panel its title, how to read it, its numbers of patients and its test.
    pub fn legend(&self, number: usize) -> String {
        let mut paragraphs = vec![sentences([format!("Figure {number}"), self.title.clone()])];
        for (pin, letter) in self.pins.iter().zip(LETTERS) {
            paragraphs.push(format!("({letter}) {}", pin.legend()));
        }
        paragraphs.join("\n") + "\n"
    }
}

impl Pin {
    fn legend(&self) -> String {
        let Self { figure, edits, origin, .. } = self;
        // A panel may go without its title, but its legend cannot.
        let title = Some(edits.reworded(&figure.title)).filter(|title| !title.is_empty()).unwrap_or(&figure.title);
        let mut parts = vec![title.to_string(), figure.caption.clone()];
        match &edits.apply(figure).content {
            FigureContent::Chart(chart) => {
                let series: Vec<String> =
                    chart.layers.iter().filter(|layer| !layer.detail.is_empty()).map(|layer| layer.legend()).collect();
                parts.push(series.join("; "));
                parts.extend_from_slice(&chart.notes);
            }
            FigureContent::HeatMap(map) => parts.push(map.columns_label.clone()),
            FigureContent::Graph(_) => {}
        }
        parts.push(origin.clone());
        sentences(parts)
    }
}

fn sentences(parts: impl IntoIterator<Item = String>) -> String {
    let ended = |part: String| if part.ends_with(['.', '?', '!']) { part } else { part + "." };
    let parts = parts.into_iter().map(|part| part.trim().to_string()).filter(|part| !part.is_empty());
    parts.map(ended).collect::<Vec<_>>().join(" ")
}
