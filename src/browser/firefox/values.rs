//! Reads the values that BiDi describes.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    browser::{
        json::{items, text},
        witness::without_stack,
    },
    model::outcome::Problem,
};

/// As JSON. What JSON can't hold is null.
pub fn plain(remote: &Value) -> Value {
    read(remote, &mut HashMap::new())
}

/// An object that occurs twice is spelled out only the first time.
fn read<'a>(remote: &'a Value, seen: &mut HashMap<&'a str, Value>) -> Value {
    let (id, content) = (remote["internalId"].as_str(), &remote["value"]);
    let value = match text(&remote["type"]) {
        _ if content.is_null() => return id.and_then(|id| seen.get(id)).cloned().unwrap_or_default(),
        "array" => items(content).iter().map(|item| read(item, seen)).collect(),
        "object" => {
            let defined = items(content).iter().filter(|entry| entry[1]["type"] != "undefined");
            defined.map(|entry| (text(&entry[0]), read(&entry[1], seen))).collect()
        }
        "number" if content == "-0" => 0.into(),
        "number" if content.is_string() => Value::Null,
        "string" | "number" | "boolean" => content.clone(),
        _ => Value::Null,
    };
    if let Some(id) = id {
        seen.insert(id, value.clone());
    }
    value
}

/// The error in a `log.entryAdded` event.
pub fn problem_in(entry: &Value) -> Option<Problem> {
    let said = text(&entry["text"]);
    // The gateway reports requests, in the same words for every engine.
    let about_a_request = ["Cross-Origin Request Blocked", "downloadable font: download failed"];
    if entry["level"] != "error" || about_a_request.iter().any(|start| said.starts_with(start)) {
        return None;
    }
    if entry["type"] != "console" {
        return Some(Problem::Page { message: without_stack(said) });
    }
    // The entry's text says only how many properties an object has.
    let objects = items(&entry["args"]).iter().map(plain).filter(|part| part.is_object() || part.is_array());
    let parts: Vec<_> =
        [said.to_owned()].into_iter().chain(objects.map(|object| object.to_string())).collect();
    Some(Problem::Console { message: without_stack(&parts.join(" ")) })
}
