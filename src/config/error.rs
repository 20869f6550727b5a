//! A config's text, and mistakes that point into it.

use std::{fmt, ops::Range, sync::Arc};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;

pub(super) const MAX_BYTES: usize = 1 << 20;

pub(super) type Checked<T> = Result<T, Mistake>;

/// One TOML file, with no byte-order mark and with Unix line ends.
#[derive(Debug)]
pub(super) struct Document {
    name: String,
    text: String,
}

impl Document {
    pub fn new(name: &str, bytes: &[u8]) -> anyhow::Result<Arc<Self>> {
        ensure!(bytes.len() <= MAX_BYTES, "{name} is larger than 1 MiB: split it, with `include`");
        let text = str::from_utf8(bytes).with_context(|| format!("{name} must be saved as UTF-8"))?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Ok(Arc::new(Self { name: name.into(), text }))
    }

    pub fn parse<T: DeserializeOwned>(self: &Arc<Self>) -> Checked<T> {
        toml::from_str(&self.text)
            .map_err(|error| reword(error.span().unwrap_or_default(), error.message()).within(self))
    }
}

#[derive(Debug)]
pub(super) struct Mistake {
    span: Range<usize>,
    message: String,
    help: Option<String>,
    document: Option<Arc<Document>>,
}

impl Mistake {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, document: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Helps with the known name that `written` is closest to, or else with all of them.
    pub fn suggest(self, written: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.help(suggestion(written, known))
    }

    /// Says which file the span is in, unless that is known already.
    pub fn within(mut self, document: &Arc<Document>) -> Self {
        self.document.get_or_insert_with(|| document.clone());
        self
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(document) = &self.document else { return f.write_str(&self.message) };
        let snippet = Snippet::source(&document.text)
            .path(&document.name)
            .annotation(AnnotationKind::Primary.span(self.span.clone()));
        let report =
            Level::ERROR.no_name().primary_title(&self.message).element(snippet).elements(
                self.help.iter().map(|help| Level::HELP.message(help.replace(char::is_control, " "))),
            );
        f.write_str(&Renderer::plain().render(&[report]))
    }
}

impl std::error::Error for Mistake {}

pub(super) fn suggestion(written: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().into()).collect();
    match closest(written, &known) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none to choose from".into(),
        None => format!("choose from `{}`", known.join("`, `")),
    }
}

pub(super) fn closest<'a>(written: &str, known: &'a [String]) -> Option<&'a str> {
    let plain = |name: &str| -> String {
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).take(100).collect()
    };
    let written = plain(written);
    let near = known.iter().filter_map(|name| {
        let candidate = plain(name);
        let distance = strsim::damerau_levenshtein(&written, &candidate);
        let shorter = written.len().min(candidate.len());
        let nested = shorter >= 4 && (written.contains(&candidate) || candidate.contains(&written));
        (distance <= written.len().div_ceil(3) || nested).then_some((distance, name.as_str()))
    });
    near.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// Puts serde's messages in the terms of a TOML file.
fn reword(span: Range<usize>, message: &str) -> Mistake {
    for (serde_term, term) in [("unknown field `", "unknown key"), ("unknown variant `", "unknown value")] {
        if let Some((written, expected)) =
            message.strip_prefix(serde_term).and_then(|rest| rest.rsplit_once("`, expected "))
        {
            let known = expected.split('`').skip(1).step_by(2);
            let mistake = Mistake::new(span, format!("{term} `{written}`"));
            if ["pages", "include", "storybook", "now"].contains(&written) {
                return mistake.help("this key belongs to the whole config: move it above the first [table]");
            }
            return mistake.suggest(written, known);
        }
    }
    let terms = [
        ("missing field", "missing key"),
        ("type: map", "type: table"),
        ("type: sequence", "type: list"),
        ("expected a map", "expected a table"),
        ("expected a sequence", "expected a list"),
        ("expected f64", "expected a number"),
        ("expected i32", "expected a whole number"),
        ("expected u8", "expected a small whole number"),
        ("expected u16", "expected a whole number"),
        ("expected u32", "expected a whole number"),
        ("expected usize", "expected a whole number"),
    ];
    let message = terms.iter().fold(message.to_owned(), |text, (theirs, ours)| text.replace(theirs, ours));
    match message.split_once("expected struct ") {
        Some((start, _)) => Mistake::new(span, format!("{start}expected a table")),
        None => Mistake::new(span, message),
    }
}
