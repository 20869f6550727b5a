//! Scrolls through everything that can be scrolled, and shoots each view.
//!
//! At each stop of a scroller, the scrollers and frames that show inside it are toured in turn.
//! So a wide table that is taller than the viewport is seen in all its parts.

use serde::Deserialize;
use serde_json::json;

use super::{capture::Take, frames::Frame, halt::Result, stage::Stage};
use crate::{browser::input::Input, model::gap::GapKind};

const MOST_SHOTS: usize = 1000;

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Move {
    Moved,
    /// It stands where it stood, which has been shot.
    Home,
    Fine,
    Done,
    Endless,
    Held,
}

#[derive(Deserialize)]
struct Inside {
    /// Set for a frame.
    owner: Option<usize>,
}

impl Stage {
    /// Tours the frame's page, or the scroller that the inspector just found. Says whether
    /// anything was scrolled.
    pub async fn tour(&mut self, take: &mut Take, frame: &Frame, on_page: bool) -> Result<bool> {
        let name: Option<String> = self.inspect(&frame.id, "beginTour", json!([on_page])).await?;
        let Some(name) = name else { return Ok(false) };
        let name = if on_page && !frame.owners.is_empty() { "frame".into() } else { name };
        let mut moved = false;
        loop {
            if take.shots.len() >= MOST_SHOTS {
                take.gap(
                    GapKind::EndlessScroll,
                    format!("the capture stopped at its limit of {MOST_SHOTS} views"),
                );
                break;
            }
            let mut result = self.inspect(&frame.id, "moveOn", json!([])).await?;
            if result == Move::Moved {
                moved = true;
                result = self.shoot_stop(take, frame, &name).await?;
            }
            match result {
                Move::Endless => take.gap(
                    GapKind::EndlessScroll,
                    format!("{name} kept growing, and was left 50 views past its first length"),
                ),
                Move::Held => {
                    take.gap(GapKind::HeldScroll, format!("{name} would not stay where it was scrolled to"))
                }
                _ => {}
            }
            if !matches!(result, Move::Fine | Move::Home) {
                break;
            }
            moved |= self.tour_inside(take, frame).await?;
        }
        if self.inspect(&frame.id, "endTour", json!([])).await? && !on_page {
            // A virtual list has to draw its first rows again before the tour around it goes on.
            self.rest_after_scroll().await?;
        }
        Ok(moved)
    }

    async fn tour_inside(&mut self, take: &mut Take, frame: &Frame) -> Result<bool> {
        let mut moved = false;
        while let Some(Inside { owner }) = self.inspect(&frame.id, "nextInside", json!([])).await? {
            let inner = match owner {
                Some(owner) => self.frame_inside(frame, owner).await?,
                None => Some(frame.clone()),
            };
            let Some(inner) = inner else { continue };
            if owner.is_some() {
                self.inspect::<()>(&inner.id, "resetTours", json!([])).await?;
            }
            moved |= Box::pin(self.tour(take, &inner, owner.is_some())).await?;
        }
        Ok(moved)
    }

    async fn rest_after_scroll(&mut self) -> Result<()> {
        // Otherwise whatever scrolls under the pointer would be hovered.
        if self.pane().pointer.is_some() && !self.pane().button_down {
            self.send([Input::Leave]).await?;
        }
        self.pane().owes_frame = true;
        self.settle(self.job.timing.action).await
    }

    async fn shoot_stop(&mut self, take: &mut Take, frame: &Frame, name: &str) -> Result<Move> {
        let mut result = Move::Moved;
        while result == Move::Moved {
            self.rest_after_scroll().await?;
            result = self.inspect(&frame.id, "checkStop", json!([])).await?;
        }
        let frames = self.begin_frames(take).await?;
        take.dom.extend(self.dom_lines(&frames[0], true).await?);
        // The first view is the one that was shot before any scrolling.
        let view = take.views.entry(name.into()).and_modify(|count| *count += 1).or_insert(2);
        let label = format!("{name} {view}");
        self.shoot(take, label, &frames).await?;
        Ok(result)
    }
}
