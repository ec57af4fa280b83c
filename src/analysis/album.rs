//! The figures that the user has edited or pinned, and how figures are saved.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{File, Panel, Session};
use crate::{
    Result,
    contract::{Figure, FigureContent},
    error, fail,
    figures::{self, Edits, Format, Pin, Scene, Sheet},
    formats::export::tsv,
    study::Study,
};

pub const EDITS_FILE: &str = "edits.json";
/// A panel starts at half of its sheet's width.
const FIRST_SPAN: u8 = 3;

/// It is saved with the project.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Album {
    edited: Vec<Edited>,
    pub sheets: Vec<Sheet>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Edited {
    owner: Owner,
    /// The figure as it was when it was last edited.
    pin: Pin,
}

/// Two studies or results can have figures of the same name and title.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Owner {
    Study(usize),
    Result(usize),
}

/// An entry of `edits.json`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedEdits {
    pub figure: String,
    /// The original one, which names the gene or factor that the figure is of.
    pub title: String,
    pub edits: Edits,
}

/// How a host wants figures in files.
#[derive(Clone, Default)]
pub struct Printing {
    pub format: Format,
    /// Holds over any width that was edited.
    pub width_mm: Option<f64>,
    /// For the figures of any result.
    pub edits: Vec<NamedEdits>,
}

/// A figure with all that decides its files.
#[derive(Clone)]
pub struct Printable {
    pub figure: Rc<Figure>,
    pub edits: Edits,
    pub format: Format,
    /// Holds over any width that was edited.
    pub width_mm: Option<f64>,
}

#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum FigureFile {
    Svg,
    Pdf,
    Tsv,
    Graphml,
    Sif,
}

impl NamedEdits {
    /// The edits of these panels' figures, unless there are none.
    pub(super) fn file<'a>(panels: impl Iterator<Item = &'a Panel>) -> Option<File> {
        let (mut all, mut is_patient_level) = (Vec::new(), false);
        for panel in panels {
            if let Panel::Figure { source, .. } = panel
                && let Some(edits) = source.named_edits()
            {
                all.push(edits);
                is_patient_level |= source.figure.is_patient_level;
            }
        }
        let json = serde_json::to_string_pretty(&all).expect("plain data always encodes");
        (!all.is_empty()).then(|| File::new(EDITS_FILE, json + "\n", is_patient_level))
    }

    pub fn from_json(bytes: &[u8]) -> Result<Vec<Self>> {
        let unreadable = |cause| error!("This is no {EDITS_FILE} ({cause}).").in_setting("edits", "Edits");
        let all: Vec<Self> = serde_json::from_slice(bytes).map_err(unreadable)?;
        all.iter().try_for_each(|named| named.edits.check())?;
        Ok(all)
    }
}

impl Printable {
    pub fn new(figure: Figure, edits: Edits) -> Self {
        Self { figure: Rc::new(figure), edits, format: Format::Svg, width_mm: None }
    }

    pub fn scene(&self) -> Scene {
        figures::draw(&self.figure, &self.edits_at_width())
    }

    fn edits_at_width(&self) -> Edits {
        let mut edits = self.edits.clone();
        edits.look.width_mm = self.width_mm.or(edits.look.width_mm);
        edits
    }

    pub fn file(&self, kind: FigureFile) -> Result<File> {
        let Figure { name, content, is_patient_level, .. } = &*self.figure;
        let (ending, bytes) = match (kind, content) {
            (FigureFile::Svg, _) => (".svg", self.scene().svg().into()),
            (FigureFile::Pdf, _) => (".pdf", self.scene().pdf()?),
            (FigureFile::Tsv, FigureContent::Chart(_) | FigureContent::HeatMap(_)) => {
                ("-numbers.tsv", self.numbers().into())
            }
            (FigureFile::Graphml, FigureContent::Graph(graph)) => {
                (".graphml", figures::graphml(graph, &self.figure, &self.edits_at_width()).into())
            }
            (FigureFile::Sif, FigureContent::Graph(graph)) => (".sif", figures::sif(graph).into()),
            _ => fail!("This kind of figure has no such file."),
        };
        Ok(File::new(format!("{name}{ending}"), bytes, *is_patient_level))
    }

