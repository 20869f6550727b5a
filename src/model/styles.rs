//! An element's computed styles.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A line for each property, in the order of their names. An element has some 350, and most elements have the same on
/// both sides, so one text is much cheaper to send and to compare than a map.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Styles(String);

impl Styles {
    pub fn new(properties: &BTreeMap<String, String>) -> Self {
        let mut text = String::from("\n");
        for (name, value) in properties {
            text.push_str(name);
            text.push(':');
            text.extend(value.split('\n'));
            text.push('\n');
        }
        Self(text)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split('\n').filter_map(|line| line.split_once(':'))
    }

    pub fn get(&self, property: &str) -> Option<&str> {
        let start = format!("\n{property}:");
        let found = memchr::memmem::find(self.0.as_bytes(), start.as_bytes())?;
        self.0[found + start.len()..].split('\n').next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_never_passes_for_another_property() {
        let properties = [("color", "red"), ("content", "a:b\ntop:1px"), ("src", "")];
        let styles = Styles::new(&properties.map(|(name, value)| (name.into(), value.into())).into());
        let values = ["color", "content", "src", "top", "col"].map(|name| styles.get(name));
        assert_eq!(values, [Some("red"), Some("a:btop:1px"), Some(""), None, None]);
    }
}
