//! What a job used of the scripts and style sheets that it was given.
//!
//! Every default says "anything", so what an engine can't tell costs a saving and never a check.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Digest;

/// Where a function begins and ends in its script, as V8 counts: in UTF-16 units.
pub type FunctionRange = [u32; 2];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScriptUse {
    /// By the digest of a script's file, the functions that ran. In a script that isn't here, all may have.
    pub ran: BTreeMap<Digest, BTreeSet<FunctionRange>>,
    /// The length, in UTF-16 units, of each function's text that the page read. With `None` it may have read any.
    pub texts_read: Option<BTreeSet<u32>>,
}

/// The names that any element of any document ever had. Tags and attributes are in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StyleUse {
    pub tags: BTreeSet<String>,
    pub ids: BTreeSet<String>,
    pub classes: BTreeSet<String>,
    pub attributes: BTreeSet<String>,
    /// Script read the rules of a sheet that came from a file.
    pub reads_rules: bool,
    /// A frame or an opened window had a viewport of its own.
    pub has_other_viewports: bool,
    /// The queries that the page gave to `matchMedia`, up to a limit. They are leads for exploring.
    #[serde(default)]
    pub media_queries: BTreeSet<String>,
}