    /// As tab-separated text. A network has none.
    pub fn numbers(&self) -> String {
        figures::numbers(&self.figure).map_or(String::new(), |table| tsv(&table, &Study::default()))
    }

    /// The image, with its numbers or its network. `svg` is the figure as it was drawn already.
    pub fn files(&self, svg: &str) -> Vec<File> {
        // If the PDF's font lacks a letter, the figure is written as SVG, so that a finished run does not fail.
        let pdf = (self.format == Format::Pdf).then(|| self.file(FigureFile::Pdf).ok()).flatten();
        let image =
            pdf.unwrap_or_else(|| File::new(format!("{}.svg", self.figure.name), svg, self.figure.is_patient_level));
        let others =
            [FigureFile::Tsv, FigureFile::Graphml, FigureFile::Sif].into_iter().flat_map(|kind| self.file(kind));
        [image].into_iter().chain(others).collect()
    }

    /// The edits that bear on this figure, if there are any.
    fn named_edits(&self) -> Option<NamedEdits> {
        let (mut edits, words) = (self.edits.clone(), figures::words(&self.figure));
        // A word that is not in the figure may be an id that is hidden now.
        edits.words.retain(|original, _| words.contains(original));
        let (figure, title) = (self.figure.name.clone(), self.figure.title.clone());
        (edits != Edits::default()).then_some(NamedEdits { figure, title, edits })
    }
}

impl Album {
    fn position(&self, owner: Owner, name: &str, title: &str) -> Option<usize> {
        let is_it = |figure: &Figure| figure.name == name && figure.title == title;
        self.edited.iter().position(|edited| edited.owner == owner && is_it(&edited.pin.figure))
    }

    pub(super) fn forget_result(&mut self, index: usize) {
        self.edited.retain(|edited| edited.owner != Owner::Result(index));
    }
}

/// A `result` of nothing stands for the open study.
impl Session {
    fn owner(&self, result: Option<usize>) -> Owner {
        result.map_or(Owner::Study(self.reading.number), Owner::Result)
    }

    pub(crate) fn edits_of(&self, result: Option<usize>, name: &str, title: &str) -> Edits {
        let kept = self.album.position(self.owner(result), name, title).map(|at| &self.album.edited[at].pin.edits);
        let replayed = self.printing.edits.iter().find(|named| named.figure == name && named.title == title);
        kept.or(replayed.map(|named| &named.edits)).cloned().unwrap_or_default()
    }

    pub(crate) fn edit(&mut self, result: Option<usize>, figure: Figure, edits: Edits) -> Result<()> {
        edits.check_for(&figure)?;
        let (owner, pin) = (self.owner(result), self.new_pin(result, figure, edits));
        let album = Rc::make_mut(&mut self.album);
        if let Some(at) = album.position(owner, &pin.figure.name, &pin.figure.title) {
            album.edited.remove(at);
        }
        if pin.edits != Edits::default() {
            album.edited.push(Edited { owner, pin });
        }
        Ok(())
    }

    /// Puts a figure, as it is edited now, on the sheet of this index, or on a new one if there is none such.
    pub(crate) fn pin(&mut self, result: Option<usize>, figure: Figure, sheet: usize) -> Result<()> {
        let edits = self.edits_of(result, &figure.name, &figure.title);
        let pin = self.new_pin(result, figure, edits);
        let sheets = &mut Rc::make_mut(&mut self.album).sheets;
        let sheet = sheet.min(sheets.len());
        if sheet == sheets.len() {
            sheets.push(Sheet::default());
        }
        sheets[sheet].add(pin)
    }

