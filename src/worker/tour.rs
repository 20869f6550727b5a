//! Carries out a tour, which shows every view that scrolling reaches. `page/inspector/tour.js` plans it.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use base64::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    geometry::Bounds, halt::Result, input::InputDevices, inspector::Frame, page::Page, views::Views,
};
use crate::model::{
    gap::{Gap, GapKind},
    job::Provocation,
};

const MOST_SHOTS: usize = 1000;
/// A position on the way to a stop gets this share of an action's page time.
const PASSES_IN_AN_ACTION: u32 = 4;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Order {
    /// Something is about to be scrolled.
    Leave,
    /// Something was scrolled to a stop.
    Rest,
    /// Something was scrolled a part of the way there.
    Pass,
    Shoot {
        name: String,
        #[serde(rename = "isAsRead")]
        is_as_read: bool,
        /// It is taken for a change of markup, which may not show. Then it must not tell two versions apart.
        #[serde(default, rename = "mayRepeat")]
        may_repeat: bool,
    },
    /// Answer with what the screen shows of this box.
    Read {
        bounds: Bounds,
    },
    /// Tour the frame of this owner.
    Frame {
        owner: usize,
    },
    Gap(Gap),
}

pub struct Tour<'a, 'rules> {
    page: &'a mut Page,
    devices: &'a mut InputDevices,
    views: &'a mut Views<'rules>,
    provocation: Option<Provocation>,
    /// How many views there are of each scroller's name.
    counts: HashMap<String, usize>,
    toured: Toured,
}

#[derive(Default)]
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
        let mut tour =
            Self { page, devices, views, provocation, counts: HashMap::new(), toured: Toured::default() };
        tour.follow_orders(&top).await?;
        Ok(tour.toured)
    }

    async fn call<T: DeserializeOwned>(&self, frame: &Frame, function: &str, arguments: Value) -> Result<T> {
        self.page.inspector().call(&frame.id, function, arguments).await
    }

    async fn follow_orders(&mut self, frame: &Frame) -> Result<()> {
        let mut asking = ("beginTour", json!([frame.owners.is_empty()]));
        let action = self.page.timing().action;
        let mut has_just_shot = true;
        loop {
            if has_just_shot && self.provocation == Some(Provocation::WithholdFrames) {
                self.page.in_time(self.page.windows().current().withhold_frame()).await?;
            }
            let (function, arguments) = std::mem::replace(&mut asking, ("nextOrder", json!([])));
            let Some(order) = self.call(frame, function, arguments).await? else { return Ok(()) };
            has_just_shot = matches!(order, Order::Shoot { .. } | Order::Leave);
            match order {
                Order::Leave => self.take_pointer_away().await?,
                Order::Rest => self.page.draw_and_settle(action).await?,
                Order::Pass => {
                    self.page.draw_and_pass(action / PASSES_IN_AN_ACTION).await?;
                    self.views.add_dom(self.page).await?;
                }
                Order::Shoot { .. } if self.views.count() >= MOST_SHOTS => {
                    let detail = format!("the capture stopped at its limit of {MOST_SHOTS} views");
                    self.toured.gaps.insert(Gap::new(GapKind::EndlessScroll, detail));
                    return self.call(frame, "endTour", json!([])).await;
                }
                Order::Shoot { name, is_as_read, may_repeat } => {
                    // The first view is the one that was shot before any scrolling.
                    let view = self.counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(2);
                    let label = format!("{name} {view}");
                    self.views.add(self.page, label.clone(), is_as_read).await?;
                    if may_repeat {
                        self.views.drop_repeat(&label).await?;
                    }
                }
                Order::Read { bounds } => {
                    let bounds = self.page.inspector().placement_on_screen(frame).await?.bounds(bounds);
                    let part = self.views.read_screen(self.page, bounds).await?;
                    let (width, rgba) = part.map(|image| (image.width, image.rgba)).unwrap_or_default();
                    asking.1 = json!([{ "width": width, "rgba": BASE64_STANDARD.encode(rgba) }]);
                }
                Order::Frame { owner } => {
                    if let Some(inner) = self.page.inspector().frame_inside(frame, owner).await? {
                        Box::pin(self.follow_orders(&inner)).await?;
                    }
                }
                Order::Gap(gap) => _ = self.toured.gaps.insert(gap),
            }
        }
    }

    /// Otherwise whatever scrolls under the pointer would be hovered.
    async fn take_pointer_away(&mut self) -> Result<()> {
        self.toured.scrolled = true;
        let pointer = self.devices.pointer(self.page);
        if pointer.at.is_some() && !pointer.is_down {
            self.devices.leave(self.page).await?;
            self.page.settle(Duration::ZERO).await?;
        }
        Ok(())
    }
}
