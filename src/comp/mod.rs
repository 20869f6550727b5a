//! Design comps: what to ask of a worker for one, and what its answers mean.
//!
//! Nothing here starts a browser. `pipeline::comp` runs the jobs, and is the gate.

mod assets;
pub mod evidence;
mod judge;
pub mod mismatch;
pub mod origin;
pub mod picture;
mod project;
pub mod score;
mod spec;
pub mod tighten;

pub use judge::{Judged, Seen, judge};
pub use project::Project;
pub use spec::Spec;

use crate::model::Digest;

/// Gives the blobs that an outcome names.
pub type Blobs<'a> = &'a dyn Fn(Digest) -> anyhow::Result<Vec<u8>>;

/// The reason for a pass, or for a failure.
type Finding = Result<String, String>;
