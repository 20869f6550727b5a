//! Pure functions that say how two captures differ: in pixels, DOM and errors, and why.

mod areas;
mod explain;
mod image;
mod meaning;
pub mod packed;
mod pixels;
mod shots;
mod styles;
mod text;
mod tree;

pub use self::{
    explain::{explain, inspections},
    image::Image,
    meaning::meaning,
    pixels::{PixelDiff, pixels},
    shots::{pixels_reason, views},
    text::{TextChange, dom, errors, visible},
};

#[cfg(test)]
mod explain_tests;
