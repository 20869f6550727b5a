//! A style sheet as a flat list of rules, each of which knows the heads that enclose it.

use std::sync::Arc;

use super::{media::Query, selector::Need, text::Text};

const MAX_LABEL_CHARACTERS: usize = 200;
const WHOLE_SHEET: &str = "the whole sheet";

/// A style sheet that has been read. Cheap to clone. The default is empty, and stands for an absent one.
#[derive(Clone, Debug, Default)]
pub struct Sheet(pub(super) Arc<Contents>);

#[derive(Debug, Default)]
pub(super) struct Contents {
    /// Each comes after the one that encloses it.
    pub heads: Vec<Head>,
    /// In the order of the source.
    pub rules: Vec<Rule>,
    /// Covers what `cssRules` shows and `rules` leaves out: empty rules, grouping and spelling.
    pub outline: [u8; 32],
    /// Of the file.
    pub digest: Option<blake3::Hash>,
    /// It couldn't be read, and has one rule that stands for all its bytes.
    pub is_opaque: bool,
}

/// What stands before a `{`.
#[derive(Debug)]
pub(super) struct Head {
    pub parent: Option<usize>,
    pub text: String,
    pub kind: HeadKind,
}

#[derive(Debug)]
pub(super) enum HeadKind {
    Selector(Need),
    /// With what the scope's root needs.
    Scope(Need),
    Media(Query),
    /// It rules nothing out: `@supports`, `@container`, `@layer`, `@font-face` and so on.
    Other,
}

impl Head {
    /// The text and meaning of its media query list.
    pub fn media(&self) -> Option<(&str, &Query)> {
        match &self.kind {
            HeadKind::Media(query) => Some((self.text.trim_start_matches("@media").trim_start(), query)),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Rule {
    pub head: Option<usize>,
    pub kind: RuleKind,
    pub body: Text,
    pub position: [u32; 2],
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum RuleKind {
    /// Declarations with no nested rule between them. They act only on what their heads select.
    Declarations { follows_rule: bool },
    /// With its name.
    Keyframes(String),
    /// The inside of `@font-face` or the like, which may act on anything.
    Descriptors,
    /// `@import`, a layer's place in the order, or what wasn't understood. It may act on anything.
    Statement,
}

impl Contents {
    pub fn opaque(digest: Option<blake3::Hash>) -> Self {
        let whole = digest.map(|digest| Rule {
            head: None,
            kind: RuleKind::Statement,
            body: digest.to_hex().as_str().into(),
            position: [0, 0],
        });
        Self { rules: whole.into_iter().collect(), digest, is_opaque: true, ..Self::default() }
    }

    /// This head and those around it, from the outermost.
    pub fn enclosing(&self, head: Option<usize>) -> Vec<&Head> {
        let indexes = std::iter::successors(head, |&index| self.heads[index].parent);
        let mut heads: Vec<_> = indexes.map(|index| &self.heads[index]).collect();
        heads.reverse();
        heads
    }

    pub fn media_lists(&self, rule: &Rule) -> Vec<String> {
        self.enclosing(rule.head).into_iter().filter_map(Head::media).map(|(text, _)| text.into()).collect()
    }

    pub fn label(&self, rule: &Rule) -> String {
        if self.is_opaque {
            return WHOLE_SHEET.into();
        }
        let statement =
            rule.body.as_str().split(['{', '\n']).next().filter(|_| rule.kind == RuleKind::Statement);
        let parts = self.enclosing(rule.head).into_iter().map(|head| head.text.as_str()).chain(statement);
        let mut characters = parts.flat_map(|part| " ".chars().chain(part.trim().chars())).skip(1);
        let label: String = characters.by_ref().take(MAX_LABEL_CHARACTERS).collect();
        if characters.next().is_some() { label + "…" } else { label }
    }
}
