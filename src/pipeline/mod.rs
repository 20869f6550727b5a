//! The stages of a run, and their scheduling: source, build, seed, capture, compare, report.
//!
//! A `Session` opens the store and the sandbox. `sides` reads and builds what is compared, and a `Rig`
//! seeds it and holds its workers. `run` and `verify` take each selected scenario through the rig.

pub mod build;
pub mod comp;
mod confirm;
mod evidence;
pub mod fingerprint;
mod judge;
pub mod merge;
pub mod options;
pub mod pins;
pub mod pool;
mod reuse;
pub mod rig;
pub mod run;
mod seed;
pub mod selection;
pub mod session;
pub mod sides;
pub mod source;
pub mod stored;
mod tally;
mod unstable;
pub mod verify;

/// Stands for the code that decides what a job's outcome is. See build.rs.
const CAPTURE_CODE: &str = env!("PARITY_CAPTURE_CODE");

/// The index of each side, wherever there are two of something.
pub const REFERENCE: usize = 0;
pub const CANDIDATE: usize = 1;
const SIDE_NAMES: [&str; 2] = ["reference", "candidate"];
