//! A WebKit view.

use std::time::Instant;

use async_trait::async_trait;
use base64::prelude::*;
use camino::Utf8PathBuf;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{embedder::messages::Order, input::InputState, nodes, values::result_of, view::View};
use crate::{
    browser::{
        Fault, FrameId, Navigation, Result, Window, World, actions,
        clipboard::Items,
        input::Input,
        json::text,
        limits::{self, LIMITS},
        scripts::CONTROL,
        start::POLL,
    },
    model::{gap::Gap, profile::Profile},
};

pub struct WebkitWindow {
    view: View,
    profile: Profile,
    input: Mutex<InputState>,
}

impl WebkitWindow {
    pub fn new(view: View, profile: Profile) -> Self {
        Self { view, profile, input: Mutex::default() }
    }

    /// The X server tells the page of a new size or focus in its own time.
    async fn wait_until(&self, condition: &str) -> Result<()> {
        while self.view.call(None, "Runtime.evaluate", json!({ "expression": condition })).await?["result"]["value"]
            != true
        {
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }
}

#[async_trait]
impl Window for WebkitWindow {
    async fn preload(&self, script: &str) -> Result<()> {
        let source = self.view.page(|_, channels| format!("{}{script}", channels.realm_script))?;
        self.view.call(None, "Page.setBootstrapScript", json!({ "source": source })).await.map(drop)
    }

    async fn navigate(&self, navigation: Navigation<'_>) -> Result<()> {
        self.view
            .order(match navigation {
                Navigation::To(url) => Order::Load(url.into()),
                Navigation::Reload => Order::Reload,
                Navigation::Back => Order::Back,
                Navigation::Forward => Order::Forward,
            })
            .await?;
        // Its answer follows the inspector's events about the new document.
        self.wait_until("true").await
    }

    async fn frames(&self) -> Result<Vec<FrameId>> {
        nodes::frames(&self.view).await
    }

    async fn frame_in(&self, parent: &FrameId, owner: &str) -> Result<Option<FrameId>> {
        nodes::frame_of_element(&self.view, parent, owner).await
    }

    async fn evaluate(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value> {
        let mut result = self.view.remote(frame, world, expression).await?;
        if let Some(object) = result.get("objectId").cloned() {
            let params = json!({ "objectId": object, "functionDeclaration": "function () { return this }",
                                 "awaitPromise": true, "returnByValue": true });
            result = result_of(self.view.call(Some(frame), "Runtime.callFunctionOn", params).await?)?;
        }
        Ok(result["value"].take())
    }

    fn loading(&self) -> Vec<String> {
        let mut loading = self.view.page(|page, _| page.queue.loading(Instant::now())).unwrap_or_default();
        loading.extend(self.view.connection.lock().loading());
        loading
    }

    async fn release_next(&self) -> Result<bool> {
        self.view.page(|page, channels| page.release_next(channels))
    }

    async fn reveal_closed_roots(&self) -> Result<()> {
        nodes::adopt_closed_roots(&self.view).await
    }

    async fn gaps(&self, frame: &FrameId) -> Result<Vec<Gap>> {
        let mut kinds = vec!["private-files", "shared-worker", "service-worker"];
        kinds.extend(self.profile.touch.then_some("touch"));
        kinds.extend(self.profile.forced_colors.then_some("forced-colors"));
        limits::gaps(self, frame, &self.profile, &kinds).await
    }

    fn knows_all_loading(&self) -> bool {
        true
    }

    fn has_touch(&self) -> bool {
        false
    }

    async fn screenshot(&self) -> Result<Vec<u8>> {
        let frames = self.frames().await?;
        for frame in &frames {
            self.evaluate(frame, World::Isolated, &format!("{LIMITS}.repaint()")).await?;
        }
        // The driver may otherwise take a frame that was already on its way.
        self.evaluate(&frames[0], World::Main, &format!("{CONTROL}?.drawnFrame()")).await?;
        let png = BASE64_STANDARD.decode(text(&self.view.driver().await?.get("/screenshot").await?));
        png.map_err(|error| Fault::Broken(format!("the screenshot is damaged: {error}")))
    }

    async fn activate(&self) -> Result<()> {
        self.view.order(Order::Focus).await?;
        self.wait_until("document.hasFocus()").await
    }

    async fn resize(&self, viewport @ [width, height]: [u32; 2]) -> Result<()> {
        self.view.order(Order::Resize(viewport)).await?;
        self.wait_until(&format!("innerWidth === {width} && innerHeight === {height}")).await
    }

    async fn input(&self, input: Input) -> Result<()> {
        self.input.lock().await.send(self, &self.view, &self.profile, input).await
    }

    async fn paste(&self, text: &str) -> Result<()> {
        let copied =
            self.view.page(|page, channels| channels.order(&page.id, Order::Copy(text.into())))?.await?;
        self.view.connection.lock().clipboard.note_own(Items::parse(copied)?);
        self.view.perform(actions::paste()?).await
    }

    async fn set_files(&self, frame: &FrameId, element: &str, files: &[Utf8PathBuf]) -> Result<()> {
        if self.frames().await?.first() != Some(frame) {
            return Err(Fault::Unsupported(
                "in WebKit, files can't be given to an input inside a frame".into(),
            ));
        }
        // WebDriver's scripts run in the page's world, to which an event carries the element.
        let driver = self.view.driver().await?;
        let script = |source: &str| json!({ "script": source, "args": [] });
        let receive = "addEventListener('parity-input', (event) => window[Symbol.for('parity.input')] = event.composedPath()[0], { once: true, capture: true })";
        driver.post("/execute/sync", script(receive)).await?;
        self.view
            .remote(
                frame,
                World::Isolated,
                &format!("{element}.dispatchEvent(new Event('parity-input', {{ composed: true }}))"),
            )
            .await?;
        let input = driver.post("/execute/sync", script("return window[Symbol.for('parity.input')]")).await?;
        let id = input.as_object().and_then(|input| input.values().next()).map_or("", text);
        let paths: Vec<_> = files.iter().map(|file| file.as_str()).collect();
        let given = driver.post(&format!("/element/{id}/value"), json!({ "text": paths.join("\n") })).await;
        given.map(drop).map_err(|fault| Fault::Threw(fault.to_string()))
    }
}
