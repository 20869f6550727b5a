//! A Chromium page.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Instant,
};

use async_trait::async_trait;
use camino::Utf8PathBuf;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{
    clipboard::ClipboardPage, connection::Session, frames::Frames, input::InputState, scale::Scale,
    targets::PageHandle, values::value_of,
};
use crate::{
    browser::{
        Fault, FrameId, Navigation, Result, Window, World,
        input::Input,
        lock::lock,
        queue::A_NAVIGATION,
        scripts::{CONTROL, INSPECT},
    },
    model::profile::Profile,
};

pub struct ChromiumWindow {
    page: PageHandle,
    session: Session,
    top: FrameId,
    clipboard: ClipboardPage,
    preload: Mutex<Value>,
    input: Mutex<InputState>,
    scale: Mutex<Scale>,
    frames: Arc<Frames>,
    /// The browser turns touch and wheel input into a tap or a scroll by itself, and nothing tells when
    /// that has reached the page. So the next frames come no sooner than on a screen.
    follows_gesture: AtomicBool,
}

impl ChromiumWindow {
    pub fn new(
        page: PageHandle,
        target: String,
        profile: Profile,
        clipboard: ClipboardPage,
        frames: Frames,
    ) -> Self {
        let (session, frames) = (page.session.clone(), Arc::new(frames));
        let scale = Mutex::new(Scale::new(session.clone(), profile, frames.clone()));
        Self {
            page,
            session,
            top: FrameId(target),
            clipboard,
            preload: Mutex::default(),
            input: Mutex::default(),
            scale,
            frames,
            follows_gesture: false.into(),
        }
    }

    async fn run(&self, frame: &FrameId, world: World, mut params: Value) -> Result<Value> {
        let realm = self.page.with(|page| page.realms.get(&(frame.0.clone(), world)).cloned())?;
        params["uniqueContextId"] = realm.ok_or(Fault::Gone)?.unique;
        self.session.call("Runtime.evaluate", params).await
    }

