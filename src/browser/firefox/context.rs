//! A Firefox user context: its windows, cookies and shared workers.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Remote,
    connection::lock,
    pages::{ISOLATED_WORLD, Pages},
    window::FirefoxWindow,
};
use crate::{
    browser::{Context, Fault, Result, Window, calls::text, cookies, limits, scripts, witness::Witness},
    model::{outcome::Problem, profile::Profile},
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
    problems: Vec<Problem>,
}

impl FirefoxContext {
    pub async fn open(
        remote: Remote,
        profile: &Profile,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> Result<Self> {
        let bidi = &remote.bidi;
        let id = text(&bidi.call("browser.createUserContext", json!({})).await?["userContext"]).to_owned();
        let pages = Arc::new(Mutex::new(Pages {
            bidi: bidi.clone(),
            user_context: id.clone(),
            witness,
            open: Vec::new(),
            opening: false,
            has_shared_workers: false,
        }));
        let observer = pages.clone();
        bidi.listen(move |method, params| lock(&observer).observe(method, params));

        let isolated = format!("() => {{ {}{} }}", scripts::INSPECTOR, limits::SCRIPT);
        let size = json!({ "width": profile.viewport[0], "height": profile.viewport[1] });
        let commands = [
            (
                "script.addPreloadScript",
                json!({ "functionDeclaration": format!("() => {{ {realm_script}{} }}", limits::WATCHER) }),
            ),
            (
                "script.addPreloadScript",
                json!({ "functionDeclaration": isolated, "sandbox": ISOLATED_WORLD }),
            ),
            ("browsingContext.setViewport", json!({ "viewport": size })),
            ("emulation.setScreenSettingsOverride", json!({ "screenArea": size })),
            ("emulation.setLocaleOverride", json!({ "locale": profile.locale })),
            ("browser.setDownloadBehavior", json!({ "downloadBehavior": { "type": "denied" } })),
        ];
        for (method, mut params) in commands {
            params["userContexts"] = json!([id]);
            bidi.call(method, params).await?;
        }
        remote.privileged(&format!("parity.setRealmScript({})", json!(realm_script))).await?;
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
        Ok(Box::new(window))
    }

    async fn set_cookies(&self, cookies: &BTreeMap<String, String>) -> Result<()> {
        for (name, value) in cookies {
            let value = json!({ "type": "string", "value": value });
            let cookie = json!({ "name": name, "value": value, "domain": "localhost", "path": "/" });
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
            answer.value
        };
        Ok(answers.into_iter().map(value).collect())
    }

    async fn close(&self) -> Result<()> {
        self.remote.bidi.call("browser.removeUserContext", json!({ "userContext": self.id })).await?;
        self.remote.bidi.listen(|_, _| {});
        Ok(())
    }
}
