//! What differs between two builds, piece by piece, and whether a job could have met it. Pure.

pub mod piece;
pub mod renames;
pub mod script;
pub mod style;
