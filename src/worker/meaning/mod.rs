//! What a capture's markup means, as text: every frame's lines, and then those that other moments brought out.
//!
//! `page/inspector/meaning.js` reads the lines, and `compare::meaning` puts their differences into words.

mod files;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use self::files::Files;
use super::{
    halt::Result,
    inspector::{Call, Frame, Inspector},
    page::Page,
    passwords::Passwords,
    scrub::without_blob_ids,
};
use crate::{
    browser::{FrameId, input::Point},
    model::{Digest, footprint::Footprint, gap::Gap},
};

/// What the page is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// The first of many views.
    Tour,
    /// A capture's only view.
    View,
    /// A state that may be gone by the capture.
    Moment,
    /// A later view, of which only what changed is read.
    Changes,
}

/// See `page/inspector/outline.js`. It comes as an array, in this order.
#[derive(Default, Deserialize)]
pub struct Line {
    depth: usize,
    words: String,
    shown: String,
    situation: String,
    reach: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Entry {
    Line(Line),
    Frame { owner: usize, depth: usize },
}

/// What a view says of a line that its frame gave first.
#[derive(Deserialize)]
struct Finding {
    index: usize,
    shown: Option<String>,
    reach: Option<String>,
}

impl Line {
    /// All that holds wherever the line stands. Decoration that a shot has says nothing.
    fn content(&self) -> Option<String> {
        match (self.words.as_str(), self.shown.as_str()) {
            ("", "") => None,
            ("", shown) => Some(format!("decoration{shown}")),
            (words, shown) => Some(format!("{words}{shown}")),
        }
    }

    fn is_text(&self) -> bool {
        self.words.starts_with('"')
    }

    /// Whether only the edge of a block lies between the two.
    fn continues(&self, earlier: &Self) -> bool {
        let has_same_context = self.situation == earlier.situation.trim_end_matches(" joined");
        self.is_text() && earlier.is_text() && self.depth == earlier.depth && has_same_context
    }
}

pub fn call(purpose: Purpose) -> Call {
    ("readMeaning", json!([purpose]))
}

#[derive(Default)]
pub struct Reading {
    lines: Vec<Line>,
    /// For each frame, where each of its entries went.
    places: Vec<(FrameId, Vec<usize>)>,
}

impl Reading {
    async fn add(
        &mut self,
        inspector: Inspector<'_>,
        frame: &Frame,
        entries: Vec<Entry>,
        purpose: Purpose,
        indent: usize,
    ) -> Result<()> {
        let mut places = Vec::new();
        for entry in entries {
            places.push(self.lines.len());
            match entry {
                Entry::Line(line) => self.lines.push(Line { depth: indent + line.depth, ..line }),
                Entry::Frame { owner, depth } => {
                    let Some(inner) = inspector.frame_inside(frame, owner).await? else { continue };
                    let [entries] = inspector.call_each(&inner.id, &[call(purpose)]).await?;
                    Box::pin(self.add(inspector, &inner, entries, purpose, indent + depth)).await?;
                }
            }
        }
        self.places.push((frame.id.clone(), places));
        Ok(())
    }

    /// `entries` are the top frame's answer to `call`.
    pub async fn with_inner_frames(
        inspector: Inspector<'_>,
        top: &Frame,
        entries: Vec<Entry>,
        purpose: Purpose,
    ) -> Result<Self> {
        let mut reading = Self::default();
        reading.add(inspector, top, entries, purpose, 0).await.map(|()| reading)
    }
}

pub struct Meaning {
    purpose: Purpose,
    first: Reading,
    known: HashSet<String>,
    /// By the title of their section.
    later: BTreeMap<&'static str, Vec<String>>,
}

impl Meaning {
    pub fn begin(first: Reading, purpose: Purpose) -> Self {
        let known = first.lines.iter().filter_map(Line::content).collect();
        Self { purpose, first, known, later: BTreeMap::new() }
    }