    async fn value(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value> {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        value_of(self.run(frame, world, params).await?)
    }

    async fn object(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value> {
        let mut answer = self.run(frame, world, json!({ "expression": expression })).await?;
        let id = answer["result"]["objectId"].take();
        if id.is_null() { Err(Fault::Gone) } else { Ok(id) }
    }

    /// The document that a new window starts with has no page scripts, and a download leaves it in place.
    async fn start_scripts(&self) -> Result<()> {
        if self.page.with(|page| page.realms.contains_key(&(page.target.clone(), World::Isolated)))? {
            return Ok(());
        }
        self.session.call("Page.navigate", json!({ "url": "about:blank" })).await.map(drop)
    }

    async fn hand_over(&self, frame: &FrameId, root: &Value) -> Result<()> {
        for (world, receiver) in [(World::Main, CONTROL), (World::Isolated, INSPECT)] {
            let realm = self.page.with(|page| page.realms.get(&(frame.0.clone(), world)).cloned())?;
            let node =
                json!({ "backendNodeId": root, "executionContextId": realm.ok_or(Fault::Gone)?.number });
            let resolved = self.session.call("DOM.resolveNode", node).await?;
            let call = json!({ "objectId": resolved["object"]["objectId"],
                               "functionDeclaration": format!("function () {{ {receiver}.adoptRoot(this) }}") });
            value_of(self.session.call("Runtime.callFunctionOn", call).await?)?;
        }
        Ok(())
    }
}

/// Adds each closed root below a node, with its frame.
fn find_closed_roots(node: &Value, frame: &str, found: &mut Vec<(FrameId, Value)>) {
    if node["shadowRootType"] == "closed" {
        found.push((FrameId(frame.into()), node["backendNodeId"].clone()));
    }
    for child in ["shadowRoots", "children"].iter().filter_map(|key| node[key].as_array()).flatten() {
        find_closed_roots(child, frame, found);
    }
    if let (Some(document), Some(inner)) = (node.get("contentDocument"), node["frameId"].as_str()) {
        find_closed_roots(document, inner, found);
    }
}

#[async_trait]
impl Window for ChromiumWindow {
    async fn preload(&self, script: &str) -> Result<()> {
        let mut current = self.preload.lock().await;
        if !current.is_null() {
            self.session.set_up("Page.removeScriptToEvaluateOnNewDocument", current.take());
        }
        *current =
            self.session.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script })).await?;
        Ok(())
    }

    async fn navigate(&self, navigation: Navigation<'_>) -> Result<()> {
        let (method, params) = match navigation {
            Navigation::To(url) => ("Page.navigate", json!({ "url": url })),
            Navigation::Reload => ("Page.reload", json!({})),
            Navigation::Back | Navigation::Forward => {
                let (step, way) =
                    if matches!(navigation, Navigation::Back) { (-1, "back") } else { (1, "forward") };
                let history = self.session.call("Page.getNavigationHistory", json!({})).await?;
                let index = history["currentIndex"].as_u64().and_then(|index| index.checked_add_signed(step));
                let entry = index.and_then(|index| history["entries"].get(index as usize));
                let entry = entry.filter(|entry| entry["url"] != "about:blank");
                let entry = entry.ok_or_else(|| Fault::Threw(format!("there is no page to go {way} to")))?;
                ("Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] }))
            }
        };
        self.scale.lock().await.shrink().await?;
        self.page
            .with(|page| page.network.queue.expect_navigation(&page.target, A_NAVIGATION, Instant::now()))?;
        let answer = self.session.call(method, params).await?;
        match answer["errorText"].as_str() {
            // An error status with no body: the gateway has noted it.
            None | Some("net::ERR_HTTP_RESPONSE_CODE_FAILURE") => Ok(()),
            Some(_) if answer["isDownload"] == true => self.start_scripts().await,
            Some(error) => Err(Fault::Threw(format!("the address shows no page ({error})"))),
        }
    }

    async fn frames(&self) -> Result<Vec<FrameId>> {
        self.page.with(|page| {
            // A lazy frame has no realm until it loads.
            let started = |frame: &&String| {
                **frame == page.target || page.realms.contains_key(&((*frame).clone(), World::Main))
            };
            page.frames.iter().filter(started).cloned().map(FrameId).collect()
        })
    }

    async fn frame_in(&self, parent: &FrameId, owner: &str) -> Result<Option<FrameId>> {
        let element = self.object(parent, World::Isolated, owner).await?;
        let described = self.session.call("DOM.describeNode", json!({ "objectId": element })).await?;
        let frame = described["node"]["frameId"].as_str().map(|frame| FrameId(frame.into()));
        let frames = self.frames().await?;
        Ok(frame.filter(|frame| frames.contains(frame)))
    }

    async fn evaluate(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value> {
        let answer = self.value(frame, world, expression);
        match world {
            World::Main => self.frames.on_ticks_until(answer).await,
            World::Isolated => self.frames.seldom_until(answer).await,
        }
    }

    async fn evaluate_drawing(&self, frame: &FrameId, expression: &str) -> Result<Value> {
        if self.follows_gesture.swap(false, Relaxed) {
            return self.evaluate(frame, World::Main, expression).await;
        }
        self.frames.at_once_until(self.value(frame, World::Main, expression)).await
    }

    fn loading(&self) -> Vec<String> {
        let mut loading =
            self.page.with(|page| page.network.queue.loading(Instant::now())).unwrap_or_default();
        loading.extend(lock(&self.page.targets).downloads.loading());
        loading
    }

    async fn end_of_a_load(&self) {
        let Ok(ended) = self.page.with(|page| page.network.load_ended.clone()) else {
            return std::future::pending().await;
        };
        ended.notified().await;
    }

    fn knows_all_loading(&self) -> bool {
        true
    }

    /// The setting that holds animated images still also stops SMIL.
    fn runs_smil(&self) -> bool {
        false
    }

    fn drops_video_frames(&self) -> bool {
        true
    }

    async fn release_next(&self) -> Result<bool> {
        let released = self.page.with(|page| page.network.queue.release_next(Instant::now()))?;
        for id in released.iter().flatten() {
            self.session.tell("Fetch.continueRequest", json!({ "requestId": id }));
        }
        Ok(released.is_some())
    }

    async fn reveal_closed_roots(&self) -> Result<()> {
        let document = self.object(&self.top, World::Isolated, "document").await?;
        let whole = json!({ "objectId": document, "depth": -1, "pierce": true });
        let tree = self.session.call("DOM.describeNode", whole).await?;
        let mut roots = Vec::new();
        find_closed_roots(&tree["node"], &self.top.0, &mut roots);
        for (frame, root) in roots {
            self.hand_over(&frame, &root).await?;
        }
        Ok(())
    }

    async fn screenshot(&self) -> Result<Vec<u8>> {
        self.scale.lock().await.shoot().await
    }

    async fn screenshot_again(&self) -> Result<Vec<u8>> {
        self.scale.lock().await.shoot_again().await
    }

    async fn skip_screenshot(&self) -> Result<()> {
        self.scale.lock().await.shrink().await
    }

    async fn withhold_frame(&self) -> Result<()> {
        self.scale.lock().await.withhold_frame().await
    }

    async fn activate(&self) -> Result<()> {
        self.session.call("Page.bringToFront", json!({})).await.map(drop)
    }

    async fn resize(&self, viewport: [u32; 2]) -> Result<()> {
        self.scale.lock().await.resize(viewport).await
    }

    async fn input(&self, input: Input) -> Result<()> {
        let (mut scale, mut state) = (self.scale.lock().await, self.input.lock().await);
        scale.enlarge().await?;
        self.follows_gesture
            .fetch_or(matches!(input, Input::Tap(_) | Input::Swipe(_) | Input::Wheel(_)), Relaxed);
        let sent = self.frames.at_once_until(state.send(&self.page, input)).await;
        scale.note_pointer(state.is_on_page());
        sent
    }

    async fn paste(&self, text: &str) -> Result<()> {
        let items = self.clipboard.write(text).await?;
        lock(&self.page.targets).clipboard.note_own(items);
        let key = |name: &str| name.to_owned();
        for input in [
            Input::KeyDown(key("Control")),
            Input::KeyDown(key("v")),
            Input::KeyUp(key("v")),
            Input::KeyUp(key("Control")),
        ] {
            self.input(input).await?;
        }
        Ok(())
    }

    async fn set_files(&self, frame: &FrameId, element: &str, files: &[Utf8PathBuf]) -> Result<()> {
        let input = self.object(frame, World::Isolated, element).await?;
        let given = self.session.call("DOM.setFileInputFiles", json!({ "objectId": input, "files": files }));
        given.await.map(drop).map_err(|fault| Fault::Threw(fault.to_string()))
    }
}
