//! What the worker needs of an engine: a browser, its contexts, and their windows.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use camino::Utf8PathBuf;
use serde_json::Value;

use super::{fault::Result, input::Input, usage::Coverage, witness::Witness};
use crate::model::{gap::Gap, outcome::BrowserInfo, profile::Profile};

/// A running browser. Dropping it ends its processes.
#[async_trait]
pub trait Browser: Send + Sync {
    fn info(&self) -> BrowserInfo;

    /// Whether it still runs, and can show this profile without a new launch.
    fn suits(&self, profile: &Profile) -> bool;

    /// A context that shares nothing with earlier ones. `realm_script` must run before the page's
    /// own code in every frame and worker, and `scripts::INSPECTOR` in every frame's isolated world.
    async fn open(
        &self,
        profile: &Profile,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> Result<Box<dyn Context>>;
}

/// Windows that share cookies and storage.
#[async_trait]
pub trait Context: Send + Sync {
    /// The oldest window that a page opened and nobody has taken, or else a new, empty one.
    /// The pointer is over nothing.
    async fn window(&self) -> Result<Box<dyn Window>>;

    /// Sets cookies for the app's origin.
    async fn set_cookies(&self, cookies: &BTreeMap<String, String>) -> Result<()>;

    /// The cookies that the browser would send to this URL.
    async fn cookies(&self, url: &str) -> Result<Vec<(String, String)>>;

    /// Evaluates in each shared and service worker. Dedicated ones answer to their parents.
    async fn evaluate_in_workers(&self, expression: &str) -> Result<Vec<Value>>;

    /// Returns once the witness has each download that has begun, what the page has copied, and a
    /// gap for whatever has stalled.
    async fn collect_effects(&self) -> Result<()> {
        Ok(())
    }

    /// Lets the engine draw only while a call waits. It must come before the first window, and no second may follow.
    fn draw_on_demand(&self) {}

    /// Has the engine count which functions run. It must come before the first window.
    fn start_coverage(&self) {}

    /// The functions that have run, unless they weren't counted. It may be asked only once.
    async fn coverage(&self) -> Result<Option<Coverage>> {
        Ok(None)
    }

    async fn close(&self) -> Result<()>;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrameId(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum World {
    Main,
    Isolated,
}

#[derive(Clone, Copy, Debug)]
pub enum Navigation<'a> {
    To(&'a str),
    Reload,
    Back,
    Forward,
}

#[async_trait]
pub trait Window: Send + Sync {
    /// Sets the script that runs after the realm script in each document from now on.
    async fn preload(&self, script: &str) -> Result<()>;

    /// Starts a navigation. When it returns, the new document is there or `loading` names it.
    async fn navigate(&self, navigation: Navigation<'_>) -> Result<()>;

    /// The top frame, then the others in an order that repeats.
    async fn frames(&self) -> Result<Vec<FrameId>>;

    /// The frame inside the element that `owner` gives in the parent's isolated world.
    async fn frame_in(&self, parent: &FrameId, owner: &str) -> Result<Option<FrameId>>;

    /// The expression's value as JSON, awaited if it is a promise. It has to work in a frame whose
    /// own scripts are off, where the page scripts give no promises.
    async fn evaluate(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value>;

    /// The same in the page's own world, for an expression that waits for frames to be drawn.
    async fn evaluate_drawing(&self, frame: &FrameId, expression: &str) -> Result<Value> {
        self.evaluate(frame, World::Main, expression).await
    }

    /// The URLs of the navigations and subresources that are under way and not held back.
    /// The page's `fetch` and `XMLHttpRequest` calls, streams and media don't count.
    fn loading(&self) -> Vec<String>;

    /// Returns when one of those ends, if the engine tells. It only cuts a wait short.
    async fn end_of_a_load(&self) {
        std::future::pending().await
    }

    /// Whether `loading` misses nothing. If it may, the page scripts also ask the document.
    fn knows_all_loading(&self) -> bool {
        false
    }

    /// Whether SVG's own animations can be set to a time. If not, they are posed for each shot.
    fn runs_smil(&self) -> bool {
        true
    }

    /// Whether a video may go on showing an old picture until it next comes into view.
    fn drops_video_frames(&self) -> bool {
        false
    }

    /// Whether it can send touch input. If not, a click on a touch profile uses the mouse, and
    /// `gaps` has to say so where the page could tell.
    fn has_touch(&self) -> bool {
        true
    }

    /// Lets the next subresource go that the engine holds back, and says if there was one. The
    /// worker calls it when all else is at rest, so that the order of arrival repeats.
    async fn release_next(&self) -> Result<bool>;

    /// Hands the closed shadow roots that the parser attached to `adoptRoot` in both worlds.
    async fn reveal_closed_roots(&self) -> Result<()>;

    /// What this engine's shots leave out of the frame as it stands.
    async fn gaps(&self, _frame: &FrameId) -> Result<Vec<Gap>> {
        Ok(Vec::new())
    }

    /// The viewport as a PNG, in device pixels.
    async fn screenshot(&self) -> Result<Vec<u8>>;

    /// The same, for a page whose layers have kept their scales and offsets since the last shot.
    async fn screenshot_again(&self) -> Result<Vec<u8>> {
        self.screenshot().await
    }

    /// Says that a view will not be shot, so that the frames on the way to the next can be drawn cheaply.
    async fn skip_screenshot(&self) -> Result<()> {
        Ok(())
    }

    /// Has the next call reach the page as if it came straight after a shot, with no frame between.
    async fn withhold_frame(&self) -> Result<()> {
        Ok(())
    }

    /// Gives this window the focus.
    async fn activate(&self) -> Result<()>;

    async fn resize(&self, viewport: [u32; 2]) -> Result<()>;

    /// Sends trusted input, and returns once the page has had it.
    async fn input(&self, input: Input) -> Result<()>;

    /// Picks among the options that can be picked in a select's open list. It gives `false` if the
    /// list takes keys, which the worker then sends.
    async fn pick_from_list(&self, _index: usize) -> Result<bool> {
        Ok(false)
    }

    /// Pastes text where the focus is, through the clipboard.
    async fn paste(&self, text: &str) -> Result<()>;

    /// Gives files to the input that `element` gives in the frame's isolated world.
    async fn set_files(&self, frame: &FrameId, element: &str, files: &[Utf8PathBuf]) -> Result<()>;
}
