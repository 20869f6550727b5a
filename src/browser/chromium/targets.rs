//! Follows a context's pages, frames and workers, and sets each up before its own code runs.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

use super::{
    connection::{Event, Session},
    coverage::Counter,
    media,
    network::{self, Network},
    scale, values,
};
use crate::{
    browser::{
        Fault, Result, World,
        clipboard::Clipboard,
        downloads::{self, Downloads},
        json::text,
        lock::lock,
        scripts,
        usage::Part,
        witness::Witness,
    },
    model::{outcome::Problem, profile::Profile},
};

const ISOLATED_WORLD: &str = "parity";
/// The function through which the isolated world reports download links.
const LINK_BINDING: &str = "parityLink";

pub fn auto_attach() -> Value {
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true })
}

/// One page: its session, and what its events have said.
#[derive(Clone)]
pub struct PageHandle {
    pub session: Session,
    pub targets: Arc<Mutex<Targets>>,
}

impl PageHandle {
    pub fn with<T>(&self, act: impl FnOnce(&mut Page) -> T) -> Result<T> {
        self.session.check_open()?;
        match lock(&self.targets).page(self.session.id.as_deref().unwrap_or_default()) {
            Some(page) if page.crashed => Err(Fault::page_crashed()),
            Some(page) => Ok(act(page)),
            None => Err(Fault::Closed),
        }
    }
}

pub struct Targets {
    pub root: Session,
    pub context: String,
    pub profile: Profile,
    pub realm_script: String,
    pub witness: Arc<Witness>,
    /// In the order in which they opened.
    pub pages: Vec<Page>,
    pub workers: Vec<Worker>,
    /// Rejections that may still be handled, by session and number.
    pub rejections: HashMap<(String, u64), Problem>,
    pub downloads: Downloads,
    pub clipboard: Clipboard,
    pub counter: Counter,
}

#[derive(Default)]
pub struct Page {
    pub session: String,
    /// Also its top frame's id.
    pub target: String,
    pub taken: bool,
    pub crashed: bool,
    pub frames: Vec<String>,
    pub realms: HashMap<(String, World), Realm>,
    pub network: Network,
    /// The frame whose page is asking whether it may be left.
    asking_to_leave: Option<String>,
    /// What the pointer drags, once the page has begun a drag.
    pub drag: Option<Value>,
}

/// The two ids of an execution context. Numbers repeat between processes.
#[derive(Clone)]
pub struct Realm {
    pub number: Value,
    pub unique: Value,
}

pub struct Worker {
    pub session: String,
    pub target: String,
    /// The session of the page that a dedicated worker belongs to.
    pub page: Option<String>,
    /// It has had the realm script.
    pub started: bool,
}

impl Targets {
    pub fn page(&mut self, session: &str) -> Option<&mut Page> {
        self.pages.iter_mut().find(|page| page.session == session)
    }

    pub fn observe(&mut self, event: &Event) {
        let (method, params) = (event.method.as_str(), &event.params);
        let session = event.session.as_deref().unwrap_or_default();
        match method {
            "Target.attachedToTarget" => return self.attach(session, params),
            "Debugger.paused" => return self.start_worker(session),
            "Target.detachedFromTarget" => {
                let closed = self.pages.extract_if(.., |page| page.session == params["sessionId"]);
                closed.filter(|page| !page.taken).for_each(|_| self.witness.forget_popup());
                return self.workers.retain(|worker| worker.session != params["sessionId"]);
            }
            "Fetch.requestPaused" if let Some((command, params)) = network::answer_at_once(params) => {
                return self.root.attached(session).tell(command, params);
            }
            "Browser.downloadWillBegin" => {
                let (url, name) = (text(&params["url"]), text(&params["suggestedFilename"]));
                return self.downloads.begin(text(&params["guid"]), url, name);
            }
            "Browser.downloadProgress" if params["state"] != "inProgress" => {
                let id = text(&params["guid"]);
                let file = (params["state"] == "completed").then(|| self.downloads.folder().join(id));
                return self.downloads.end(id, file);
            }
            _ => {}
        }
        let worker = self.workers.iter().find(|worker| worker.session == session);
        let owner = match worker {
            Some(worker) => worker.page.clone(),
            None if self.pages.iter().any(|page| page.session == session) => Some(session.to_owned()),
            None => return,
        };
        self.witness(session, method, params);
        self.counter.observe(session, method, params);
        let Some(page) = self.pages.iter_mut().find(|page| Some(&page.session) == owner.as_ref()) else {
            if method == "Inspector.targetCrashed" {
                self.workers.retain(|worker| worker.session != session);
            }
            return;
        };
        let may_go = if page.session == session {
            page.observe(method, params);
            page.network.observe(method, params, &page.target, &mut self.downloads)
        } else {
            page.network.observe_worker(method, params)
        };
        if let Some(id) = may_go {
            self.root.attached(&page.session).tell("Fetch.continueRequest", json!({ "requestId": id }));
        }
    }

