//! Finds a step's target, and waits for what isn't there yet.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::{
    frames::{Frame, Placement},
    halt::{Halt, Result},
    stage::Stage,
};
use crate::{
    browser::input::Point,
    model::{outcome::StopKind, step::Locator},
};

/// How long another party gets to act in real time before page time passes.
const HEAD_START: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(25);
const FIRST_SLICE: Duration = Duration::from_millis(100);

/// A thing, or why it isn't there yet.
pub type Attempt<T> = std::result::Result<T, String>;

pub struct Matches {
    pub count: usize,
    /// The frame whose inspector now has the chosen match as its target.
    pub target: Attempt<Frame>,
}

#[derive(Deserialize)]
struct Located {
    found: usize,
    hidden: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Aim {
    Point(Point),
    Obstacle(String),
}

impl Stage {
    /// Repeats an attempt while anything can still change. Page time passes in growing slices, so
    /// the attempt succeeds at the same page time in every run.
    pub async fn wait_for<T>(
        &mut self,
        kind: StopKind,
        mut attempt: impl AsyncFnMut(&mut Self) -> Result<Attempt<T>>,
    ) -> Result<T> {
        let (start, limit, mut passed) = (Instant::now(), self.job.timing.timeout, Duration::ZERO);
        loop {
            let reason = match attempt(self).await? {
                Ok(found) => return Ok(found),
                Err(reason) => reason,
            };
            self.check_processes()?;
            let others_may_act = self.traffic.has_channel() || self.app.has_running_helper();
            let real_limit = if passed < limit { HEAD_START.min(limit / 2) } else { limit };
            if others_may_act && start.elapsed() < real_limit {
                tokio::time::sleep(POLL).await;
                self.settle(Duration::ZERO).await?;
            } else if passed < limit {
                let slice = FIRST_SLICE.max(passed / 4);
                passed += slice;
                self.settle(slice).await?;
            } else {
                return Err(Halt { kind, reason: format!("{reason} (waited {})", self.limit()) });
            }
        }
    }

    pub async fn find(&self, locator: &Locator, hidden_too: bool) -> Result<Matches> {
        let (mut count, mut hidden, mut target) = (0, 0, None);
        let wanted = locator.nth.unwrap_or(0);
        for frame in self.all_frames().await?.into_iter().filter(|frame| frame.visible) {
            let located: Located = self.inspect(&frame.id, "locate", json!([locator, hidden_too])).await?;
            if (count..count + located.found).contains(&wanted) {
                self.inspect::<()>(&frame.id, "pick", json!([wanted - count])).await?;
                target = Some(frame);
            }
            count += located.found;
            hidden += located.hidden;
        }
        let target = target.ok_or_else(|| match (count, hidden) {
            (0, 0) => format!("nothing matches {locator}"),
            (0, _) => format!("{locator} is not visible"),
            _ => format!("{locator} has only {count} visible matches"),
        });
        Ok(Matches { count: if locator.nth.is_some() { target.iter().count() } else { count }, target })
    }

    pub async fn await_target(&mut self, locator: &Locator, hidden_too: bool) -> Result<Frame> {
        self.wait_for(StopKind::Behaviour, async |stage| Ok(stage.find(locator, hidden_too).await?.target))
            .await
    }

    /// Waits until the pointer can meet the target, scrolling to it if need be.
    pub async fn reach(&mut self, locator: &Locator, needs_enabled: bool) -> Result<(Frame, Point)> {
        self.wait_for(StopKind::Behaviour, async |stage| {
            let mut scrolled = false;
            loop {
                let frame = match stage.find(locator, false).await?.target {
                    Ok(frame) => frame,
                    Err(reason) => return Ok(Err(reason)),
                };
                match stage.aim(&frame, needs_enabled).await? {
                    Ok(point) => return Ok(Ok((frame, point))),
                    Err(obstacle) if scrolled => {
                        return Ok(Err(format!("can't reach {locator}: {obstacle}")));
                    }
                    Err(_) => stage.reveal(&frame, "center").await?,
                }
                scrolled = true;
            }
        })
        .await
    }

    pub async fn reveal(&mut self, frame: &Frame, place: &str) -> Result<()> {
        self.inspect::<()>(&frame.id, "reveal", json!([place])).await?;
        self.pane().owes_frame = true;
        self.settle(Duration::ZERO).await
    }

    async fn aim(&self, frame: &Frame, needs_enabled: bool) -> Result<Attempt<Point>> {
        match self.inspect(&frame.id, "aim", json!([needs_enabled])).await? {
            Aim::Point(point) => self.point_on_screen(frame, point).await,
            Aim::Obstacle(obstacle) => Ok(Err(obstacle)),
        }
    }

    /// Where the pointer meets a point of a frame, unless something lies over the frame there.
    pub async fn point_on_screen(&self, frame: &Frame, mut point: Point) -> Result<Attempt<Point>> {
        for (parent, owner) in frame.owners.iter().rev() {
            point = self.inspect::<Placement>(parent, "placeOfFrame", json!([owner])).await?.point(point);
            if let Some(obstacle) = self.inspect(parent, "aimThrough", json!([owner, point])).await? {
                return Ok(Err(obstacle));
            }
        }
        let screen: Placement = self.inspect(frame.top(), "placeOfScreen", json!([])).await?;
        Ok(Ok(Point { x: point.x + screen.x / screen.scale, y: point.y + screen.y / screen.scale }))
    }
}
