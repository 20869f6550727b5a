//! Gathers what `page/main/usage.js` reports: the names in a job's documents, and what its scripts read.
//!
//! A report is a console message with two arguments, `MARK` and a list of facts as JSON.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use super::json::{parse_leniently, text};
use crate::model::usage::{FunctionRange, StyleUse};

const MARK: &str = "parity-usage";
/// Past this many names of one kind, or lengths of function text, nothing is recorded of them.
const MOST_FACTS: usize = 10_000;
const LONGEST_NAME: usize = 1000;
const MOST_QUERIES: usize = 100;

/// The functions that ran, from an engine that can tell.
#[derive(Debug, Default)]
pub struct Coverage {
    pub scripts: Vec<CoveredScript>,
    /// Addresses whose bodies may also have run where nothing counted, or under another name.
    pub used_elsewhere: BTreeSet<String>,
}

#[derive(Debug)]
pub struct CoveredScript {
    /// Where it came from, unless it gave itself another name.
    pub address: String,
    /// In UTF-16 units.
    pub length: u32,
    pub ran: Vec<FunctionRange>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fact {
    /// A realm has begun to report.
    Begin(String),
    /// It has reported all.
    End(String),
    Tag(String),
    Id(String),
    Class(String),
    Attribute(String),
    Rules(bool),
    Viewport(bool),
    Query(String),
    Text(u32),
    Unknown(Part),
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Names,
    Texts,
    All,
}

/// A part that is `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reported {
    pub style: Option<StyleUse>,
    pub texts_read: Option<BTreeSet<u32>>,
}

pub struct Usage {
    reported: Reported,
    /// The realms whose last report is still to come.
    open: BTreeSet<String>,
    has_heard_an_end: bool,
}

impl Default for Usage {
    fn default() -> Self {
        let reported = Reported { style: Some(StyleUse::default()), texts_read: Some(BTreeSet::new()) };
        Self { reported, open: BTreeSet::new(), has_heard_an_end: false }
    }
}

impl Usage {
    /// Takes the arguments of any console message, as each engine describes them.
    pub fn hear(&mut self, arguments: &Value) {
        if arguments[0]["value"] != MARK {
            return;
        }
        match parse_leniently::<Vec<Fact>>(text(&arguments[1]["value"])) {
            Ok(facts) => facts.into_iter().for_each(|fact| self.add(fact)),
            Err(_) => self.give_up(Part::All),
        }
    }

    pub fn give_up(&mut self, part: Part) {
        self.reported.style.take_if(|_| part != Part::Texts);
        self.reported.texts_read.take_if(|_| part != Part::Names);
    }

    /// Nothing is known unless every realm that began to report has ended.
    pub fn reported(&self) -> Reported {
        let is_whole = self.has_heard_an_end && self.open.is_empty();
        if is_whole { self.reported.clone() } else { Reported::default() }
    }

    fn add(&mut self, fact: Fact) {
        match fact {
            Fact::Begin(realm) => _ = self.open.insert(realm),
            Fact::End(realm) => self.has_heard_an_end |= self.open.remove(&realm),
            Fact::Tag(tag) => self.add_name(|style| &mut style.tags, tag.to_ascii_lowercase()),
            Fact::Id(id) => self.add_name(|style| &mut style.ids, id),
            Fact::Class(class) => self.add_name(|style| &mut style.classes, class),
            Fact::Attribute(name) => self.add_name(|style| &mut style.attributes, name.to_ascii_lowercase()),
            Fact::Rules(read) => self.update_style(|style| style.reads_rules |= read),
            Fact::Viewport(other) => self.update_style(|style| style.has_other_viewports |= other),
            Fact::Query(query) => self.update_style(|style| {
                if style.media_queries.len() < MOST_QUERIES && query.len() <= LONGEST_NAME {
                    style.media_queries.insert(query);
                }
            }),
            Fact::Text(length) => {
                self.reported.texts_read.take_if(|read| read.insert(length) && read.len() > MOST_FACTS);
            }
            Fact::Unknown(part) => self.give_up(part),
        }
    }

    fn update_style(&mut self, change: impl FnOnce(&mut StyleUse)) {
        self.reported.style.as_mut().map(change);
    }

    fn add_name(&mut self, kind: fn(&mut StyleUse) -> &mut BTreeSet<String>, name: String) {
        let Some(names) = self.reported.style.as_mut().map(kind).filter(|_| !name.is_empty()) else { return };
        let is_too_long = name.len() > LONGEST_NAME;
        names.insert(name);
        if is_too_long || names.len() > MOST_FACTS {
            self.give_up(Part::Names);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn after(reports: &[Value]) -> Reported {
        let mut usage = Usage::default();
        for facts in reports {
            usage.hear(&json!([{ "value": MARK }, { "value": facts.to_string() }]));
        }
        usage.reported()
    }

    fn in_one_realm(facts: Value) -> Reported {
        after(&[json!([{ "begin": "a" }]), facts, json!([{ "end": "a" }])])
    }

    #[test]
    fn nothing_is_known_until_every_realm_has_ended() {
        let [begin, other, end] =
            [json!([{ "begin": "a" }]), json!([{ "begin": "b" }]), json!([{ "end": "a" }])];
        assert_eq!(after(&[]), Reported::default());
        assert_eq!(after(&[begin.clone(), other, end.clone()]), Reported::default());
        assert_eq!(after(&[begin, end]).texts_read, Some(BTreeSet::new()));
    }

    #[test]
    fn only_tags_and_attributes_lose_their_case() {
        let style =
            in_one_realm(json!([{ "tag": "clipPath" }, { "attribute": "viewBox" }, { "class": "Big" }]));
        let StyleUse { tags, attributes, classes, .. } = style.style.unwrap();
        assert_eq!(json!([tags, attributes, classes]), json!([["clippath"], ["viewbox"], ["Big"]]));
    }

    #[test]
    fn a_part_past_its_limit_is_unknown() {
        let known = |facts| {
            let Reported { style, texts_read } = in_one_realm(facts);
            (style.is_some(), texts_read.is_some())
        };
        let ids = |count| (0..count).map(|id: usize| json!({ "id": id.to_string() })).collect();
        assert_eq!(known(ids(MOST_FACTS)), (true, true));
        assert_eq!(known(ids(MOST_FACTS + 1)), (false, true));
        assert_eq!(known(json!([{ "class": "a".repeat(LONGEST_NAME + 1) }])), (false, true));
        assert_eq!(known((0..=MOST_FACTS).map(|length| json!({ "text": length })).collect()), (true, false));
        assert_eq!(known(json!("not a list")), (false, false));
    }
}
