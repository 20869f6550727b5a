//! A WebKit view.

use std::sync::Arc;

use async_trait::async_trait;
use base64::prelude::*;
use camino::Utf8PathBuf;
use serde_json::{Value, json};
use tokio::sync::{Mutex, MutexGuard};

use super::{
    driver::Driver,
    embedder::messages::Order,
    input::Hands,
    page::{Page, describe},
    session::{Lines, Session},
};
use crate::{
    browser::{
        Fault, FrameId, Navigation, Result, Window, World, actions,
        calls::text,
        input::Input,
        limits::{self, LIMITS},
        start::POLL,
    },
    model::{gap::Gap, profile::Profile},
};

pub struct WebkitWindow {
    pub session: Session,
    /// The inspector's name for it.
    pub number: u64,
    /// WebDriver's name for it.
    pub handle: String,
    pub driver: Arc<Mutex<Driver>>,
    pub profile: Profile,
    pub hands: Mutex<Hands>,
}

fn thrown_or_result(mut answer: Value) -> Result<Value> {
    if answer["wasThrown"] == true {
        Err(Fault::Threw(describe(&answer["result"])))
    } else {
        Ok(answer["result"].take())
    }
}

impl WebkitWindow {
    pub(super) fn page<T>(&self, act: impl FnOnce(&mut Page, &mut Lines) -> T) -> Result<T> {
        let state = &mut *self.session.lock();
        state.check_alive()?;
        let page = state.pages.iter_mut().find(|page| page.number == self.number).ok_or(Fault::Closed)?;
        Ok(act(page, &mut state.lines))
    }

    pub(super) async fn call(&self, frame: Option<&FrameId>, method: &str, params: Value) -> Result<Value> {
        self.page(|page, lines| lines.call(page, frame.map(|frame| &*frame.0), method, params))?.await
    }

    /// The expression's value as the inspector describes it.
    pub(super) async fn remote(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value> {
        let realm =
            self.page(|page, _| page.realms.get(&(frame.0.clone(), world)).copied())?.ok_or(Fault::Gone)?;
        let params = json!({ "expression": expression, "contextId": realm });
        thrown_or_result(self.call(Some(frame), "Runtime.evaluate", params).await?)
    }

    pub(super) async fn order(&self, order: Order) -> Result<()> {
        self.page(|page, lines| lines.order(page, order))?.await.map(drop)
    }

    async fn driver(&self) -> Result<MutexGuard<'_, Driver>> {
        let mut driver = self.driver.lock().await;
        driver.switch_to(&self.handle).await?;
        Ok(driver)
    }

    pub(super) async fn perform(&self, actions: Value) -> Result<()> {
        self.driver().await?.post("/actions", json!({ "actions": actions })).await.map(drop)
    }

    /// The X server tells the page of a new size or focus in its own time.
    async fn wait_until(&self, condition: &str) -> Result<()> {
        while self.call(None, "Runtime.evaluate", json!({ "expression": condition })).await?["result"]["value"]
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
        let source = self.page(|_, lines| format!("{}{script}", lines.realm_script))?;
        self.call(None, "Page.setBootstrapScript", json!({ "source": source })).await.map(drop)
    }

    async fn navigate(&self, navigation: Navigation<'_>) -> Result<()> {
        self.order(match navigation {
            Navigation::To(url) => Order::Load(url.into()),
            Navigation::Reload => Order::Reload,
            Navigation::Back => Order::Back,
        })
        .await?;
        // Its answer follows the inspector's events about the new document.
        self.wait_until("true").await
    }

    async fn frames(&self) -> Result<Vec<FrameId>> {
        match self.enter_silent_frames().await {
            Ok(()) | Err(Fault::Gone) => {}
            Err(fault) => return Err(fault),
        }
        self.page(|page, _| {
            let started = |frame: &&String| page.realms.contains_key(&((*frame).clone(), World::Main));
            page.frames.iter().filter(started).cloned().map(FrameId).collect()
        })
    }

    async fn frame_in(&self, parent: &FrameId, owner: &str) -> Result<Option<FrameId>> {
        self.frame_of_element(parent, owner).await
    }

    async fn evaluate(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value> {
        let mut result = self.remote(frame, world, expression).await?;
        if let Some(object) = result.get("objectId").cloned() {
            let params = json!({ "objectId": object, "functionDeclaration": "function () { return this }",
                                 "awaitPromise": true, "returnByValue": true });
            result = thrown_or_result(self.call(Some(frame), "Runtime.callFunctionOn", params).await?)?;
        }
        Ok(result["value"].take())
    }

    fn loading(&self) -> Vec<String> {
        let mut loading = self.page(|page, _| page.queue.loading()).unwrap_or_default();
        loading.extend(self.session.lock().is_leaving().then(|| "a navigation".into()));
        loading
    }

    async fn release_next(&self) -> Result<bool> {
        self.page(|page, lines| {
            page.queue.release_next().map(|request| page.let_go(lines, &request)).is_some()
        })
    }

    async fn reveal_closed_roots(&self) -> Result<()> {
        self.adopt_closed_roots().await
    }

    async fn gaps(&self, frame: &FrameId) -> Result<Vec<Gap>> {
        let mut kinds = vec!["private-files", "shared-worker", "service-worker"];
        kinds.extend(self.profile.touch.then_some("touch"));
        limits::gaps(self, frame, &self.profile, &kinds).await
    }

    fn knows_all_loading(&self) -> bool {
        true
    }

    fn has_touch(&self) -> bool {
        false
    }

    async fn screenshot(&self) -> Result<Vec<u8>> {
        for frame in self.frames().await? {
            self.evaluate(&frame, World::Isolated, &format!("{LIMITS}.repaint()")).await?;
        }
        let png = BASE64_STANDARD.decode(text(&self.driver().await?.get("/screenshot").await?));
        png.map_err(|error| Fault::Broken(format!("the screenshot is damaged: {error}")))
    }

    async fn activate(&self) -> Result<()> {
        self.order(Order::Focus).await?;
        self.wait_until("document.hasFocus()").await
    }

    async fn resize(&self, viewport @ [width, height]: [u32; 2]) -> Result<()> {
        self.order(Order::Resize(viewport)).await?;
        self.wait_until(&format!("innerWidth === {width} && innerHeight === {height}")).await
    }

    async fn input(&self, input: Input) -> Result<()> {
        self.hands.lock().await.send(self, input).await
    }

    async fn paste(&self, text: &str) -> Result<()> {
        self.order(Order::Copy(text.into())).await?;
        self.perform(actions::paste()?).await
    }

    async fn set_files(&self, frame: &FrameId, element: &str, files: &[Utf8PathBuf]) -> Result<()> {
        if self.frames().await?.first() != Some(frame) {
            return Err(Fault::Unsupported(
                "in WebKit, files can't be given to an input inside a frame".into(),
            ));
        }
        // WebDriver's scripts run in the page's world, to which an event carries the element.
        let driver = self.driver().await?;
        let script = |source: &str| json!({ "script": source, "args": [] });
        let receive = "addEventListener('parity-input', (event) => window[Symbol.for('parity.input')] = event.composedPath()[0], { once: true, capture: true })";
        driver.post("/execute/sync", script(receive)).await?;
        self.remote(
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
