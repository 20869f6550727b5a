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
        toml::from_str(&self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let written = self.text.get(span.clone()).unwrap_or_default();
            let mistake = unknown_name(span.clone(), error.message());
            mistake.unwrap_or_else(|| wrong_shape(span, error.message(), written)).within(self)
        })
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

/// Serde's message for a key or a value that it doesn't know, with the one that was meant.
fn unknown_name(span: Range<usize>, message: &str) -> Option<Mistake> {
    const IN_OTHER_TOOLS: [(&str, &[&str]); 6] = [
        ("capture", &["screenshot", "snapshot", "shot"]),
        ("goto", &["visit", "open", "navigate"]),
        ("expect", &["assert", "check", "wait_for"]),
        ("engine", &["browser"]),
        ("chromium", &["chrome"]),
        ("webkit", &["safari"]),
    ];
    let (kind, rest) = message.strip_prefix("unknown ")?.split_once(" `")?;
    let (written, expected) = rest.rsplit_once("`, expected ")?;
    let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    let term = if kind == "field" { "key" } else { "value" };
    let mistake = Mistake::new(span, format!("unknown {term} `{written}`"));
    let ours = IN_OTHER_TOOLS.iter().find(|(ours, theirs)| theirs.contains(&written) && known.contains(ours));
    Some(match written {
        "pages" | "include" | "exclude" | "storybook" | "now" => {
            mistake.help("this key belongs to the main config: move it above the first [table] there")
        }
        "tolerance" | "threshold" => {
            mistake.help("pixels are compared exactly; a [[rule]] can take out noise")
        }
        _ => mistake.suggest(ours.map_or(written, |(ours, _)| ours), known),
    })
}

/// Puts serde's other messages in the terms of a TOML file.
fn wrong_shape(span: Range<usize>, message: &str, written: &str) -> Mistake {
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
    let mistake = match message.split_once("expected struct ") {
        Some((start, _)) => Mistake::new(span, format!("{start}expected a table")),
        None => Mistake::new(span, message.clone()),
    };
    match written {
        "[scenario]" | "[rule]" | "[mock]" | "[comp]" if message.ends_with("expected a list") => {
            mistake.help(format!("start each with [{written}]"))
        }
        "[[profiles]]" => mistake.help("start each with its name, as in [profiles.phone]"),
        _ if written.parse::<f64>().is_ok() && message.ends_with("expected a string") => {
            mistake.help("write it in quotes, and a length of time with its unit: \"500ms\", \"3s\"")
        }
        _ => mistake,
    }
}
