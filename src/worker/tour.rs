//! Scrolls through everything that can be scrolled, and shoots each view.
//!
//! At each stop of a scroller, the scrollers and frames that show inside it are toured in turn.
//! So a wide table that is taller than the viewport is seen in all its parts.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{halt::Result, input::InputDevices, inspector::Frame, page::Page, views::Views};
use crate::model::{
    gap::{Gap, GapKind},
    job::Provocation,
};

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

pub struct Tour<'a, 'rules> {
    page: &'a mut Page,
    devices: &'a mut InputDevices,
    views: &'a mut Views<'rules>,
    provocation: Option<Provocation>,
    /// How many views there are of each scroller's name.
    counts: HashMap<String, usize>,
    gaps: BTreeSet<Gap>,
    scrolled: bool,
}

pub struct Toured {
    pub gaps: BTreeSet<Gap>,
    pub scrolled: bool,
}

impl<'a, 'rules> Tour<'a, 'rules> {
    pub async fn run(
        page: &'a mut Page,
        devices: &'a mut InputDevices,
        views: &'a mut Views<'rules>,
        provocation: Option<Provocation>,
    ) -> Result<Toured> {
        let top = page.inspector().top_frame().await?;
        let mut tour = Self {
            page,
            devices,
            views,
            provocation,
            counts: HashMap::new(),
            gaps: BTreeSet::new(),
            scrolled: false,
        };
        tour.walk(&top, true).await?;
        Ok(Toured { gaps: tour.gaps, scrolled: tour.scrolled })
    }

    async fn call<T: DeserializeOwned>(&self, frame: &Frame, function: &str, arguments: Value) -> Result<T> {
        self.page.inspector().call(&frame.id, function, arguments).await
    }

    fn gap(&mut self, kind: GapKind, detail: String) {
        self.gaps.insert(Gap { kind, detail });
    }

    /// Walks the frame's page, or the scroller that the inspector just found.
    async fn walk(&mut self, frame: &Frame, on_page: bool) -> Result<()> {
        let name: Option<String> = self.call(frame, "beginTour", json!([on_page])).await?;
        let Some(name) = name else { return Ok(()) };
        let name = if on_page && !frame.owners.is_empty() { "frame".into() } else { name };
        loop {
            if self.views.count() >= MOST_SHOTS {
                self.gap(
                    GapKind::EndlessScroll,
                    format!("the capture stopped at its limit of {MOST_SHOTS} views"),
                );
                break;
            }
            if self.provocation == Some(Provocation::WithholdFrames) {
                self.page.in_time(self.page.windows().current().withhold_frame()).await?;
            }
            let mut result = self.call(frame, "moveOn", json!([])).await?;
            if result == Move::Moved {
                self.scrolled = true;
                result = self.shoot_stop(frame, &name).await?;
            }
            match result {
                Move::Endless => self.gap(
                    GapKind::EndlessScroll,
                    format!("{name} kept growing, and was left 50 views past its first length"),
                ),
                Move::Held => {
                    self.gap(GapKind::HeldScroll, format!("{name} would not stay where it was scrolled to"))
                }
                _ => {}
            }
            if !matches!(result, Move::Fine | Move::Home) {
                break;
            }
            self.walk_inside(frame).await?;
        }
        if self.call(frame, "endTour", json!([])).await? && !on_page {
            // A virtual list has to draw its first rows again before the tour around it goes on.
            self.rest_after_scroll().await?;
        }
        Ok(())
    }

    async fn walk_inside(&mut self, frame: &Frame) -> Result<()> {
        while let Some(Inside { owner }) = self.call(frame, "nextInside", json!([])).await? {
            let inner = match owner {
                Some(owner) => self.page.inspector().frame_inside(frame, owner).await?,
                None => Some(frame.clone()),
            };
            let Some(inner) = inner else { continue };
            if owner.is_some() {
                self.call::<()>(&inner, "resetTours", json!([])).await?;
            }
            Box::pin(self.walk(&inner, owner.is_some())).await?;
        }
        Ok(())
    }

    async fn rest_after_scroll(&mut self) -> Result<()> {
        // Otherwise whatever scrolls under the pointer would be hovered.
        if !self.devices.pointer(self.page).is_down {
            self.devices.leave(self.page).await?;
        }
        self.page.draw_and_settle(self.page.timing().action).await
    }

    async fn shoot_stop(&mut self, frame: &Frame, name: &str) -> Result<Move> {
        let mut result = Move::Moved;
        while result == Move::Moved {
            self.rest_after_scroll().await?;
            result = self.call(frame, "checkStop", json!([])).await?;
        }
        // The first view is the one that was shot before any scrolling.
        let view = self.counts.entry(name.into()).and_modify(|count| *count += 1).or_insert(2);
        self.views.add(self.page, format!("{name} {view}")).await?;
        Ok(result)
    }
}
