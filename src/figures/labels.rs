//! Finds room for labels, so that none covers another, a mark or a line.

use std::collections::BTreeSet;

use super::{
    canvas::Canvas,
    font::Font,
    geometry::{Point, Rect, point},
};
use crate::contract::Colour;

const DIRECTIONS: usize = 24;
/// A label that is further than this from its mark is tied to it by a line.
const ADJACENT: f64 = 4.0;
/// Without such a line, a label keeps this far from other marks, so that it is plain which one it names.
const CLEARANCE: f64 = 3.0;
/// The side of the squares in which data is noted.
const CELL: f64 = 2.0;
const LEADER: Colour = Colour::PAPER.towards(Colour::TEXT, 0.6);

pub struct Label<'a> {
    pub text: &'a str,
    pub font: Font,
    /// The centre and radius of what it names.
    pub mark: Point,
    pub radius: f64,
    /// The side to try first.
    pub side: Point,
    /// How far from the mark it may go.
    pub reach: f64,
}

pub struct Labeller {
    bounds: Rect,
    marks: Vec<Rect>,
    lines: Vec<[Point; 2]>,
    labels: Vec<Rect>,
    data: BTreeSet<(i32, i32)>,
}

impl Labeller {
    pub fn new(bounds: Rect) -> Self {
        Self { bounds, marks: Vec::new(), lines: Vec::new(), labels: Vec::new(), data: BTreeSet::new() }
    }

    pub fn avoid_mark(&mut self, rect: Rect) {
        self.marks.push(rect);
    }

    pub fn avoid_line(&mut self, line: [Point; 2]) {
        self.lines.push(line);
    }

    /// A label covers this only if it has nowhere else to go.
    pub fn spare(&mut self, at: Point) {
        self.data.insert(((at.x / CELL) as i32, (at.y / CELL) as i32));
    }

    /// Keeps other labels, and the lines to them, off text that was placed by other means.
    pub fn avoid_text(&mut self, rect: Rect) {
        self.labels.push(rect);
    }

    /// Draws the label at the nearest free place, and says whether there was one.
    pub fn place(&mut self, canvas: &mut Canvas, label: &Label) -> bool {
        self.search(canvas, label, true) || self.search(canvas, label, false)
    }

    fn search(&mut self, canvas: &mut Canvas, label: &Label, is_choosy: bool) -> bool {
        let (width, height) = (label.font.width(label.text) + 1.5, label.font.size + 1.0);
        let mut directions: Vec<Point> =
            (0..DIRECTIONS).map(|at| Point::at_turn(at as f64 / DIRECTIONS as f64)).collect();
        directions.sort_by(|a, b| a.distance(label.side).total_cmp(&b.distance(label.side)));
        let mut gap = 0.7;
        while gap <= label.reach {
            for &direction in &directions {
                let touch = label.mark + direction * (label.radius + gap);
                // The box lies wholly beyond the point that it touches, by a side or by a corner.
                let lean = |part: f64| (2.5 * part).clamp(-1.0, 1.0) / 2.0;
                let rect =
                    Rect::around(touch + point(lean(direction.x) * width, lean(direction.y) * height), width, height);
                let leader = (gap > ADJACENT).then(|| [label.mark + direction * label.radius, touch]);
                let is_doubtful =
                    || self.covers_data(rect) || (leader.is_none() && self.is_near_another(rect, label.mark));
                if self.is_free(rect, leader) && !(is_choosy && is_doubtful()) {
                    canvas.text(label.text, rect.centre(), label.font.centred());
                    if let Some(leader) = leader {
                        canvas.line(&leader, LEADER, 0.25);
                        self.lines.push(leader);
                    }
                    self.labels.push(rect);
                    return true;
                }
            }
            gap += 2.5 + gap / 8.0;
        }
        false
    }

    fn covers_data(&self, rect: Rect) -> bool {
        let [left, top, right, bottom] =
            [rect.left, rect.top, rect.right, rect.bottom].map(|side| (side / CELL) as i32);
        (left + 1..right).any(|column| self.data.range((column, top)..=(column, bottom)).next().is_some())
    }

    fn is_near_another(&self, rect: Rect, mark: Point) -> bool {
        self.marks.iter().any(|other| other.clamp(mark) != mark && other.overlaps(rect.grown(CLEARANCE)))
    }

    fn is_free(&self, rect: Rect, leader: Option<[Point; 2]>) -> bool {
        self.bounds.holds(rect)
            && !self.labels.iter().chain(&self.marks).any(|other| other.overlaps(rect))
            && !self.lines.iter().any(|&line| rect.clip(line).is_some())
            && !leader.is_some_and(|leader| self.labels.iter().any(|label| label.clip(leader).is_some()))
    }
}
