//! One run of the embedder. WebDriver has one store of cookies a session, so each context has its own.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::{net::UnixListener, sync::Mutex};

use super::{
    channels::Channels,
    connection::{Connection, State},
    driver::Driver,
    embedder::messages::{Order, Settings},
    installation::Installation,
    page::Page,
    secure_cookies,
    view::View,
    window::WebkitWindow,
};
use crate::{
    browser::{
        Context, Fault, Result, Window, World,
        clipboard::Items,
        cookies,
        downloads::{self, Downloads},
        json::{items, text},
        limits, queue,
        scripts::{self, CONTROL},
        start::POLL,
        witness::{Witness, without_random_id},
    },
    model::profile::Profile,
};

pub struct WebkitContext {
    pub version: String,
    connection: Connection,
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
        let downloads = Downloads::new(&installation.folder)?;
        let settings = Settings {
            profile: profile.clone(),
            // The inspector runs the realm script first, except in a popup that it has yet to learn of.
            main_script: format!(
                "if (!{CONTROL}) {{ {realm_script} }}\n{CONTROL}.reach.sharedWorkers = false;\n{}{}",
                limits::WATCHER,
                secure_cookies::SCRIPT
            ),
            isolated_script: [
                &scripts::INSPECTOR,
                limits::SCRIPT,
                include_str!("../page/effects/leaving.js"),
            ]
            .concat(),
            sandboxed: installation.sandboxed,
            downloads: downloads.folder().into(),
        };
        // The path of a socket has to be short.
        let folder = tempfile::tempdir()?;
        let socket = camino::Utf8PathBuf::try_from(folder.path().join("s"))?;
        let listener = UnixListener::bind(&socket)?;
        let mut driver = Driver::start(installation).await?;
        let connect = async {
            Connection::open(listener.accept().await?.0, &settings, realm_script, witness, downloads).await
        };
        let started = tokio::try_join!(connect, driver.begin_session(installation, &socket));
        let ((connection, version), ()) =
            started.map_err(|error| anyhow::anyhow!("{error:#}\n{}", driver.process.output()))?;
        connection.watch_pages();
        Ok(Self {
            version,
            connection,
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
                let mut state = self.connection.lock();
                state.check_open()?;
                if let Some(page) =
                    state.pages.iter_mut().find(|page| !page.taken).filter(|page| !page.frames.is_empty())
                {
                    page.taken = true;
                    return Ok(page.id.number);
                }
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// WebDriver lists windows in no order, so among several new ones the address decides.
    async fn handle_of(&self, view: &View, taken: &[String]) -> Result<String> {
        let mut driver = self.driver.lock().await;
        let all = driver.get("/window/handles").await?;
        let free: Vec<_> =
            items(&all).iter().map(text).filter(|handle| !taken.iter().any(|old| old == handle)).collect();
        if let [only] = free[..] {
            return Ok(only.into());
        }
        let address = view.call(None, "Runtime.evaluate", json!({ "expression": "location.href" })).await?;
        for handle in free {
            driver.switch_to(handle).await?;
            if driver.get("/url").await? == address["result"]["value"] {
                return Ok(handle.into());
            }
        }
        Err(Fault::Closed)
    }

    /// For a command that any page can carry.
    async fn through_first_page<Answer: Future<Output = Result<Value>>>(
        &self,
        send: impl Fn(&Page, &mut Channels) -> Answer,
    ) -> Result<Value> {
        loop {
            let answer = {
                let state = &mut *self.connection.lock();
                state.check_open()?;
                let page = state.pages.first().filter(|page| !page.frames.is_empty());
                page.map(|page| send(page, &mut state.channels))
            };
            match answer {
                Some(answer) => return answer.await,
                None => tokio::time::sleep(POLL).await,
            }
        }
    }

    /// Raises a gap for each address that a frame was about to leave for and has not reached. A move
    /// within a document has no event, so the frames are asked where they are.
    async fn report_stalled_navigations(&self) {
        let (stalled, answers) = {
            let State { pages, channels, .. } = &mut *self.connection.lock();
            let overdue =
                channels.leaving.extract_if(.., |departure| departure.since.elapsed() >= queue::PATIENCE);
            let stalled = Vec::from_iter(
                overdue.filter(|departure| !departure.is_answered).map(|departure| departure.url),
            );
            let mut answers = Vec::new();
            for page in pages.iter().filter(|_| !stalled.is_empty()) {
                for ((frame, _), realm) in page.realms.iter().filter(|((_, world), _)| *world == World::Main)
                {
                    let params = json!({ "expression": "location.href", "contextId": realm });
                    answers.push(channels.call(&page.id, Some(frame), "Runtime.evaluate", params));
                }
            }
            (stalled, answers)
        };
        let answers = futures::future::join_all(answers).await;
        let is_reached = |url: &str| answers.iter().flatten().any(|answer| answer["result"]["value"] == url);
        for url in stalled.iter().filter(|url| !is_reached(url)) {
            self.connection.lock().channels.witness.gap(queue::stalled(&without_random_id(url)));
        }
    }
}

#[async_trait]
impl Context for WebkitContext {
    async fn window(&self) -> Result<Box<dyn Window>> {
        let mut handles = self.handles.lock().await;
        // The session starts with one window.
        if !handles.is_empty() && self.connection.lock().pages.iter().all(|page| page.taken) {
            let mut driver = self.driver.lock().await;
            driver.switch_to(&handles[0]).await?;
            driver.post("/window/new", json!({ "type": "window" })).await?;
        }
        let (connection, driver) = (self.connection.clone(), self.driver.clone());
        let mut view = View { connection, number: self.take_page().await?, handle: String::new(), driver };
        view.handle = self.handle_of(&view, &handles).await?;
        handles.push(view.handle.clone());
        Ok(Box::new(WebkitWindow::new(view, self.profile.clone())))
    }

    async fn set_cookies(&self, cookies: &BTreeMap<String, String>) -> Result<()> {
        for (name, value) in cookies {
            let name = secure_cookies::name_in_jar(name);
            let cookie = json!({ "name": name, "value": value, "domain": "localhost", "path": "/", "expires": 0,
                                 "session": true, "httpOnly": false, "secure": false, "sameSite": "Lax" });
            let params = json!({ "cookie": cookie });
            self.through_first_page(|page, channels| {
                channels.call(&page.id, None, "Page.setCookie", params.clone())
            })
            .await?;
        }
        Ok(())
    }

    async fn cookies(&self, url: &str) -> Result<Vec<(String, String)>> {
        let first = self.handles.lock().await.first().cloned().ok_or(Fault::Gone)?;
        let mut driver = self.driver.lock().await;
        driver.switch_to(&first).await?;
        let cookies = cookies::sent_to(url, &driver.get("/cookie").await?, "/value");
        Ok(cookies
            .into_iter()
            .map(|(name, value)| (secure_cookies::without_alias(&name).into(), value))
            .collect())
    }

    /// The inspector doesn't reach them. A page that has one has a gap.
    async fn evaluate_in_workers(&self, _expression: &str) -> Result<Vec<Value>> {
        Ok(Vec::new())
    }

    async fn collect_effects(&self) -> Result<()> {
        // Its answer also follows all that the embedder has said of downloads so far.
        let copied =
            self.through_first_page(|page, channels| channels.order(&page.id, Order::ReadClipboard)).await?;
        downloads::wait(|| {
            let state = self.connection.lock();
            state.check_open()?;
            let is_undecided =
                |page: &Page| page.frames.first().is_some_and(|top| page.queue.is_navigating(top));
            let navigating =
                state.is_leaving() || state.pages.iter().filter(|page| !page.taken).any(is_undecided);
            Ok(state.downloads.progress(navigating))
        })
        .await?;
        self.report_stalled_navigations().await;
        let State { channels, downloads, clipboard, .. } = &mut *self.connection.lock();
        clipboard.report_change(Items::parse(copied)?, &channels.witness);
        downloads.report(&channels.witness)
    }

    /// Dropping the context ends its processes.
    async fn close(&self) -> Result<()> {
        Ok(())
    }
}
