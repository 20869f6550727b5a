//! Draws a window at a tiny scale, except in its shots, for input, and under the pointer. The page can't tell.
//!
//! The compositor keeps each layer's scale, offset and tiles from frames that were drawn at real times, and they
//! show in a shot. After a frame at another scale it draws every layer anew. The frames between shots then also
//! cost next to nothing. But a change of scale takes time in proportion to the page, so a tour does without it for
//! as long as no layer changes.
//!
//! The first frame at a scale can lack a layer that the frame before had out of view, so that frame is never shot.
//!
//! In the first frame after a layout, Chromium moves the pointer to where it last was on the screen.
//! At any other scale that is elsewhere on the page, so with a pointer no layout may lead into such a frame.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::{connection::Session, frames::Frames, media, values::value_of};
use crate::{
    browser::{Fault, Result, scripts::CONTROL},
    model::profile::Profile,
};

/// Far enough from 1 that even a layer with `will-change` gives up its scale.
const SHRUNK: f64 = 1.0 / 1024.0;
/// Input is measured in CSS pixels.
const FOR_INPUT: f64 = 1.0;
const STALL_MILLISECONDS: u32 = 30;

fn metrics(profile: &Profile, [width, height]: [u32; 2], scale: f64) -> Value {
    json!({ "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "screenOrientation": media::orientation(profile, [width, height]),
            "deviceScaleFactor": profile.scale, "mobile": profile.mobile, "scale": scale })
}

pub fn first_metrics(profile: &Profile) -> Value {
    metrics(profile, profile.viewport, SHRUNK)
}

pub struct Scale {
    session: Session,
    frames: Arc<Frames>,
    profile: Profile,
    viewport: [u32; 2],
    current: f64,
    has_pointer: bool,
    /// It has kept its scale since a shot drew every layer anew.
    keeps_layers: bool,
    /// Ends once a frame has been drawn shrunk. It is asked for early, so that shots seldom wait.
    frame: Option<BoxFuture<'static, Result<Value>>>,
}

impl Scale {
    pub fn new(session: Session, profile: Profile, frames: Arc<Frames>) -> Self {
        Self {
            session,
            frames,
            viewport: profile.viewport,
            profile,
            current: SHRUNK,
            has_pointer: false,
            keeps_layers: false,
            frame: None,
        }
    }

    async fn apply(&mut self) -> Result<()> {
        let mut metrics = metrics(&self.profile, self.viewport, self.current);
        if ![SHRUNK, FOR_INPUT].contains(&self.current) {
            // The size that a shot would set.
            let [width, height] = self.viewport.map(|length| (length as f32 * self.current as f32) as u32);
            self.session
                .call("Emulation.setVisibleSize", json!({ "width": width, "height": height }))
                .await?;
            metrics["dontSetVisibleSize"] = true.into();
        }
        self.session.call("Emulation.setDeviceMetricsOverride", metrics).await.map(drop)
    }

    async fn set(&mut self, scale: f64) -> Result<()> {
        self.keeps_layers = false;
        if std::mem::replace(&mut self.current, scale) != scale { self.apply().await } else { Ok(()) }
    }

    pub async fn resize(&mut self, viewport: [u32; 2]) -> Result<()> {
        (self.viewport, self.keeps_layers) = (viewport, false);
        self.apply().await
    }

    /// The browser measures a drag or a swipe as it is drawn.
    pub async fn enlarge(&mut self) -> Result<()> {
        self.set(FOR_INPUT).await
    }

    pub fn note_pointer(&mut self, is_on_page: bool) {
        self.has_pointer = is_on_page;
    }

    pub async fn shrink(&mut self) -> Result<()> {
        if self.current != SHRUNK && !self.has_pointer {
            self.set(SHRUNK).await?;
            self.ask_for_frame();
        }
        Ok(())
    }

    fn next_frame(&self) -> impl Future<Output = Result<Value>> + use<> {
        let params = json!({ "expression": format!("{CONTROL}?.drawnFrame()"), "awaitPromise": true });
        self.session.call("Runtime.evaluate", params)
    }

    fn ask_for_frame(&mut self) {
        self.frame = Some(Box::pin(self.next_frame()));
    }

    /// Says whether the page has seen the frame. One whose scripts are off sees none.
    async fn await_frame(&mut self) -> Result<bool> {
        let Some(frame) = self.frame.take() else { return Ok(false) };
        match self.frames.at_once_until(frame).await.and_then(value_of) {
            Ok(time) => Ok(time.is_number()),
            // A new document has had this scale from its start.
            Err(Fault::Gone) => Ok(false),
            Err(fault) => Err(fault),
        }
    }

    async fn draw(&mut self) -> Result<bool> {
        self.ask_for_frame();
        self.await_frame().await
    }

    async fn draw_at(&mut self, scale: f64) -> Result<()> {
        self.set(scale).await?;
        self.draw().await.map(drop)
    }

    /// Draws at the true scale, as a shot does. Then the page is kept busy, so that the shrinking
    /// and the caller's next call both wait for it, and fall into one frame.
    pub async fn withhold_frame(&mut self) -> Result<()> {
        if self.has_pointer {
            return Ok(());
        }
        self.draw_at(FOR_INPUT).await?;
        let stall = json!({ "expression": format!("{CONTROL}?.stall({STALL_MILLISECONDS})") });
        drop(self.session.call("Runtime.evaluate", stall));
        self.current = SHRUNK;
        let metrics = metrics(&self.profile, self.viewport, SHRUNK);
        let shrinking = self.session.call("Emulation.setDeviceMetricsOverride", metrics);
        let frame = self.next_frame();
        self.frame = Some(Box::pin(async { shrinking.await.and(frame.await) }));
        Ok(())
    }

    async fn drop_layers(&mut self) -> Result<()> {
        if self.has_pointer {
            self.draw_at(FOR_INPUT).await?;
            self.draw_at(SHRUNK).await?;
        } else {
            self.shrink().await?;
            self.await_frame().await?;
        }
        self.set(self.profile.scale).await
    }

    async fn capture(&mut self) -> Result<Vec<u8>> {
        let (is_on_demand, needs_frame) = (self.frames.are_on_demand(), !self.keeps_layers);
        let is_drawn = (needs_frame || is_on_demand) && self.draw().await?;
        // A frame lacks the last part of a pixel, which the other kind of shot has.
        let is_whole =
            self.viewport.iter().all(|length| (f64::from(*length) * self.profile.scale).fract() == 0.0);
        // After a change of scale, a layer's tiles can be late for any frame that was only begun. A redrawn one has them.
        if is_drawn && is_on_demand && is_whole && !needs_frame {
            return self.frames.shoot_next().await;
        }
        if needs_frame && !is_drawn {
            // Where scripts are off, only a shot is sure to draw a frame.
            self.frames.shoot_redrawn().await?;
        }
        self.frames.shoot_redrawn().await
    }

    pub async fn shoot(&mut self) -> Result<Vec<u8>> {
        self.drop_layers().await?;
        let png = self.capture().await?;
        if self.has_pointer {
            self.enlarge().await?
        } else {
            self.shrink().await?
        }
        Ok(png)
    }

    /// For a page whose layers have not changed since the last shot, and so are likely to stay as they are.
    pub async fn shoot_again(&mut self) -> Result<Vec<u8>> {
        // At another pixel ratio, a scroll moves a layer by a part of a pixel.
        if self.has_pointer || self.profile.scale.fract() != 0.0 {
            return self.shoot().await;
        }
        if !self.keeps_layers {
            self.drop_layers().await?;
        }
        let png = self.capture().await?;
        self.keeps_layers = true;
        Ok(png)
    }
}