    /// Adds the lines that weren't there before, such as a virtual list's other rows.
    pub fn add_changes(&mut self, changes: &Reading) {
        self.extend("after scrolling", &changes.lines);
    }

    /// Notes the pointer's shape where it rests.
    pub async fn add_cursor(&mut self, inspector: Inspector<'_>, top: &Frame, at: Point) -> Result<()> {
        let cursor: String = inspector.call(&top.id, "cursorAt", json!([at])).await?;
        self.first.lines.push(Line {
            depth: 1,
            words: format!("pointer cursor={}", json!(cursor)),
            ..Line::default()
        });
        Ok(())
    }

    pub fn add_earlier(&mut self, state: &Self) {
        self.extend("earlier", &state.first.lines);
    }

    fn extend(&mut self, section: &'static str, lines: &[Line]) {
        let new = lines.iter().filter_map(Line::content).filter(|line| self.known.insert(line.clone()));
        self.later.entry(section).or_default().extend(new);
    }

    /// Notes the controls that a pointer reaches in this view, and the pictures that its shot has.
    pub async fn look_around(&mut self, inspector: Inspector<'_>, frames: &[Frame]) -> Result<()> {
        let is_looked_at = |id: &FrameId| {
            self.purpose != Purpose::Moment && frames.iter().any(|frame| frame.id == *id && frame.visible)
        };
        for (frame, places) in self.first.places.iter().filter(|(id, _)| is_looked_at(id)) {
            for finding in inspector.call::<Vec<Finding>>(frame, "lookAround", json!([])).await? {
                let place = places.get(finding.index);
                let Some(line) = place.and_then(|place| self.first.lines.get_mut(*place)) else { continue };
                line.shown = finding.shown.unwrap_or_else(|| std::mem::take(&mut line.shown));
                line.reach = finding.reach.unwrap_or_else(|| std::mem::take(&mut line.reach));
            }
        }
        Ok(())
    }

    /// Reads the files that the lines name, unless the page has. The gap is for one that never ended.
    pub async fn into_text(self, page: &Page, passwords: &Passwords) -> Result<(String, Option<Gap>)> {
        let mut files = Files::new(page, passwords);
        let mut text = String::new();
        for line in with_texts_merged(self.first.lines) {
            let content = files.fill_in(&line.content().unwrap_or_default()).await?;
            text += &format!("{}{content}{}{}\n", "  ".repeat(line.depth), line.situation, line.reach);
        }
        for (title, lines) in self.later {
            // The order in which they came depends on the markup, and the shots have the one that people see.
            let mut sorted = BTreeSet::new();
            for line in lines {
                sorted.insert(files.fill_in(&line).await?);
            }
            add_section(&mut text, title, sorted);
        }
        let moving = page.backend().traffic().recorder().read(Footprint::moving_media);
        let moving = moving.iter().map(Digest::short).map(|file| format!("media file=\"{file}\""));
        add_section(&mut text, "that moves", moving.collect());
        Ok((without_blob_ids(&text).into_owned(), files.into_gap()))
    }
}

fn add_section(text: &mut String, title: &str, lines: BTreeSet<String>) {
    if !lines.is_empty() {
        text.push_str(&format!("#{title}\n"));
        text.extend(lines.iter().map(|line| format!("  {line}\n")));
    }
}

/// How text is dealt out to blocks shows in the pixels, and doesn't count here.
fn with_texts_merged(lines: Vec<Line>) -> Vec<Line> {
    let mut merged: Vec<Line> = Vec::new();
    for line in lines.into_iter().filter(|line| !(line.words.is_empty() && line.shown.is_empty())) {
        match merged.last_mut().filter(|last| line.continues(last)) {
            Some(last) => {
                last.words.pop();
                last.words.extend([" ", &line.words[1..]]);
            }
            None => merged.push(line),
        }
    }
    merged
}
