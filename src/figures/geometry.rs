//! Places and boxes, in points from a figure's top left corner.

use std::{
    f64::consts::TAU,
    ops::{Add, Mul, Sub},
};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    /// On the unit circle, clockwise from the top.
    pub fn at_turn(turn: f64) -> Self {
        point(libm::sin(TAU * turn), -libm::cos(TAU * turn))
    }

    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    pub fn distance(self, other: Self) -> f64 {
        (self - other).length()
    }

    /// The point `length` along the way to `other`.
    pub fn towards(self, other: Self, length: f64) -> Self {
        self + (other - self) * (length / self.distance(other).max(1e-9))
    }

    pub fn is_known(self) -> bool {
        !self.x.is_nan() && !self.y.is_nan()
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    pub fn around(centre: Point, width: f64, height: f64) -> Self {
        let half = point(width / 2.0, height / 2.0);
        Self::between(centre - half, centre + half)
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        point((self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0)
    }

    pub fn grown(self, by: f64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    pub fn holds(self, other: Self) -> bool {
        self.left <= other.left && other.right <= self.right && self.top <= other.top && other.bottom <= self.bottom
    }

    /// The nearest point of the box.
    pub fn clamp(self, Point { x, y }: Point) -> Point {
        point(x.max(self.left).min(self.right), y.max(self.top).min(self.bottom))
    }

    /// The part of a straight line that is inside the box, by Liang and Barsky's method.
    pub fn clip(self, [from, to]: [Point; 2]) -> Option<[Point; 2]> {
        let step = to - from;
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for (start, step, low, high) in
            [(from.x, step.x, self.left, self.right), (from.y, step.y, self.top, self.bottom)]
        {
            if step != 0.0 {
                let (at_low, at_high) = ((low - start) / step, (high - start) / step);
                enters = enters.max(at_low.min(at_high));
                leaves = leaves.min(at_low.max(at_high));
            } else if start < low || start > high {
                return None;
            }
        }
        (enters <= leaves).then(|| [from + step * enters, from + step * leaves])
    }
}
