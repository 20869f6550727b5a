//! A Chromium browser context: its windows, cookies and shared workers.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Instant,
};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Chromium,
    clipboard::{ClipboardPage, PERMISSIONS},
    connection::Session,
    coverage::Counter,
    frames::Frames,
    targets::{PageHandle, Targets},
    values::value_of,
    window::ChromiumWindow,
};
use crate::{
    browser::{
        Context, Fault, Result, Window,
        clipboard::Clipboard,
        cookies,
        downloads::{self, Downloads},
        lock::lock,
        usage::Coverage,
        witness::Witness,
    },
    model::{job::ORIGIN, profile::Profile},
};

/// The page gets its size from the emulation. All that fits the window is also drawn to a screen that nobody sees.
/// The height leaves room below the whole browser's toolbar, since a page that shows nowhere gets one frame a second.
const WINDOW_SIZE: [u32; 2] = [16, 300];

pub struct ChromiumContext {
    root: Session,
    id: String,
    targets: Arc<Mutex<Targets>>,
    clipboard: ClipboardPage,
    can_draw_on_demand: bool,
    draws_on_demand: AtomicBool,
}

impl ChromiumContext {
    pub(super) async fn open(
        Chromium { root, clipboard, folder, proxy, draws_on_demand, .. }: &Chromium,
        profile: &Profile,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> Result<Self> {
        let network = json!({ "proxyServer": proxy.to_string(), "proxyBypassList": "<-loopback>" });
        let created = root.call("Target.createBrowserContext", network).await?;
        let id = created["browserContextId"].as_str().unwrap_or_default().to_owned();
        let downloads = Downloads::new(folder)?;
        let save = json!({ "behavior": "allowAndName", "downloadPath": downloads.folder(), "eventsEnabled": true,
                           "browserContextId": id });
        let targets = Arc::new(Mutex::new(Targets {
            root: root.clone(),
            context: id.clone(),
            profile: profile.clone(),
            realm_script: realm_script.into(),
            witness,
            pages: Vec::new(),
            workers: Vec::new(),
            rejections: HashMap::new(),
            downloads,
            clipboard: Clipboard::default(),
            counter: Counter::default(),
        }));
        let observer = targets.clone();
        root.listen(move |event| lock(&observer).observe(event));
        root.set_up("Browser.setDownloadBehavior", save);
        root.set_up(
            "Browser.grantPermissions",
            json!({ "permissions": PERMISSIONS, "browserContextId": id }),
        );
        clipboard.clear().await?;
        Ok(Self {
            root: root.clone(),
            id,
            targets,
            clipboard: clipboard.clone(),
            can_draw_on_demand: *draws_on_demand,
            draws_on_demand: false.into(),
        })
    }

    fn take_window(&self) -> Option<ChromiumWindow> {
        let mut targets = lock(&self.targets);
        let profile = targets.profile.clone();
        let page = targets.pages.iter_mut().find(|page| !page.taken)?;
        page.taken = true;
        let handle = PageHandle { session: self.root.attached(&page.session), targets: self.targets.clone() };
        let frames = Frames::new(handle.session.clone(), self.draws_on_demand.load(Relaxed));
        Some(ChromiumWindow::new(handle, page.target.clone(), profile, self.clipboard.clone(), frames))
    }
}

#[async_trait]
impl Context for ChromiumContext {
    async fn window(&self) -> Result<Box<dyn Window>> {
        if let Some(popup) = self.take_window() {
            return Ok(Box::new(popup));
        }
        // The screen's own pointer rests at its origin, where it would hover the page.
        let page = json!({ "url": "about:blank", "browserContextId": self.id, "newWindow": true,
                           "left": 1, "top": 1, "width": WINDOW_SIZE[0], "height": WINDOW_SIZE[1],
                           "enableBeginFrameControl": self.draws_on_demand.load(Relaxed) });
        self.root.call("Target.createTarget", page).await?;
        let window = self.take_window().ok_or_else(|| Fault::Broken("Chromium opened no window".into()))?;
        Ok(Box::new(window))
    }

    async fn set_cookies(&self, cookies: &BTreeMap<String, String>) -> Result<()> {
        let cookie = |(name, value): (&String, _)| json!({ "name": name, "value": value, "url": format!("{ORIGIN}/"), "secure": cookies::must_be_secure(name) });
        let cookies: Vec<_> = cookies.iter().map(cookie).collect();
        self.root
            .call("Storage.setCookies", json!({ "cookies": cookies, "browserContextId": self.id }))
            .await?;
        Ok(())
    }

    async fn cookies(&self, url: &str) -> Result<Vec<(String, String)>> {
        let session = lock(&self.targets).pages.first().map(|page| self.root.attached(&page.session));
        let answer = session.ok_or(Fault::Gone)?.call("Network.getCookies", json!({ "urls": [url] })).await?;
        let pair = |cookie: &Value| Some((cookie["name"].as_str()?.into(), cookie["value"].as_str()?.into()));
        Ok(answer["cookies"].as_array().into_iter().flatten().filter_map(pair).collect())
    }

    async fn evaluate_in_workers(&self, expression: &str) -> Result<Vec<Value>> {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let calls: Vec<_> = (lock(&self.targets).workers.iter())
            .filter(|worker| worker.page.is_none() && worker.started)
            .map(|worker| self.root.attached(&worker.session).call("Runtime.evaluate", params.clone()))
            .collect();
        // A worker that ends has nothing more to say.
        let answers = futures::future::join_all(calls).await.into_iter().flatten();
        self.root.check_open()?;
        answers.map(value_of).collect()
    }

    async fn collect_effects(&self) -> Result<()> {
        let copied = self.clipboard.read().await?;
        downloads::wait(|| {
            self.root.check_open()?;
            let targets = lock(&self.targets);
            let mut popups = targets.pages.iter().filter(|page| !page.taken);
            Ok(targets.downloads.progress(popups.any(|page| page.network.queue.is_navigating(&page.target))))
        })
        .await?;
        let Targets { pages, downloads, clipboard, witness, .. } = &mut *lock(&self.targets);
        pages
            .iter()
            .flat_map(|page| page.network.queue.gaps(Instant::now()))
            .for_each(|gap| witness.gap(gap));
        clipboard.report_change(copied, witness);
        downloads.report(witness)
    }

    fn draw_on_demand(&self) {
        self.draws_on_demand.store(self.can_draw_on_demand, Relaxed);
    }

    fn start_coverage(&self) {
        lock(&self.targets).counter.start();
    }

    async fn coverage(&self) -> Result<Option<Coverage>> {
        let Some(session) = lock(&self.targets).counter.session() else { return Ok(None) };
        let taken = session.call("Profiler.takePreciseCoverage", json!({})).await?;
        Ok(lock(&self.targets).counter.read(&taken))
    }

    async fn close(&self) -> Result<()> {
        self.root.call("Target.disposeBrowserContext", json!({ "browserContextId": self.id })).await?;
        self.root.listen(|_| {});
        Ok(())
    }
}
