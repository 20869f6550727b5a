//! A capture under way: the shot and the DOM of each view so far.

use std::{collections::BTreeSet, time::Duration};

use serde_json::json;

use super::{
    camera::{Camera, Film},
    dom::{self, Snapshot},
    geometry::Bounds,
    halt::Result,
    inspector::{Frame, Inspector},
    meaning::{self, Meaning, Purpose, Reading},
    page::Page,
};
use crate::{
    browser::{FrameId, input::Point},
    compare::Image,
    model::{
        gap::Gap,
        job::{DomComparison, Job, Rule},
    },
};

pub struct Views<'a> {
    rules: &'a [Rule],
    camera: Camera,
    dom: Snapshot,
    meaning: Option<Meaning>,
    /// The frames that have been given the rules.
    prepared: Vec<FrameId>,
}

/// All that the views of one capture showed.
pub struct Recorded {
    pub film: Film,
    pub dom: Snapshot,
    pub meaning: Option<Meaning>,
    pub gaps: BTreeSet<Gap>,
    /// How often each rule matched.
    pub rule_matches: Vec<usize>,
}

impl<'a> Views<'a> {
    /// Records the viewport as it stands.
    pub async fn begin(
        page: &mut Page,
        job: &'a Job,
        camera: Camera,
        label: String,
        purpose: Purpose,
    ) -> Result<Self> {
        let mut views =
            Self { rules: &job.rules, camera, dom: Snapshot::default(), meaning: None, prepared: Vec::new() };
        let frames = views.prepare_view(page).await?;
        let (lines, reading) =
            read(page.inspector(), &frames[0], purpose, job.dom == DomComparison::Meaning).await?;
        views.dom.begin(lines);
        views.meaning = reading.map(|reading| Meaning::begin(reading, purpose));
        if purpose != Purpose::Moment {
            page.directions().wait()?;
        }
        views.shoot(page, label, &frames).await?;
        Ok(views)
    }

    /// `is_as_read` says that the toured frame's markup has not changed since the last view.
    pub async fn add(&mut self, page: &mut Page, label: String, is_as_read: bool) -> Result<()> {
        let mut frames = self.prepare_frames(page).await?;
        if !(is_as_read && frames.len() == 1) {
            frames = self.prepare_view(page).await?;
            self.add_changes(page, &frames[0]).await?;
        }
        self.shoot(page, label, &frames).await
    }

    /// Takes no view.
    pub async fn read_screen(&mut self, page: &Page, bounds: Bounds) -> Result<Option<Image>> {
        let frames = self.prepare_frames(page).await?;
        self.camera.read_screen(page, &frames, bounds).await
    }

    pub async fn drop_repeat(&mut self, label: &str) -> Result<()> {
        self.camera.drop_repeat(label).await
    }

    pub async fn add_cursor(&mut self, page: &Page, at: Point) -> Result<()> {
        let Some(meaning) = &mut self.meaning else { return Ok(()) };
        meaning.add_cursor(page.inspector(), &page.inspector().top_frame().await?, at).await
    }

    /// Records what the DOM has gained, with no shot.
    pub async fn add_dom(&mut self, page: &Page) -> Result<()> {
        let frames = self.prepare_frames(page).await?;
        self.add_changes(page, &frames[0]).await
    }

    async fn add_changes(&mut self, page: &Page, top: &Frame) -> Result<()> {
        let (lines, reading) = read(page.inspector(), top, Purpose::Changes, self.meaning.is_some()).await?;
        self.dom.extend("after scrolling", lines);
        self.meaning.iter_mut().zip(&reading).for_each(|(meaning, changes)| meaning.add_changes(changes));
        Ok(())
    }

    async fn shoot(&mut self, page: &Page, label: String, frames: &[Frame]) -> Result<()> {
        self.camera.shoot(page, label, frames).await?;
        let Some(meaning) = &mut self.meaning else { return Ok(()) };
        meaning.look_around(page.inspector(), frames).await
    }

    pub fn count(&self) -> usize {
        self.camera.count()
    }

    /// Brings the frames' scrollbars up to date, and lists the frames.
    async fn prepare_view(&mut self, page: &mut Page) -> Result<Vec<Frame>> {
        let (frames, is_first) = (self.prepare_frames(page).await?, self.count() == 0);
        let mut resized = false;
        for frame in frames.iter().filter(|frame| frame.visible) {
            resized |=
                page.inspector().call::<bool>(&frame.id, "settleScrollbars", json!([is_first])).await?;
        }
        if !resized {
            return Ok(frames);
        }
        // The page's observers have to see the new sizes before the shot.
        page.draw_and_settle(Duration::ZERO).await?;
        self.prepare_frames(page).await
    }

    /// Gives the rules to the frames that are new, and lists all.
    async fn prepare_frames(&mut self, page: &Page) -> Result<Vec<Frame>> {
        let frames = page.inspector().all_frames().await?;
        for frame in &frames {
            if !self.prepared.contains(&frame.id) {
                page.inspector().call::<()>(&frame.id, "beginCapture", json!([self.rules])).await?;
                self.prepared.push(frame.id.clone());
            }
        }
        Ok(frames)
    }

    /// Undoes what the rules did to the page.
    pub async fn end(self, page: &Page) -> Result<Recorded> {
        let (inspector, mut gaps, mut rule_matches) =
            (page.inspector(), BTreeSet::new(), vec![0; self.rules.len()]);
        for frame in inspector.all_frames().await? {
            gaps.extend(page.in_time(page.windows().current().gaps(&frame.id)).await?);
            let (unseen, matches): (Vec<Gap>, Vec<usize>) =
                inspector.call_each(&frame.id, &[("unseen", json!([])), ("endCapture", json!([]))]).await?;
            gaps.extend(unseen);
            rule_matches.iter_mut().zip(matches).for_each(|(total, more)| *total += more);
        }
        let film = self.camera.into_film().await?;
        Ok(Recorded { film, dom: self.dom, meaning: self.meaning, gaps, rule_matches })
    }
}

/// Every frame's markup, and if asked for, what it means.
async fn read(
    inspector: Inspector<'_>,
    top: &Frame,
    purpose: Purpose,
    with_meaning: bool,
) -> Result<(Vec<String>, Option<Reading>)> {
    let only_changed = purpose == Purpose::Changes;
    if !with_meaning {
        return Ok((dom::dom_lines(inspector, top, only_changed).await?, None));
    }
    let (lines, entries) =
        inspector.call_each(&top.id, &[dom::call(only_changed), meaning::call(purpose)]).await?;
    let lines = dom::with_inner_frames(inspector, top, lines, only_changed).await?;
    Ok((lines, Some(Reading::with_inner_frames(inspector, top, entries, purpose).await?)))
}
