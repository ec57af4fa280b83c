//! Size, type and colours.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::font::Font;
use crate::{
    Result,
    contract::{Colour, Role},
    error,
};

pub const POINTS_PER_MM: f64 = 72.0 / 25.4;
/// A column and a half. Journals have single columns of 89 mm and double ones of 183.
const DEFAULT_WIDTH_MM: f64 = 120.0;
const DEFAULT_TYPE_SIZE: f64 = 7.0;
/// Journals print nothing smaller.
const SMALLEST_TYPE: f64 = 5.0;

/// Red, green and blue.
pub type Rgb = [u8; 3];

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

pub fn from_hex(text: &str) -> Option<Rgb> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    u32::from_str_radix(digits, 16).ok().map(rgb)
}

fn rgb(number: u32) -> Rgb {
    let [_, red, green, blue] = number.to_be_bytes();
    [red, green, blue]
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Palette {
    /// Okabe and Ito's colours and four of Tol's, which stay apart for colour-blind readers.
    #[default]
    Safe,
    /// Navy and red first.
    Classic,
    Greys,
}

impl Palette {
    fn rgb(self, role: Role) -> Rgb {
        let series: [u32; Colour::SERIES] = match self {
            Self::Safe => {
                [0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x332288, 0x999933, 0x882255, 0x664411]
            }
            Self::Classic => {
                [0x24478F, 0xC8202B, 0x2E8B57, 0x7B4F9D, 0xF0A030, 0x6FB7D6, 0x0F7C80, 0xA69A3A, 0xD9799B, 0x7A5540]
            }
            Self::Greys => {
                [0x9C9C9C, 0x111111, 0x595959, 0xC8C8C8, 0x7A7A7A, 0xDADADA, 0x383838, 0xB0B0B0, 0x6A6A6A, 0x262626]
            }
        };
        rgb(match role {
            Role::Series(index) => series[usize::from(index) % Colour::SERIES],
            Role::Ink => 0x222222,
            Role::Muted => 0x929292,
            Role::Faint => 0xE6E6E6,
            Role::Paper => 0xFFFFFF,
            Role::Text => 0x000000,
        })
    }
}

/// What the user chose of a figure's or a sheet's style.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Look {
    pub width_mm: Option<f64>,
    /// Of axis labels, in points. Titles are a point larger, and ticks and notes a point smaller.
    pub type_size: Option<f64>,
    pub palette: Option<Palette>,
}

impl Look {
    pub fn check(&self) -> Result<()> {
        check_between(self.width_mm, 50.0, 500.0).map_err(|error| error.in_setting("width-mm", "Width"))?;
        check_between(self.type_size, SMALLEST_TYPE, 12.0).map_err(|error| error.in_setting("edits", "Type size"))
    }
}

pub fn check_between(value: Option<f64>, low: f64, high: f64) -> Result<()> {
    match value {
        Some(value) if !(low..=high).contains(&value) => Err(error!("Give a number from {low} to {high}.")),
        _ => Ok(()),
    }
}

/// Lengths are in points.
#[derive(Clone)]
pub struct Style {
    pub width: f64,
    pub type_size: f64,
    pub palette: Palette,
    /// The colours that the user replaced.
    pub recoloured: Vec<(Colour, Rgb)>,
    /// Of a panel on a sheet.
    pub letter: Option<char>,
    /// How much taller the plot may be than it would be alone, to end level with its neighbours on a sheet.
    pub slack: f64,
}

impl Style {
    pub fn new(look: &Look) -> Self {
        Self {
            width: look.width_mm.unwrap_or(DEFAULT_WIDTH_MM) * POINTS_PER_MM,
            type_size: look.type_size.unwrap_or(DEFAULT_TYPE_SIZE),
            palette: look.palette.unwrap_or_default(),
            recoloured: Vec::new(),
            letter: None,
            slack: 0.0,
        }
    }

    pub fn title(&self) -> Font {
        Font::new(self.type_size + 1.0).bold()
    }

    pub fn body(&self) -> Font {
        Font::new(self.type_size)
    }

    pub fn small(&self) -> Font {
        Font::new((self.type_size - 1.0).max(SMALLEST_TYPE))
    }

    pub fn rgb(&self, colour: Colour) -> Rgb {
        if let Some(&(_, chosen)) = self.recoloured.iter().find(|(replaced, _)| *replaced == colour) {
            return chosen;
        }
        let of_role = |role: Role| {
            let chosen = self.recoloured.iter().find(|(replaced, _)| replaced.percent == 0 && replaced.role == role);
            chosen.map_or(self.palette.rgb(role), |&(_, rgb)| rgb)
        };
        let (first, second, percent) = (of_role(colour.role), of_role(colour.other), u32::from(colour.percent));
        [0, 1, 2].map(|part| {
            ((u32::from(first[part]) * (100 - percent) + u32::from(second[part]) * percent + 50) / 100) as u8
        })
    }

    /// Whether text on this colour should be white.
    pub fn is_dark(&self, colour: Colour) -> bool {
        let [red, green, blue] = self.rgb(colour).map(u32::from);
        30 * red + 59 * green + 11 * blue < 100 * 125
    }
}
