//! Why a call into a browser gave no answer.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The document went away during the call, as it does in a navigation.
    Gone,
    /// The page closed its window.
    Closed,
    /// The script threw, or the page can't do what was asked.
    Threw(String),
    /// This engine can't do that.
    Unsupported(String),
    /// The page or the browser crashed, or refused a command.
    Broken(String),
}

impl Fault {
    pub(super) fn page_crashed() -> Self {
        Self::Broken("the page crashed, as one does that runs out of memory".into())
    }

    pub(super) fn browser_crashed() -> Self {
        Self::Broken("the browser crashed".into())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gone => f.write_str("the document was replaced while parity looked at it"),
            Self::Closed => f.write_str("the page closed its window"),
            Self::Threw(text) | Self::Unsupported(text) | Self::Broken(text) => f.write_str(text),
        }
    }
}

impl std::error::Error for Fault {}

pub type Result<T, E = Fault> = std::result::Result<T, E>;
