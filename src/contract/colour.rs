//! Colours by what they are for. A figure's style decides what each role looks like.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A place in the palette's list of distinct colours.
    Series(u8),
    Ink,
    Muted,
    Faint,
    Paper,
    /// Text and axes, which keep their colour when a series is given another.
    Text,
}

/// A role, or a mix of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Colour {
    pub role: Role,
    pub other: Role,
    /// How much of the other there is.
    pub percent: u8,
}

impl Colour {
    /// How many series a palette tells apart.
    pub const SERIES: usize = 10;

    /// The first or only series; what is low, lost or in the controls.
    pub const MAIN: Self = Self::series(0);
    /// The opposite of the main colour: what is high, gained or in the cases.
    pub const CONTRAST: Self = Self::series(1);
    pub const THIRD: Self = Self::series(2);
    pub const FOURTH: Self = Self::series(3);
    /// The item that a figure is about.
    pub const FOCUS: Self = Self::series(4);
    /// A light fill.
    pub const SOFT: Self = Self::series(5);
    /// Marks that stand out without being a series.
    pub const INK: Self = Self::of(Role::Ink);
    /// What is unremarkable, or there for reference.
    pub const MUTED: Self = Self::of(Role::Muted);
    /// A background.
    pub const FAINT: Self = Self::of(Role::Faint);
    pub const PAPER: Self = Self::of(Role::Paper);
    pub const TEXT: Self = Self::of(Role::Text);

    const fn of(role: Role) -> Self {
        Self { role, other: role, percent: 0 }
    }

    /// The colour of the `index`th series.
    pub const fn series(index: usize) -> Self {
        Self::of(Role::Series((index % Self::SERIES) as u8))
    }

    /// `share` of the way to `other`. A mix counts as its larger part.
    pub const fn towards(self, other: Self, share: f64) -> Self {
        let percent = (share.clamp(0.0, 1.0) * 100.0 + 0.5) as u8;
        match percent {
            0 => self,
            100 => other,
            _ => Self { role: self.larger_part(), other: other.larger_part(), percent },
        }
    }

    const fn larger_part(self) -> Role {
        if self.percent > 50 { self.other } else { self.role }
    }
}
