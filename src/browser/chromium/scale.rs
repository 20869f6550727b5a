//! Draws a window at a tiny scale, except in its shots and while it takes input. The page can't tell.
//!
//! The compositor keeps each layer's scale, offset and tiles from frames that were drawn at real
//! times, and they show in a shot. A shot sets the true scale by itself, so after a frame at another
//! scale it draws every layer anew. The frames between shots then also cost next to nothing.

use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::{connection::Session, window::value_of};
use crate::{
    browser::{Fault, Result, scripts::CONTROL},
    model::profile::Profile,
};

/// Far enough from 1 that even a layer with `will-change` gives up its scale.
const SHRUNK: f64 = 1.0 / 1024.0;

fn metrics(profile: &Profile, [width, height]: [u32; 2], scale: f64) -> Value {
    json!({ "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": profile.scale, "mobile": profile.mobile, "scale": scale })
}

pub fn first_metrics(profile: &Profile) -> Value {
    metrics(profile, profile.viewport, SHRUNK)
}

pub struct Scale {
    session: Session,
    profile: Profile,
    viewport: [u32; 2],
    is_shrunk: bool,
    /// Ends once a frame has been drawn shrunk. It is asked for early, so that shots seldom wait.
    frame: Option<BoxFuture<'static, Result<Value>>>,
}

impl Scale {
    pub fn new(session: Session, profile: Profile) -> Self {
        Self { session, viewport: profile.viewport, profile, is_shrunk: true, frame: None }
    }

    async fn apply(&mut self) -> Result<()> {
        let metrics = metrics(&self.profile, self.viewport, if self.is_shrunk { SHRUNK } else { 1.0 });
        self.session.call("Emulation.setDeviceMetricsOverride", metrics).await.map(drop)
    }

    async fn set(&mut self, is_shrunk: bool) -> Result<()> {
        if std::mem::replace(&mut self.is_shrunk, is_shrunk) != is_shrunk {
            self.apply().await
        } else {
            Ok(())
        }
    }

    pub async fn resize(&mut self, viewport: [u32; 2]) -> Result<()> {
        self.viewport = viewport;
        self.apply().await
    }

    /// The browser measures a drag or a swipe as it is drawn.
    pub async fn enlarge(&mut self) -> Result<()> {
        self.set(false).await
    }

    pub async fn shrink(&mut self) -> Result<()> {
        if !self.is_shrunk {
            self.set(true).await?;
            self.ask_for_frame();
        }
        Ok(())
    }

    fn ask_for_frame(&mut self) {
        let params = json!({ "expression": format!("{CONTROL}?.drawnFrame()"), "awaitPromise": true });
        self.frame = Some(Box::pin(self.session.call("Runtime.evaluate", params)));
    }

    /// The answer to `Page.captureScreenshot`.
    pub async fn shoot(&mut self) -> Result<Value> {
        self.shrink().await?;
        if let Some(frame) = self.frame.take() {
            match frame.await.and_then(value_of) {
                // A new document has been shrunk from its start.
                Ok(_) | Err(Fault::Gone) => {}
                Err(fault) => return Err(fault),
            }
        }
        let params = json!({ "format": "png", "optimizeForSpeed": true });
        let shot = self.session.call("Page.captureScreenshot", params).await?;
        self.ask_for_frame();
        Ok(shot)
    }
}
