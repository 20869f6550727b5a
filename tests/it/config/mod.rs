//! `parity.toml`, and the commands that help to write it.

mod commands;
mod filling;
mod mistakes;
mod plans;

use std::collections::BTreeMap;

use parity::{config, model::plan::Plan};

fn files(entries: &[(&str, &str)]) -> BTreeMap<String, Vec<u8>> {
    entries.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())).collect()
}

fn parse(text: &str) -> Result<Plan, String> {
    config::parse("parity.toml", text.as_bytes(), &files(&[])).map_err(|error| format!("{error:#}"))
}

#[track_caller]
fn plan(text: &str) -> Plan {
    parse(text).unwrap_or_else(|error| panic!("{error}"))
}

/// A scenario that opens a page on line 4, takes these steps on line 5 and captures on line 6.
fn with_steps(steps: &str) -> String {
    format!("[[scenario]]\nname = 's'\nsteps = [\n{{ goto = '/' }},\n{steps},\n{{ capture = 'end' }},\n]\n")
}
