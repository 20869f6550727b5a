//! Plain types that the other modules exchange. This module imports nothing else of ours.

pub mod asset;
pub mod call;
pub mod chain;
pub mod change;
pub mod comp;
pub mod digest;
pub mod effect;
pub mod emulation;
pub mod footprint;
pub mod gap;
pub mod hashed_names;
pub mod job;
pub mod matcher;
pub mod offers;
pub mod outcome;
pub mod plan;
pub mod problem;
pub mod profile;
pub mod protocol;
pub mod report;
pub mod service;
pub mod side;
pub mod step;
pub mod story;
pub mod styles;
pub mod tree;
pub mod usage;

pub use digest::Digest;
