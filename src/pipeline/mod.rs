//! pipeline

pub mod build;
pub mod pins;
pub mod source;
