//! A Firefox user context: its windows, cookies and shared workers.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Instant,
};

use async_trait::async_trait;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    pages::{ISOLATED_WORLD, Page, Pages},
    remote::Remote,
    window::FirefoxWindow,
};
use crate::{
    browser::{
        Context, Fault, Result, Window,
        clipboard::Clipboard,
        cookies,
        downloads::{self, Downloads, UNNAMED},
        json::text,
        limits,
        lock::lock,
        scripts,
        witness::Witness,
    },
    model::{
        outcome::Problem,
        profile::{Profile, is_portrait},
    },
};

pub struct FirefoxContext {
    remote: Remote,
    id: String,
    profile: Profile,
    pages: Arc<Mutex<Pages>>,
}

/// What `privileged/worker.js` says for one worker.
#[derive(Deserialize)]
struct WorkerAnswer {
    #[serde(default)]
    value: Value,
    #[serde(default)]
    problems: Vec<Problem>,
    /// What the realm script threw.
    failure: Option<String>,
}

/// What `privileged/parent.js` says for one download.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Download {
    name: String,
    /// It is of a `blob:` or `data:` address.
    is_local: bool,
    file: Option<Utf8PathBuf>,
}

impl Download {
    /// Firefox draws eight characters for a local download that no link has named.
    fn steady_name(&self, downloads: &Downloads) -> String {
        let stem = self.name.split('.').next().unwrap_or_default();
        let is_random = self.is_local && stem.len() == 8 && !downloads.was_named(stem);
        if is_random { self.name.replacen(stem, UNNAMED, 1) } else { self.name.clone() }
    }
}

impl FirefoxContext {
    pub async fn open(
        remote: Remote,
        folder: &Utf8Path,
        profile: &Profile,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> Result<Self> {
        let bidi = &remote.bidi;
        let id = text(&bidi.call("browser.createUserContext", json!({})).await?["userContext"]).to_owned();
        let downloads = Downloads::new(folder)?;
        let save = json!({ "type": "allowed", "destinationFolder": downloads.folder() });
        let pages = Arc::new(Mutex::new(Pages {
            bidi: bidi.clone(),
            user_context: id.clone(),
            witness,
            open: Vec::new(),
            opening: false,
            has_shared_workers: false,
            downloads,
            clipboard: Clipboard::default(),
        }));
        let observer = pages.clone();
        bidi.listen(move |method, params| lock(&observer).observe(method, params));

        let isolated = [&scripts::INSPECTOR, limits::SCRIPT, downloads::LINK_WATCHER].concat();
        let isolated = format!("(tell) => {{ {isolated} watchLinks(tell) }}");
        let channel = json!({ "type": "channel", "value": { "channel": "links" } });
        let size = json!({ "width": profile.viewport[0], "height": profile.viewport[1] });
        let orientation = json!({
            "natural": if profile.mobile { "portrait" } else { "landscape" },
            "type": if is_portrait(profile.viewport) { "portrait-primary" } else { "landscape-primary" },
        });
        let commands = [
            (
                "script.addPreloadScript",
                json!({ "functionDeclaration": format!("() => {{ {realm_script}{} }}", limits::WATCHER) }),
            ),
            (
                "script.addPreloadScript",
                json!({ "functionDeclaration": isolated, "sandbox": ISOLATED_WORLD, "arguments": [channel] }),
            ),
            ("browsingContext.setViewport", json!({ "viewport": size })),
            ("emulation.setScreenSettingsOverride", json!({ "screenArea": size })),
            ("emulation.setScreenOrientationOverride", json!({ "screenOrientation": orientation })),
            ("emulation.setLocaleOverride", json!({ "locale": profile.locale })),
            ("browser.setDownloadBehavior", json!({ "downloadBehavior": save })),
        ];
        for (method, mut params) in commands {
            params["userContexts"] = json!([id]);
            bidi.call(method, params).await?;
        }
        remote
            .privileged(&format!("parity.beginContext({}, {})", json!(realm_script), json!(profile)))
            .await?;
        Ok(Self { remote, id, profile: profile.clone(), pages })
    }

    fn take_window(&self) -> Option<FirefoxWindow> {
        let mut pages = lock(&self.pages);
        let page = pages.open.iter_mut().find(|page| !page.taken)?;
        page.taken = true;
        Some(FirefoxWindow::new(
            self.remote.clone(),
            &page.frames[0],
            self.profile.clone(),
            self.pages.clone(),
        ))
    }

    /// Firefox tells of a new window's address only when it navigates, which an empty one never does.
    async fn announce_empty_popups(&self) -> Result<()> {
        let is_new = |page: &&Page| page.unannounced;
        let new: Vec<_> =
            lock(&self.pages).open.iter().filter(is_new).map(|page| page.frames[0].clone()).collect();
        for top in new {
            // One that has an opener was sent on its way by the call that opened it.
            let has_opener = self.remote.bidi.evaluate(json!({ "context": top }), "opener !== null").await;
            let pages = &mut *lock(&self.pages);
            let witness = pages.witness.clone();
            if let (Some(page), Ok(Value::Bool(true))) = (pages.holding(&top), has_opener) {
                page.announce("about:blank", &witness);
            }
        }
        self.remote.bidi.check_open()
    }

    fn partition(&self) -> Value {
        json!({ "type": "storageKey", "userContext": self.id })
    }
}

#[async_trait]
impl Context for FirefoxContext {
    async fn window(&self) -> Result<Box<dyn Window>> {
        if let Some(popup) = self.take_window() {
            return Ok(Box::new(popup));
        }
        // A tab opens much faster, and only one in a window is drawn.
        let kind = if lock(&self.pages).open.is_empty() { "tab" } else { "window" };
        lock(&self.pages).opening = true;
        self.remote
            .bidi
            .call("browsingContext.create", json!({ "type": kind, "userContext": self.id }))
            .await?;
        lock(&self.pages).opening = false;
        let window = self.take_window().ok_or_else(|| Fault::Broken("Firefox opened no window".into()))?;
        window.activate().await?;
        limits::check_profile(&window, &self.profile).await?;
        Ok(Box::new(window))
    }

