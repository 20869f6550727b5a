//! A Chromium browser context: its windows, cookies and shared workers.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    connection::Session,
    targets::{Shared, Targets},
    window::{ChromiumWindow, value_of},
};
use crate::{
    browser::{Context, Fault, Result, Window, witness::Witness},
    model::{job::ORIGIN, profile::Profile},
};

pub struct ChromiumContext {
    root: Session,
    id: String,
    targets: Shared,
}

impl ChromiumContext {
    pub async fn open(
        root: &Session,
        profile: &Profile,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> Result<Self> {
        let created = root.call("Target.createBrowserContext", json!({})).await?;
        let id = created["browserContextId"].as_str().unwrap_or_default().to_owned();
        let targets = Shared(Arc::new(Mutex::new(Targets {
            root: root.clone(),
            context: id.clone(),
            profile: profile.clone(),
            realm_script: realm_script.into(),
            witness,
            pages: Vec::new(),
            workers: Vec::new(),
            rejections: HashMap::new(),
        })));
        let observer = targets.clone();
        root.listen(move |event| observer.lock().observe(event));
        root.tell("Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": id }));
        let clipboard = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        root.tell("Browser.grantPermissions", json!({ "permissions": clipboard, "browserContextId": id }));
        Ok(Self { root: root.clone(), id, targets })
    }

    fn take_window(&self) -> Option<ChromiumWindow> {
        let mut targets = self.targets.lock();
        let profile = targets.profile.clone();
        let page = targets.pages.iter_mut().find(|page| !page.taken)?;
        page.taken = true;
        Some(ChromiumWindow::new(
            self.root.attached(&page.session),
            page.target.clone(),
            profile,
            self.targets.clone(),
        ))
    }
}

#[async_trait]
impl Context for ChromiumContext {
    async fn window(&self) -> Result<Box<dyn Window>> {
        if let Some(popup) = self.take_window() {
            return Ok(Box::new(popup));
        }
        let [width, height] = self.targets.lock().profile.viewport;
        // The screen's own pointer rests at its origin, where it would hover the page.
        let page = json!({ "url": "about:blank", "browserContextId": self.id, "newWindow": true,
                           "left": 1, "top": 1, "width": width, "height": height });
        self.root.call("Target.createTarget", page).await?;
        let window = self.take_window().ok_or_else(|| Fault::Broken("Chromium opened no window".into()))?;
        Ok(Box::new(window))
    }

    async fn set_cookies(&self, cookies: &BTreeMap<String, String>) -> Result<()> {
        let cookie = |(name, value)| json!({ "name": name, "value": value, "url": format!("{ORIGIN}/") });
        let cookies: Vec<_> = cookies.iter().map(cookie).collect();
        self.root
            .call("Storage.setCookies", json!({ "cookies": cookies, "browserContextId": self.id }))
            .await?;
        Ok(())
    }

    async fn cookies(&self, url: &str) -> Result<Vec<(String, String)>> {
        let session = self.targets.lock().pages.first().map(|page| self.root.attached(&page.session));
        let answer = session.ok_or(Fault::Gone)?.call("Network.getCookies", json!({ "urls": [url] })).await?;
        let pair = |cookie: &Value| Some((cookie["name"].as_str()?.into(), cookie["value"].as_str()?.into()));
        Ok(answer["cookies"].as_array().into_iter().flatten().filter_map(pair).collect())
    }

    async fn evaluate_in_workers(&self, expression: &str) -> Result<Vec<Value>> {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let calls: Vec<_> = (self.targets.lock().workers.iter())
            .filter(|worker| worker.page.is_none() && worker.started)
            .map(|worker| self.root.attached(&worker.session).call("Runtime.evaluate", params.clone()))
            .collect();
        // A worker that ends has nothing more to say.
        let answers = futures::future::join_all(calls).await.into_iter().flatten();
        answers.map(value_of).collect()
    }

    async fn close(&self) -> Result<()> {
        self.root.call("Target.disposeBrowserContext", json!({ "browserContextId": self.id })).await?;
        self.root.listen(|_| {});
        Ok(())
    }
}
