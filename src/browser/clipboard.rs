//! Finds what a page has copied, by reading the browser's clipboard after each step.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde_json::Value;

use super::{Fault, Result, witness::Witness};
use crate::model::effect::{Content, Effect};

/// What a clipboard holds, by media type.
#[derive(Default, PartialEq)]
pub struct Items(BTreeMap<String, Content>);

impl Items {
    /// From an object of media types and base64.
    pub fn parse(encoded: Value) -> Result<Self> {
        let parse = || -> anyhow::Result<_> {
            let encoded: BTreeMap<String, String> = serde_json::from_value(encoded)?;
            let filled = encoded.into_iter().filter(|(_, text)| !text.is_empty());
            filled.map(|(kind, text)| Ok((kind, Content::of(&BASE64_STANDARD.decode(text)?)))).collect()
        };
        parse().map(Self).map_err(|error| Fault::Broken(format!("the clipboard can't be read: {error}")))
    }
}

/// Each context starts with an empty clipboard.
#[derive(Default)]
pub struct Clipboard {
    known: Items,
}

impl Clipboard {
    /// For what a `paste` step has put there, which is no effect of the page.
    pub fn note_own(&mut self, items: Items) {
        self.known = items;
    }

    pub fn report_change(&mut self, items: Items, witness: &Witness) {
        if items == self.known {
            return;
        }
        let emptied = items.0.is_empty().then(|| ("text/plain".into(), Content::of(b"")));
        for (media_type, content) in items.0.clone().into_iter().chain(emptied) {
            witness.effect(Effect::Clipboard { media_type, content });
        }
        self.known = items;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_the_page_changes_is_an_effect() {
        let items = |text| Items::parse(json!({ "text/plain": BASE64_STANDARD.encode(text) })).unwrap();
        let (mut clipboard, witness) = (Clipboard::default(), Witness::default());
        clipboard.report_change(items(""), &witness);
        clipboard.note_own(items("pasted"));
        for text in ["pasted", "copied", "copied", ""] {
            clipboard.report_change(items(text), &witness);
        }
        let copied = |text| Effect::Clipboard { media_type: "text/plain".into(), content: Content::of(text) };
        assert_eq!(witness.take().effects, [copied(b"copied"), copied(b"")]);
    }
}