    async fn set_cookies(&self, cookies: &BTreeMap<String, String>) -> Result<()> {
        for (name, value) in cookies {
            let value = json!({ "type": "string", "value": value });
            let cookie = json!({ "name": name, "value": value, "domain": "localhost", "path": "/",
                                 "secure": cookies::must_be_secure(name) });
            let params = json!({ "cookie": cookie, "partition": self.partition() });
            self.remote.bidi.call("storage.setCookie", params).await?;
        }
        Ok(())
    }

    async fn cookies(&self, url: &str) -> Result<Vec<(String, String)>> {
        let jar =
            self.remote.bidi.call("storage.getCookies", json!({ "partition": self.partition() })).await?;
        Ok(cookies::sent_to(url, &jar["cookies"], "/value/value"))
    }

    async fn evaluate_in_workers(&self, expression: &str) -> Result<Vec<Value>> {
        if !lock(&self.pages).has_shared_workers {
            return Ok(Vec::new());
        }
        let ask = format!("parity.askPages('evaluateInWorkers', {})", json!(expression));
        let answers: Vec<WorkerAnswer> = serde_json::from_value(self.remote.privileged(&ask).await?)
            .map_err(|error| Fault::Broken(error.to_string()))?;
        let witness = lock(&self.pages).witness.clone();
        let value = |answer: WorkerAnswer| {
            answer.problems.into_iter().for_each(|problem| witness.problem(problem));
            match answer.failure {
                Some(thrown) => Err(Fault::Broken(format!("the set-up of a worker failed: {thrown}"))),
                None => Ok(answer.value),
            }
        };
        answers.into_iter().map(value).collect()
    }

    async fn collect_effects(&self) -> Result<()> {
        self.remote.privileged("parity.awaitWindows()").await?;
        self.announce_empty_popups().await?;
        downloads::wait(|| {
            self.remote.bidi.check_open()?;
            let pages = lock(&self.pages);
            let is_undecided = |page: &Page| page.unannounced || page.queue.is_navigating(&page.frames[0]);
            Ok(pages.downloads.progress(pages.open.iter().filter(|page| !page.taken).any(is_undecided)))
        })
        .await?;
        // BiDi says nothing of a download whose frame has gone.
        let ended = self.remote.privileged("parity.takeDownloads()").await?;
        let ended: Vec<Download> =
            serde_json::from_value(ended).map_err(|error| Fault::Broken(error.to_string()))?;
        let copied = self.remote.read_clipboard().await?;

        let Pages { open, downloads, clipboard, witness, .. } = &mut *lock(&self.pages);
        for page in open {
            page.announce("about:blank", witness);
            page.queue.gaps(Instant::now()).into_iter().for_each(|gap| witness.gap(gap));
        }
        clipboard.report_change(copied, witness);
        ended
            .into_iter()
            .for_each(|download| downloads.add_ended(&download.steady_name(downloads), download.file));
        downloads.report(witness)
    }

    async fn close(&self) -> Result<()> {
        self.remote.bidi.call("browser.removeUserContext", json!({ "userContext": self.id })).await?;
        self.remote.bidi.listen(|_, _| {});
        Ok(())
    }
}
