//! A running Firefox as its contexts and windows reach it: by BiDi, and by its privileged scripts.

use serde_json::{Value, json};

use super::connection::Connection;
use crate::browser::{Result, clipboard::Items};

#[derive(Clone)]
pub struct Remote {
    pub bidi: Connection,
    /// The browser's own window, where `privileged/parent.js` has run.
    pub own_window: Value,
}

impl Remote {
    pub async fn privileged(&self, expression: &str) -> Result<Value> {
        self.bidi.evaluate(json!({ "context": self.own_window }), expression).await
    }

    pub async fn read_clipboard(&self) -> Result<Items> {
        Items::parse(self.privileged("parity.readClipboard()").await?)
    }
}
