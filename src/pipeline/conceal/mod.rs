//! Writes `{name}` in place of each value that the seed exported, before a report is written.
//!
//! A seed may export passwords and tokens, and reports are published. Step labels never hold such values
//! (see `config::resolve`). This finds them in all other text: reasons, errors, logs, diffs and snapshots.

mod search;

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde_json::Value;

use self::search::Search;
use crate::{
    config,
    model::{
        plan::Plan,
        protocol::Exports,
        report::{Report, Status},
    },
    store::Store,
};

/// The fields of a report that programs read. `parity.accepted` and `--only` refer to the first three.
const IDENTIFIERS: [&str; 9] =
    ["scenario", "profile", "name", "verdict", "kind", "layer", "status", "engine", "path"];

#[derive(Default)]
pub struct Concealer {
    values: Search,
    /// Each `eval` script as it ran, and as it was written. This covers values too short to search for.
    scripts: BTreeMap<String, String>,
}

impl Concealer {
    /// `plan` is as it was written.
    pub fn new(plan: &Plan, exports: &Exports) -> Self {
        let mut values = Vec::new();
        exports.iter().for_each(|(name, value)| collect_leaves(name.clone(), value, &mut values));
        Self { values: Search::new(values), scripts: config::written_scripts(plan, exports) }
    }

    pub fn text(&self, text: &str) -> String {
        self.values.replace(self.scripts.get(text).map_or(text, String::as_str))
    }

    /// Changes no status and no digest that is compared. Snapshots are replaced by copies in the store.
    pub fn report(&self, report: &mut Report, store: &Store) -> Result<()> {
        if self.values.is_empty() && self.scripts.is_empty() {
            return Ok(());
        }
        // By way of its JSON form, so that no field can be left out.
        let mut tree = serde_json::to_value(&*report)?;
        self.strings(&mut tree);
        *report = serde_json::from_value(tree)?;
        report.evals.dedup();
        self.snapshots(report, store)
    }

    fn strings(&self, tree: &mut Value) {
        match tree {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.strings(item)),
            Value::Object(fields) => {
                let is_identifier =
                    |field: &str, value: &Value| value.is_string() && IDENTIFIERS.contains(&field);
                let texts = fields.iter_mut().filter(|(field, value)| !is_identifier(field, value));
                texts.for_each(|(_, value)| self.strings(value));
            }
            _ => {}
        }
    }

    fn snapshots(&self, report: &mut Report, store: &Store) -> Result<()> {
        let mut copies = HashMap::new();
        for check in &mut report.results {
            let sides = [&mut check.evidence.reference_dom, &mut check.evidence.candidate_dom];
            for snapshot in sides.into_iter().flatten() {
                let original = snapshot.blob;
                // A passing capture's snapshot is written only if it needs no download.
                let is_written = check.status != Status::Pass || store.is_local(original);
                if is_written && !copies.contains_key(&original) {
                    let concealed = self.values.replace(&String::from_utf8(store.get(original)?)?);
                    copies.insert(original, store.put(concealed)?);
                }
                snapshot.blob = *copies.get(&original).unwrap_or(&original);
            }
        }
        Ok(())
    }
}

/// Each string and number in a value, with the name that a config would use for it.
fn collect_leaves(name: String, value: &Value, leaves: &mut Vec<(String, String)>) {
    match value {
        Value::String(text) => leaves.push((name, text.clone())),
        Value::Number(number) => leaves.push((name, number.to_string())),
        Value::Array(items) => (0..)
            .zip(items)
            .for_each(|(index, item): (usize, _)| collect_leaves(format!("{name}.{index}"), item, leaves)),
        Value::Object(fields) => {
            fields.iter().for_each(|(field, inner)| collect_leaves(format!("{name}.{field}"), inner, leaves))
        }
        Value::Null | Value::Bool(_) => {}
    }
}
