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
