//! The small values of a `[[comp]]`. Each refuses what it can't mean.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::{comp::Colour, outcome::Rect};

/// A box: [x, y, width, height].
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<u16>")]
#[schemars(inline, with = "[u16; 4]")]
pub(super) struct BoxSpec(pub Rect);

impl TryFrom<Vec<u16>> for BoxSpec {
    type Error = &'static str;

    fn try_from(numbers: Vec<u16>) -> Result<Self, Self::Error> {
        match numbers[..] {
            [_, _, 0, _] | [_, _, _, 0] => Err("this box is empty, so it could not fail"),
            [x, y, width, height] => {
                Ok(Self(Rect { x: x.into(), y: y.into(), width: width.into(), height: height.into() }))
            }
            _ => Err("a box is four numbers: [x, y, width, height]"),
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline)]
pub(super) struct Budget(pub f64);

impl TryFrom<f64> for Budget {
    type Error = &'static str;

    fn try_from(budget: f64) -> Result<Self, Self::Error> {
        if budget.is_finite() && budget >= 0.0 {
            Ok(Self(budget))
        } else {
            Err("a budget is a number from 0 up")
        }
    }
}

/// Pixels to a CSS pixel: 1, 2, 3 or 4.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline)]
pub(super) struct Density(pub u32);

impl TryFrom<f64> for Density {
    type Error = &'static str;

    fn try_from(written: f64) -> Result<Self, Self::Error> {
        (1..=4).find(|whole| f64::from(*whole) == written).map(Self).ok_or("this is 1, 2, 3 or 4")
    }
}

/// A colour, such as "#1d4ed8".
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct ColourSpec(pub Colour);

impl TryFrom<String> for ColourSpec {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let channels = text.strip_prefix('#').and_then(|digits| hex::FromHex::from_hex(digits).ok());
        channels
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not a colour: write six digits, like \"#1d4ed8\""))
    }
}
