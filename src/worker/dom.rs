//! A capture's markup: every frame's lines, and then those that only scrolling brought out.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::json;

use super::{
    halt::Result,
    inspector::{Call, Frame, Inspector},
    passwords::Passwords,
    scrub::without_blob_ids,
};

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Line {
    Text(String),
    Frame { owner: usize, depth: usize },
}

#[derive(Default)]
pub struct Snapshot {
    text: String,
    known: HashSet<String>,
    /// The title of the section that lines are being added to.
    section: &'static str,
}

impl Snapshot {
    pub fn begin(&mut self, lines: Vec<String>) {
        self.known = lines.iter().map(|line| line.trim_start().into()).collect();
        self.text = lines.join("\n") + "\n";
    }

    /// Adds the lines that weren't there before, such as a virtual list's other rows.
    pub fn extend(&mut self, section: &'static str, lines: Vec<String>) {
        for line in lines.into_iter().filter(|line| self.known.insert(line.trim_start().into())) {
            if std::mem::replace(&mut self.section, section) != section {
                self.text.push_str(&format!("#{section}\n"));
            }
            self.text.push_str(&format!("  {line}\n"));
        }
    }

    pub fn lines(&self) -> Vec<String> {
        self.text.lines().map(Into::into).collect()
    }

    pub fn add_section(&mut self, title: &str, lines: impl IntoIterator<Item = String>) {
        let lines: String = lines.into_iter().map(|line| format!("  {line}\n")).collect();
        if !lines.is_empty() {
            self.text.push_str(&format!("#{title}\n{lines}"));
        }
    }

    /// A form that is sent with GET leaves its password in the next document's address.
    pub fn into_text(self, passwords: &Passwords) -> String {
        let concealed = |line: &str| {
            let mut line = line.to_owned();
            if line.trim_start().starts_with("#document ") {
                passwords.conceal_in_query(&mut line);
            }
            line
        };
        without_blob_ids(&self.text).split_inclusive('\n').map(concealed).collect()
    }
}

/// With `only_changed`, a frame gives just the nodes that changed since its last call.
pub fn call(only_changed: bool) -> Call {
    ("snapshot", json!([only_changed]))
}

pub async fn dom_lines(inspector: Inspector<'_>, frame: &Frame, only_changed: bool) -> Result<Vec<String>> {
    let [own] = inspector.call_each(&frame.id, &[call(only_changed)]).await?;
    with_inner_frames(inspector, frame, own, only_changed).await
}

/// `own` is the frame's answer to `call`.
pub async fn with_inner_frames(
    inspector: Inspector<'_>,
    frame: &Frame,
    own: Vec<Line>,
    only_changed: bool,
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for line in own {
        match line {
            Line::Text(text) => lines.push(text),
            Line::Frame { owner, depth } => {
                let Some(inner) = inspector.frame_inside(frame, owner).await? else { continue };
                let inner = Box::pin(dom_lines(inspector, &inner, only_changed)).await?;
                lines.extend(inner.into_iter().map(|line| "  ".repeat(depth) + &line));
            }
        }
    }
    Ok(lines)
}