    fn witness(&mut self, session: &str, method: &str, params: &Value) {
        let text = |key: &str| params[key].as_str().unwrap_or_default();
        let key = |number: &Value| (session.to_owned(), number.as_u64().unwrap_or_default());
        if let Some(problem) = values::problem_in(method, params) {
            if params["exceptionDetails"]["text"] == "Uncaught (in promise)" {
                self.rejections.insert(key(&params["exceptionDetails"]["exceptionId"]), problem.clone());
            }
            self.witness.problem(problem);
        }
        match method {
            "Runtime.exceptionRevoked" => {
                if let Some(problem) = self.rejections.remove(&key(&params["exceptionId"])) {
                    self.witness.withdraw(&problem);
                }
            }
            "Runtime.consoleAPICalled" => self.witness.usage().hear(&params["args"]),
            "Page.frameRequestedNavigation" => self.witness.departure(text("url")),
            "Page.windowOpen" => self.witness.popup(text("url")),
            "Runtime.bindingCalled" if params["name"] == LINK_BINDING => {
                self.downloads.note_link(text("payload"))
            }
            "Page.javascriptDialogOpening" => {
                let answer = self.witness.dialog(text("type"), text("message"));
                let typed = answer.text.as_deref().unwrap_or(text("defaultPrompt"));
                let reply = json!({ "accept": answer.accept, "promptText": typed });
                self.root.attached(session).tell("Page.handleJavaScriptDialog", reply);
            }
            _ => {}
        }
    }

