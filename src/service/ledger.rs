//! The record of what a service has captured, which its audit trusts.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Instant,
};

use crate::{comp::evidence::Receipt, model::report::Check};

/// A capture as it was made. Its receipt has the hash of each input and of each file of its evidence.
pub struct Snapshot {
    pub receipt: Receipt,
    pub receipt_hash: String,
    pub checks: Vec<Check>,
}

#[derive(Clone, Default)]
pub struct Ledger {
    /// By comp.
    pub latest: BTreeMap<String, Arc<Snapshot>>,
    /// The comp and the hash of every receipt that was given out.
    pub issued: BTreeSet<(String, String)>,
    pub handles: BTreeMap<String, (Instant, Arc<Snapshot>)>,
}
