//! When a window is drawn. The headless shell can draw on demand, in a few milliseconds. Otherwise each frame
//! waits for a tick of a 60 Hz screen, which is half the time of a page that follows the scroll.
//!
//! Only one window of a browser may be drawn on demand, since Chromium takes one's frames for another's and hangs.

use std::{convert::Infallible, time::Duration};

use base64::prelude::*;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::connection::Session;
use crate::browser::{Fault, Result};

const BEGIN_FRAME: &str = "HeadlessExperimental.beginFrame";
/// Chromium idles for this long in some frames of a shot. No page sees it, since a page's frames follow its own clock.
const INTERVAL_MILLISECONDS: u32 = 1;
const TICK: Duration = Duration::from_millis(16);
const LONG_TICK: Duration = Duration::from_millis(250);
/// A wait for frames takes no more than these, unless the page is busy. Then they come ever more slowly.
const FRAMES_AT_ONCE: u32 = 4;
const SLOWING: Duration = Duration::from_millis(1);

/// Whether the browser draws this page on demand, as was asked when it was opened.
pub async fn come_on_demand(page: &Session) -> bool {
    page.call(BEGIN_FRAME, json!({ "noDisplayUpdates": true })).await.is_ok()
}

pub struct Frames {
    page: Session,
    are_on_demand: bool,
    /// The frame that was begun last, until it has ended. No other may begin before that.
    under_way: Mutex<Option<BoxFuture<'static, Result<Value>>>>,
}

impl Frames {
    pub fn new(page: Session, are_on_demand: bool) -> Self {
        Self { page, are_on_demand, under_way: Mutex::default() }
    }

    /// Awaits a call that needs frames.
    pub async fn at_once_until<T>(&self, answer: impl Future<Output = T>) -> T {
        self.draw_until(answer, |count| TICK.min(SLOWING * (count + 1).saturating_sub(FRAMES_AT_ONCE))).await
    }

    /// Awaits a call that runs the page's code. A long one may be waiting for frames, and gets them at a screen's pace.
    pub async fn on_ticks_until<T>(&self, answer: impl Future<Output = T>) -> T {
        self.draw_until(answer, |_| TICK).await
    }

    /// Awaits a call that asks for no frames. It gets a few all the same, in case the page is held up by one.
    pub async fn seldom_until<T>(&self, answer: impl Future<Output = T>) -> T {
        self.draw_until(answer, |_| LONG_TICK).await
    }

    async fn draw_until<T>(&self, answer: impl Future<Output = T>, pause_after: fn(u32) -> Duration) -> T {
        if !self.are_on_demand {
            return answer.await;
        }
        tokio::pin!(answer);
        tokio::select! {
            biased;
            answer = &mut answer => answer,
            // What ended the page ends the call too, which knows better what to make of it.
            Err(_) = self.draw_for_ever(pause_after) => answer.await,
        }
    }

    async fn draw_for_ever(&self, pause_after: fn(u32) -> Duration) -> Result<Infallible> {
        let mut count = 0;
        loop {
            // Even a timer of no length takes a millisecond.
            if !pause_after(count).is_zero() {
                tokio::time::sleep(pause_after(count)).await;
            }
            self.draw(json!({})).await?;
            count += 1;
        }
    }

    async fn draw(&self, mut params: Value) -> Result<Value> {
        params["interval"] = INTERVAL_MILLISECONDS.into();
        let mut under_way = self.under_way.lock().await;
        if let Some(last) = under_way.as_mut() {
            _ = last.await;
        }
        let drawn = under_way.insert(Box::pin(self.page.call(BEGIN_FRAME, params))).await;
        *under_way = None;
        drawn
    }

    /// A PNG of the next frame. It may lack what the page has changed since the frame before began.
    pub async fn shoot_next(&self) -> Result<Vec<u8>> {
        loop {
            let frame = self.draw(json!({ "screenshot": png_settings() })).await?;
            // A frame gives none while a part of it, such as a video, has yet to arrive.
            if let Some(png) = frame["screenshotData"].as_str() {
                return decode(png);
            }
        }
    }

    /// A PNG of a frame that Chromium has the page draw for it.
    pub async fn shoot_redrawn(&self) -> Result<Vec<u8>> {
        let shot = self.at_once_until(self.page.call("Page.captureScreenshot", png_settings())).await?;
        decode(shot["data"].as_str().unwrap_or_default())
    }

    pub fn are_on_demand(&self) -> bool {
        self.are_on_demand
    }
}

fn png_settings() -> Value {
    json!({ "format": "png", "optimizeForSpeed": true })
}

fn decode(png: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(png).map_err(|error| Fault::Broken(format!("the screenshot is damaged: {error}")))
}
