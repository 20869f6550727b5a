//! What a client and the service say to each other. Every route is a POST of one JSON object.

use std::{collections::BTreeMap, env};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::model::report::Verdict;

pub const CAPABILITY_VARIABLE: &str = "PARITY_CAPTURE_CAPABILITY";
pub const PORT_VARIABLE: &str = "PARITY_CAPTURE_PORT";

pub const LARGEST_REQUEST: usize = 4 << 10;
pub const LARGEST_RESPONSE: usize = 96 << 20;

/// The secret that a caller must show. It proves the caller, and says nothing about the server.
#[derive(Clone)]
pub struct Capability(String);

impl Capability {
    pub fn generate() -> Result<Self> {
        random_hex().map(Self)
    }

    pub fn from_environment() -> Result<Self> {
        let is_valid =
            |text: &String| text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        env::var(CAPABILITY_VARIABLE).ok().filter(is_valid).map(Self).with_context(|| {
            format!(
                "{CAPABILITY_VARIABLE} must be 64 hex digits, which the host makes: `openssl rand -hex 32`"
            )
        })
    }

    pub fn secret(&self) -> &str {
        &self.0
    }

    pub fn admits(&self, authorization: &[u8]) -> bool {
        authorization.ct_eq(format!("Bearer {}", self.0).as_bytes()).into()
    }
}

pub fn random_hex() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("the system gave no random bytes: {error}"))?;
    Ok(hex::encode(bytes))
}

/// The ready file.
#[derive(Serialize, Deserialize)]
pub struct Ready {
    pub port: u16,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaptureRequest {
    pub comp: String,
}

/// For `/verify` and `/release`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HandleRequest {
    pub handle: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AuditRequest {}

#[derive(Serialize, Deserialize)]
pub struct Captured {
    pub handle: String,
    pub status: Verdict,
    /// The evidence to save, by name, in Base64.
    pub files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Verified {
    pub current: bool,
    pub changed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Released {
    pub released: bool,
}

/// The body of every answer whose status is not 200.
#[derive(Serialize, Deserialize)]
pub struct Refused {
    pub error: String,
}
