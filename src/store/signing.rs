//! Ed25519 signatures on the records of a remote. Keys are written as 64 hex digits.
//!
//! A signed record is one line: the public key, the signature and the record's JSON, with spaces between.

use std::env;

use anyhow::{Context, Result, anyhow};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use hex::FromHex;
use serde::Serialize;

use super::{VERSION, records::Record};

#[derive(Serialize)]
pub struct KeyPair {
    pub secret: String,
    pub public: String,
}

pub fn generate_keys() -> Result<KeyPair> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| anyhow!("the system gave no random bytes: {error}"))?;
    let public = SigningKey::from_bytes(&secret).verifying_key();
    Ok(KeyPair { secret: hex::encode(secret), public: hex::encode(public) })
}

/// No message repeats a key: what was given in error may be a secret.
pub(super) fn signing_key() -> Result<SigningKey> {
    let how = "the `secret` that `parity cache keygen` prints";
    let text = env::var("PARITY_SIGNING_KEY").ok().filter(|text| !text.trim().is_empty());
    let text = text.with_context(|| format!("publishing needs PARITY_SIGNING_KEY: {how}"))?;
    let secret = FromHex::from_hex(text.trim()).map_err(|_| anyhow!("PARITY_SIGNING_KEY is not {how}"))?;
    Ok(SigningKey::from_bytes(&secret))
}

pub(super) fn trusted_keys() -> Result<Vec<VerifyingKey>> {
    let text = env::var("PARITY_TRUSTED_KEYS").unwrap_or_default();
    let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
    let keys: Option<Vec<_>> = words.filter(|word| !word.is_empty()).map(public_key).collect();
    keys.filter(|keys| !keys.is_empty()).context(
        "PARITY_TRUSTED_KEYS must list `public` keys from `parity cache keygen`, with commas between",
    )
}

fn public_key(text: &str) -> Option<VerifyingKey> {
    VerifyingKey::from_bytes(&FromHex::from_hex(text).ok()?).ok()
}

/// A signature holds for this use and this version only.
fn message(json: &str) -> Vec<u8> {
    format!("parity record {VERSION}\n{json}").into_bytes()
}

pub(super) fn sign(record: &Record, key: &SigningKey) -> String {
    let json = serde_json::to_string(record).expect("a record serialises");
    let signature = key.sign(&message(&json));
    format!("{} {} {json}", hex::encode(key.verifying_key()), hex::encode(signature.to_bytes()))
}

/// A line of a remote, which is a claim until `is_genuine` says otherwise.
pub(super) struct Signed<'a> {
    pub signer: VerifyingKey,
    signature: Signature,
    json: &'a str,
}

impl<'a> Signed<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (signer, rest) = line.split_once(' ')?;
        let (signature, json) = rest.split_once(' ')?;
        let signature = Signature::from_bytes(&FromHex::from_hex(signature).ok()?);
        Some(Self { signer: public_key(signer)?, signature, json })
    }

    pub fn is_genuine(&self) -> bool {
        self.signer.verify_strict(&message(self.json), &self.signature).is_ok()
    }

    pub fn record(&self) -> Option<Record> {
        serde_json::from_str(self.json).ok()
    }
}