    fn new_pin(&self, result: Option<usize>, figure: Figure, edits: Edits) -> Pin {
        let run = result.map(|index| self.run(index));
        let study = run.map_or(self.study(), |run| &run.reading.study);
        // A survival figure counts its own patients, who need not be those of the result that shows it.
        let counts_patients = matches!(&figure.content, FigureContent::Chart(chart) if !chart.at_risk.is_empty() || !chart.columns.is_empty());
        let origin = match run {
            _ if counts_patients => String::new(),
            Some(run) => format!("{} ({}). {}", run.info.name, run.info.citation, run.compared().unwrap_or_default()),
            None => format!("The study has {} samples", study.samples.len()),
        };
        let text = format!("{}\n{}", figure.caption, figures::words(&figure).join("\n"));
        let may_name = figure.is_patient_level && !self.hides_ids;
        let names_samples = may_name && study.samples.iter().any(|id| text.contains(id.as_str()));
        Pin { figure, edits, span: FIRST_SPAN, origin, names_samples }
    }

    /// Draws the panels' figures again with the user's edits, and as the host wants them.
    pub(crate) fn as_printed(&self, result: Option<usize>, panels: Vec<Panel>) -> Vec<Panel> {
        let printed = |mut panel: Panel| {
            if let Panel::Figure { name, title, source, drawing, .. } = &mut panel {
                source.format = self.printing.format;
                source.edits = self.edits_of(result, name, title);
                source.width_mm = self.printing.width_mm;
                if source.edits != Edits::default() || source.width_mm.is_some() {
                    *drawing = source.scene();
                }
            }
            panel
        };
        panels.into_iter().map(printed).collect()
    }

    /// A sheet, unless it would show ids that are hidden.
    pub(crate) fn sheet(&self, index: usize) -> Result<&Sheet> {
        let sheet = self.album.sheets.get(index).ok_or_else(|| error!("There is no figure {}.", index + 1))?;
        match sheet.pins.iter().find(|pin| self.hides_ids && pin.names_samples) {
            Some(pin) => Err(pinned_with_ids(pin)),
            None => Ok(sheet),
        }
    }

    /// Each sheet with its legend, and each figure that was edited.
    pub(crate) fn album_files(&self) -> Result<Vec<File>> {
        let Printing { format, width_mm, .. } = self.printing;
        let mut files = Vec::new();
        for index in 0..self.album.sheets.len() {
            let mut sheet = self.sheet(index)?.clone();
            sheet.look.width_mm = width_mm.or(sheet.look.width_mm);
            let (name, is_patient_level) = (format!("figure-{}", index + 1), sheet.is_patient_level());
            files.push(match format {
                Format::Svg => File::new(format!("{name}.svg"), sheet.draw().svg(), is_patient_level),
                Format::Pdf => File::new(format!("{name}.pdf"), sheet.draw().pdf()?, is_patient_level),
            });
            files.push(File::new(format!("{name}-legend.txt"), sheet.legend(index + 1), is_patient_level));
        }
        for Edited { owner, pin } in &self.album.edited {
            if self.hides_ids && pin.names_samples {
                return Err(pinned_with_ids(pin));
            }
            let printable = Printable { width_mm, ..Printable::new(pin.figure.clone(), pin.edits.clone()) };
            let file = printable.file(if format == Format::Pdf { FigureFile::Pdf } else { FigureFile::Svg })?;
            let folder = match owner {
                Owner::Study(number) => format!("study-{number}"),
                Owner::Result(index) => format!("result-{}", index + 1),
            };
            // One view may have been edited for several genes.
            let named = |count: usize| match count {
                1 => format!("{folder}/{}", file.name),
                _ => format!("{folder}/{count}-{}", file.name),
            };
            let name = (1..).map(named).find(|name| files.iter().all(|earlier| earlier.name != *name));
            files.push(File { name: name.expect("the numbers do not end"), ..file });
        }
        Ok(files)
    }
}

fn pinned_with_ids(pin: &Pin) -> crate::Error {
    let name = &pin.figure.name;
    error!("The figure \"{name}\" was kept with real sample ids. Remove it, and pin or edit it again with neutral ids.")
}