    fn attach(&mut self, parent: &str, params: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let info = &params["targetInfo"];
        let (id, target) = (text(&params["sessionId"]), text(&info["targetId"]));
        let session = self.root.attached(&id);
        let known = self.workers.iter().any(|worker| worker.target == target);
        let is_new = info["browserContextId"] == self.context && !known;
        if is_new {
            self.counter.attach(&session, info);
        }
        match info["type"].as_str() {
            _ if !is_new => {}
            // A frame in a process of its own gets no page scripts.
            Some("iframe") => self.witness.usage().give_up(Part::All),
            Some("page") => {
                self.set_up_page(&session);
                self.pages.push(Page {
                    session: id,
                    frames: vec![target.clone()],
                    target,
                    ..Page::default()
                });
            }
            Some(kind @ ("worker" | "shared_worker" | "service_worker")) => {
                session.set_up("Runtime.enable", json!({}));
                session.set_up("Network.enable", json!({}));
                // A worker that waits for the debugger has no timers or location yet.
                session.set_up("Debugger.enable", json!({}));
                let first_script = json!({ "instrumentation": "beforeScriptExecution" });
                session.set_up("Debugger.setInstrumentationBreakpoint", first_script);
                session.set_up("Target.setAutoAttach", auto_attach());
                let outer = self.workers.iter().find(|worker| worker.session == parent);
                let page = outer.and_then(|outer| outer.page.clone()).unwrap_or(parent.into());
                self.workers.push(Worker {
                    session: id,
                    target,
                    page: (kind == "worker").then_some(page),
                    started: false,
                });
            }
            _ => {}
        }
        session.tell("Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn start_worker(&mut self, id: &str) {
        let session = self.root.attached(id);
        session.set_up("Runtime.evaluate", json!({ "expression": self.realm_script, "disableBreaks": true }));
        session.tell("Debugger.disable", json!({}));
        if let Some(worker) = self.workers.iter_mut().find(|worker| worker.session == id) {
            worker.started = true;
        }
    }

    fn set_up_page(&self, session: &Session) {
        let profile = &self.profile;
        let agent = profile.user_agent.as_deref().unwrap_or_default();
        let main = format!("{}{}.fillScreen();", self.realm_script, scripts::CONTROL);
        let isolated = format!(
            "{}{}watchLinks((report) => {LINK_BINDING}(report));",
            *scripts::INSPECTOR,
            downloads::LINK_WATCHER
        );
        let commands = [
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Log.enable", json!({})),
            ("Network.enable", json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1 })),
            ("Fetch.enable", network::patterns()),
            ("Target.setAutoAttach", auto_attach()),
            ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": main })),
            (
                "Page.addScriptToEvaluateOnNewDocument",
                json!({ "source": isolated, "worldName": ISOLATED_WORLD }),
            ),
            ("Runtime.addBinding", json!({ "name": LINK_BINDING, "executionContextName": ISOLATED_WORLD })),
            // No animation gets anywhere in the real time before the page scripts take it over.
            ("Animation.enable", json!({})),
            ("Animation.setPlaybackRate", json!({ "playbackRate": 0 })),
            ("Emulation.setDeviceMetricsOverride", scale::first_metrics(profile)),
            // A phone's scrollbars take no room, and fade in real time.
            ("Emulation.setScrollbarsHidden", json!({ "hidden": profile.mobile })),
            ("Emulation.setEmulatedMedia", media::emulated(profile)),
            ("Emulation.setTimezoneOverride", json!({ "timezoneId": profile.timezone })),
            ("Emulation.setLocaleOverride", json!({ "locale": profile.locale })),
            (
                "Emulation.setUserAgentOverride",
                json!({ "userAgent": agent, "acceptLanguage": profile.locale }),
            ),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            ("Input.setInterceptDrags", json!({ "enabled": true })),
        ];
        for (method, params) in commands {
            session.set_up(method, params);
        }
        // Turning it off would also take away the mouse that `--blink-settings` gave, and with it `(hover: hover)`.
        if profile.touch {
            session.set_up(
                "Emulation.setTouchEmulationEnabled",
                json!({ "enabled": true, "maxTouchPoints": 5 }),
            );
        }
    }
}

impl Page {
    fn observe(&mut self, method: &str, params: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        match method {
            "Inspector.targetCrashed" => self.crashed = true,
            "Page.javascriptDialogOpening" => {
                self.asking_to_leave = (params["type"] == "beforeunload").then(|| text(&params["frameId"]));
            }
            "Page.javascriptDialogClosed" if params["result"] == false => {
                if let Some(frame) = self.asking_to_leave.take() {
                    self.network.queue.end_navigation(&frame);
                }
            }
            "Input.dragIntercepted" => self.drag = Some(params["data"].clone()),
            "Page.frameAttached" => self.frames.push(text(&params["frameId"])),
            "Page.frameDetached" => self.frames.retain(|frame| *frame != params["frameId"]),
            "Page.frameNavigated" if params["frame"]["id"] == self.target => self.frames.truncate(1),
            "Runtime.executionContextCreated" => {
                let realm = &params["context"];
                let world = match realm["name"].as_str() {
                    Some(ISOLATED_WORLD) => World::Isolated,
                    _ if realm["auxData"]["isDefault"] == true => World::Main,
                    _ => return,
                };
                let ids = Realm { number: realm["id"].clone(), unique: realm["uniqueId"].clone() };
                self.realms.insert((text(&realm["auxData"]["frameId"]), world), ids);
            }
            "Runtime.executionContextDestroyed" => {
                self.realms.retain(|_, realm| realm.unique != params["executionContextUniqueId"]);
            }
            "Runtime.executionContextsCleared" => self.realms.clear(),
            _ => {}
        }
    }
}
