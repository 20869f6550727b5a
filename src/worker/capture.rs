//! A capture: the viewport as it stands, all that scrolling reaches, the DOM and the problems.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use serde_json::json;

use super::{dom::Snapshot, frames::Frame, halt::Result, stage::Stage};
use crate::{
    browser::{FrameId, input::Input},
    model::{
        gap::{Gap, GapKind},
        outcome::{Capture, Shot},
        step::Area,
    },
};

/// A capture under way.
#[derive(Default)]
pub struct Take {
    pub name: String,
    /// The frame whose target each shot is cropped to.
    pub crop: Option<Frame>,
    pub shots: Vec<Shot>,
    pub gaps: BTreeSet<Gap>,
    pub obstacles: BTreeSet<crate::model::asset::Obstacle>,
    /// The colours of the shots that have only one, and `None` if any has more.
    pub colours: BTreeSet<Option<[u8; 4]>>,
    /// How many views there are of each scroller's name.
    pub views: HashMap<String, usize>,
    pub dom: Snapshot,
    /// The frames that have been given the rules.
    begun: Vec<FrameId>,
}

impl Take {
    pub fn gap(&mut self, kind: GapKind, detail: String) {
        self.gaps.insert(Gap { kind, detail });
    }

    pub fn obstacle(&mut self, label: &str, detail: String) {
        self.obstacles.insert(crate::model::asset::Obstacle { label: label.into(), detail });
    }
}

impl Stage {
    pub async fn capture(
        &mut self,
        name: &str,
        area: &Area,
        may_be_blank: bool,
        is_last: bool,
    ) -> Result<()> {
        let mut take = Take { name: name.into(), ..Take::default() };
        self.reveal_parsed_roots().await?;
        let tours = self.frame_area(area, &mut take).await?;
        let frames = self.begin_frames(&mut take).await?;
        let top = frames[0].clone();
        let (_, status) = self.document_status().await?;
        take.dom.begin(self.dom_lines(&top, false).await?);
        self.shoot(&mut take, "viewport".into(), &frames).await?;

        let pointer = self.pane().pointer;
        let moved = tours && self.tour(&mut take, &top, true).await?;
        let blank = !may_be_blank && self.is_blank(&take, &top).await?;
        self.end_frames(&mut take).await?;
        if moved && !is_last {
            self.send(pointer.map(Input::Move)).await?;
            self.settle(self.job.timing.action).await?;
        }

        let seen = self.witness.take();
        take.gaps.extend(seen.gaps);
        take.dom.add_section("events", seen.effects.iter().map(|effect| format!("{effect:?}")));
        take.dom.add_section("media that move", self.traffic.log().moving.iter().map(|file| file.short()));
        let capture = Capture {
            name: take.name,
            shots: take.shots,
            dom: self.blobs.put(take.dom.into_text().as_bytes())?,
            problems: self.tidy_problems(seen.problems)?,
            gaps: take.gaps.into_iter().collect(),
            blank,
            http_error: status.filter(|status| *status >= 400 && Some(*status) != self.expected_status),
        };
        self.outcome.captures.push(capture);
        Ok(())
    }

    async fn reveal_parsed_roots(&mut self) -> Result<()> {
        if self.traffic.log().parsed_roots {
            self.in_time(self.window().reveal_closed_roots()).await?;
            self.settle(Duration::ZERO).await?;
        }
        Ok(())
    }

    /// Brings the area into view, and says whether it takes scrolling to see all of it.
    pub async fn frame_area(&mut self, area: &Area, take: &mut Take) -> Result<bool> {
        let Area::Element(locator) = area else { return Ok(*area == Area::Page) };
        let frame = self.await_target(locator, false).await?;
        if !frame.owners.is_empty() || !self.inspect::<bool>(&frame.id, "targetFits", json!([])).await? {
            self.reveal(&frame, "nearest").await?;
            self.settle(self.job.timing.action).await?;
        }
        let frame = self.await_target(locator, false).await?;
        let fits: bool = self.inspect(&frame.id, "targetFits", json!([])).await?;
        take.crop = Some(frame);
        Ok(!fits)
    }

    /// Gives the rules to the frames that are new, and lists all.
    pub async fn begin_frames(&self, take: &mut Take) -> Result<Vec<Frame>> {
        let frames = self.all_frames().await?;
        for frame in &frames {
            if !take.begun.contains(&frame.id) {
                self.inspect::<()>(&frame.id, "beginCapture", json!([self.job.rules])).await?;
                take.begun.push(frame.id.clone());
            }
        }
        Ok(frames)
    }

    pub async fn end_frames(&mut self, take: &mut Take) -> Result<()> {
        for frame in self.all_frames().await? {
            take.gaps.extend(self.in_time(self.window().gaps(&frame.id)).await?);
            take.gaps.extend(self.inspect::<Vec<Gap>>(&frame.id, "unseen", json!([])).await?);
            let matches: Vec<usize> = self.inspect(&frame.id, "endCapture", json!([])).await?;
            self.outcome.rule_matches.iter_mut().zip(matches).for_each(|(total, more)| *total += more);
        }
        Ok(())
    }

    async fn is_blank(&self, take: &Take, top: &Frame) -> Result<bool> {
        Ok(match take.colours.iter().collect::<Vec<_>>()[..] {
            _ if take.crop.is_some() => false,
            [Some([255, 255, 255, _])] => true,
            [Some(_)] => !self.inspect::<bool>(&top.id, "paintsSomething", json!([])).await?,
            _ => false,
        })
    }
}
