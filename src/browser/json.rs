//! Reads the JSON of a browser's protocol.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A page's strings can hold half a surrogate pair, which JSON may carry and Rust may not.
pub fn parse_leniently<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.").expect("a valid pattern")
    });
    let whole = |found: &Captures| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned();
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&ESCAPE.replace_all(text, whole)))
}

/// A string of a message, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list of a message, or nothing.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A `RemoteObject` of Chromium or WebKit, as a console would show it.
pub fn describe(object: &Value) -> String {
    match object["preview"]["properties"].as_array() {
        Some(properties) if object["subtype"] != "error" => {
            let pair =
                |property: &Value| format!("{}: {}", plain(&property["name"]), plain(&property["value"]));
            format!("{{{}}}", properties.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        _ => plain(object.get("description").or(object.get("value")).unwrap_or(&object["type"])),
    }
}

pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
