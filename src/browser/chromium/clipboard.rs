//! Chromium's one clipboard, which all contexts share. It is reached through a page of our own,
//! because a job's page may be barred from it.

use std::fs;

use camino::Utf8Path;
use serde_json::{Value, json};

use super::{connection::Session, values::value_of};
use crate::browser::{Result, clipboard::Items, json::text};

pub const PERMISSIONS: [&str; 2] = ["clipboardReadWrite", "clipboardSanitizedWrite"];

#[derive(Clone)]
pub struct ClipboardPage(Session);

impl ClipboardPage {
    /// Has to come before `Target.setAutoAttach`, which would pause the page.
    pub async fn open(root: &Session, folder: &Utf8Path) -> anyhow::Result<Self> {
        // Only a secure page has the clipboard's API, and a file is secure without a server.
        let file = folder.join("clipboard.html");
        fs::write(&file, "")?;
        let url =
            url::Url::from_file_path(&file).map_err(|()| anyhow::anyhow!("{file} is a relative path"))?;
        root.call("Browser.grantPermissions", json!({ "permissions": PERMISSIONS })).await?;
        // With this control it gets no frames, which would take a twentieth of a core for as long as the browser runs.
        let blank = json!({ "url": "about:blank", "newWindow": true, "width": 100, "height": 100,
                            "enableBeginFrameControl": true });
        let target = root.call("Target.createTarget", blank).await?;
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        let attached = root.call("Target.attachToTarget", attach).await?;
        let page = Self(root.attached_for_good(text(&attached["sessionId"])));
        page.0.call("Page.navigate", json!({ "url": url.as_str() })).await?;
        page.0.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })).await?;
        page.evaluate(include_str!("../page/effects/clipboard.js")).await?;
        Ok(page)
    }

    pub fn session(&self) -> &Session {
        &self.0
    }

    async fn evaluate(&self, expression: &str) -> Result<Value> {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        value_of(self.0.call("Runtime.evaluate", params).await?)
    }

    pub async fn read(&self) -> Result<Items> {
        self.0.call("Input.dispatchKeyEvent", json!({ "type": "rawKeyDown", "commands": ["paste"] })).await?;
        Items::parse(self.evaluate("readClipboard()").await?)
    }

    pub async fn clear(&self) -> Result<()> {
        self.evaluate("navigator.clipboard.writeText('')").await.map(drop)
    }

    /// Replaces all that it holds. Gives what it then holds, which also shows that the writing is done.
    pub async fn write(&self, text: &str) -> Result<Items> {
        self.evaluate(&format!("navigator.clipboard.writeText({})", json!(text))).await?;
        self.read().await
    }
}
