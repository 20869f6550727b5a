//! The lines of the `errors` layer.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::hashed_names::without_hashes;

/// Something that went wrong in the page.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Problem {
    /// An uncaught exception or rejection.
    Page {
        message: String,
    },
    Console {
        message: String,
    },
    /// An answer with a status of 400 or more. Addresses of the app are paths.
    Http {
        method: String,
        address: String,
        status: u16,
    },
    /// A request that got no answer.
    Failed {
        method: String,
        address: String,
        cause: String,
    },
    /// A request to another origin, which has no pin and no mock.
    Blocked {
        method: String,
        address: String,
    },
}

impl Problem {
    /// The form in which it is compared: the same wherever only a build's file names differ.
    pub fn without_hashes(&self) -> Self {
        let mut plain = self.clone();
        let (Self::Page { message: text }
        | Self::Console { message: text }
        | Self::Http { address: text, .. }
        | Self::Failed { address: text, .. }
        | Self::Blocked { address: text, .. }) = &mut plain;
        *text = without_hashes(text).into_owned();
        plain
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page { message } => write!(f, "page error: {message}"),
            Self::Console { message } => write!(f, "console error: {message}"),
            Self::Http { method, address, status } => write!(f, "HTTP {status}: {method} {address}"),
            Self::Failed { method, address, cause } => {
                write!(f, "request failed: {method} {address} ({cause})")
            }
            Self::Blocked { method, address } => write!(f, "outside request blocked: {method} {address}"),
        }
    }
}
