//! Input, in terms that every engine has.

use serde::{Deserialize, Serialize};

use crate::model::step::Button;

/// CSS pixels from the top left of the viewport.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// Buttons and the wheel act where the pointer is. Keys that are down modify what follows.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Move(Point),
    /// Takes the pointer off the page, so that nothing is hovered.
    Leave,
    /// `count` is 2 for a double click.
    Click {
        button: Button,
        count: u8,
    },
    /// The left button.
    Down,
    Up,
    Wheel([i32; 2]),
    Tap(Point),
    /// A finger goes down at the first point, passes the others, rests and lifts.
    Swipe(Vec<Point>),
    /// A `KeyboardEvent.key` value: one character, or a name such as `Enter` or `Control`.
    KeyDown(String),
    KeyUp(String),
}
