//! One run of the embedder. WebDriver has one store of cookies a session, so each context has its own.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::{net::UnixListener, sync::Mutex};

use super::{
    Installation, driver::Driver, embedder::messages::Settings, session::Session, window::WebkitWindow,
};
use crate::{
    browser::{
        Context, Fault, Result, Window,
        calls::{items, text},
        cookies, limits,
        scripts::{self, CONTROL},
        start::POLL,
        witness::Witness,
    },
    model::profile::Profile,
};

pub struct WebkitContext {
    pub version: String,
    session: Session,
    driver: Arc<Mutex<Driver>>,
    profile: Profile,
    /// WebDriver's names of the windows that have been taken.
    handles: Mutex<Vec<String>>,
}

impl WebkitContext {
    pub async fn open(
        installation: &Installation,
        realm_script: &str,
        witness: Arc<Witness>,
    ) -> anyhow::Result<Self> {
        let profile = installation.profile.clone();
        let settings = Settings {
            profile: profile.clone(),
            // The inspector runs the realm script first, except in a popup that it has yet to learn of.
            main_script: format!(
                "if (!{CONTROL}) {{ {realm_script} }}\n{CONTROL}.reach.sharedWorkers = false;\n{}",
                limits::WATCHER
            ),
            isolated_script: [scripts::INSPECTOR, limits::SCRIPT].concat(),
            sandboxed: installation.sandboxed,
        };
        // The path of a socket has to be short.
        let folder = tempfile::tempdir()?;
        let socket = camino::Utf8PathBuf::try_from(folder.path().join("s"))?;
        let listener = UnixListener::bind(&socket)?;
        let mut driver = Driver::start(installation).await?;
        let connect =
            async { Session::open(listener.accept().await?.0, &settings, realm_script, witness).await };
        let started = tokio::try_join!(connect, driver.begin_session(installation, &socket));
        let ((session, version), ()) =
            started.map_err(|error| anyhow::anyhow!("{error:#}\n{}", driver.process.output()))?;
        session.watch_pages();
        Ok(Self {
            version,
            session,
            driver: Arc::new(Mutex::new(driver)),
            profile,
            handles: Mutex::default(),
        })
    }

    pub async fn printed(&self) -> String {
        self.driver.lock().await.process.output()
    }

    /// Takes the oldest page that nobody has, once the inspector knows its top frame.
    async fn take_page(&self) -> Result<u64> {
        loop {
            {
                let mut state = self.session.lock();
                state.check_alive()?;
                if let Some(page) =
                    state.pages.iter_mut().find(|page| !page.taken).filter(|page| !page.frames.is_empty())
                {
                    page.taken = true;
                    return Ok(page.number);
                }
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// WebDriver lists windows in no order, so among several new ones the address decides.
    async fn handle_of(&self, window: &WebkitWindow, taken: &[String]) -> Result<String> {
        let mut driver = self.driver.lock().await;
        let all = driver.get("/window/handles").await?;
        let free: Vec<_> =
            items(&all).iter().map(text).filter(|handle| !taken.iter().any(|old| old == handle)).collect();
        if let [only] = free[..] {
            return Ok(only.into());
        }
        let address = window.call(None, "Runtime.evaluate", json!({ "expression": "location.href" })).await?;
        for handle in free {
            driver.switch_to(handle).await?;
            if driver.get("/url").await? == address["result"]["value"] {
                return Ok(handle.into());
            }
        }
        Err(Fault::Closed)
    }

    async fn call(&self, method: &str, params: Value) -> Result<Value> {
        loop {
            let answer = {
                let state = &mut *self.session.lock();
                state.check_alive()?;
                let page = state.pages.first().filter(|page| !page.frames.is_empty());
                page.map(|page| state.lines.call(page, None, method, params.clone()))
            };
            match answer {
                Some(answer) => return answer.await,
                None => tokio::time::sleep(POLL).await,
            }
        }
    }
}

#[async_trait]
impl Context for WebkitContext {
    async fn window(&self) -> Result<Box<dyn Window>> {
        let mut handles = self.handles.lock().await;
        // The session starts with one window.
        if !handles.is_empty() && self.session.lock().pages.iter().all(|page| page.taken) {
            let mut driver = self.driver.lock().await;
            driver.switch_to(&handles[0]).await?;
            driver.post("/window/new", json!({ "type": "window" })).await?;
        }
        let mut window = WebkitWindow {
            session: self.session.clone(),
            number: self.take_page().await?,
            handle: String::new(),
            driver: self.driver.clone(),
            profile: self.profile.clone(),
            hands: Default::default(),
        };
        window.handle = self.handle_of(&window, &handles).await?;
        handles.push(window.handle.clone());
        Ok(Box::new(window))
    }

    async fn set_cookies(&self, cookies: &BTreeMap<String, String>) -> Result<()> {
        for (name, value) in cookies {
            let cookie = json!({ "name": name, "value": value, "domain": "localhost", "path": "/", "expires": 0,
                                 "session": true, "httpOnly": false, "secure": false, "sameSite": "Lax" });
            self.call("Page.setCookie", json!({ "cookie": cookie })).await?;
        }
        Ok(())
    }

    async fn cookies(&self, url: &str) -> Result<Vec<(String, String)>> {
        let first = self.handles.lock().await.first().cloned().ok_or(Fault::Gone)?;
        let mut driver = self.driver.lock().await;
        driver.switch_to(&first).await?;
        Ok(cookies::sent_to(url, &driver.get("/cookie").await?, "/value"))
    }

    /// The inspector doesn't reach them. A page that has one has a gap.
    async fn evaluate_in_workers(&self, _expression: &str) -> Result<Vec<Value>> {
        Ok(Vec::new())
    }

    /// Dropping the context ends its processes.
    async fn close(&self) -> Result<()> {
        Ok(())
    }
}
