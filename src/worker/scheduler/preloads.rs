//! Tells each new document its calendar, its seed and its storage, before its own code runs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    browser::scripts::{CONTROL, REALM},
    model::{job::Job, profile::BrowserState},
    worker::{
        halt::Result,
        windows::{WindowId, Windows},
    },
};

pub struct Preloads {
    state: BrowserState,
    /// The scripts of the `init_script` steps so far.
    scripts: String,
    /// How many documents each window's top frame has had.
    documents: BTreeMap<WindowId, usize>,
    /// The count of documents and the calendar that each window's script was made for.
    installed: BTreeMap<WindowId, (usize, i64)>,
}

fn begin_call(state: &Value) -> String {
    format!("{CONTROL}.begin({state});")
}

/// The realm script, with a start for the realms that no preload reaches, such as service workers.
pub fn realm_script(job: &Job) -> String {
    let begin = begin_call(&json!({ "calendar": job.now.as_millisecond(), "seed": "context" }));
    let provoke = job.provocation.map(|provocation| format!("{CONTROL}.provoke({});", json!(provocation)));
    [REALM.as_str(), &begin, &provoke.unwrap_or_default()].concat()
}

impl Preloads {
    pub fn new(state: BrowserState) -> Self {
        Self { state, scripts: String::new(), documents: BTreeMap::new(), installed: BTreeMap::new() }
    }

    pub fn add_script(&mut self, script: &str) {
        // As in Playwright, one that throws doesn't stop the next.
        self.scripts +=
            &format!("\ntry {{ (() => {{\n{script}\n}})(); }} catch (error) {{ reportError(error); }}");
        self.installed.clear();
    }

    pub fn count_document(&mut self, window: WindowId) {
        *self.documents.entry(window).or_default() += 1;
    }

    /// Replaces each script whose calendar is more than `slack` milliseconds off. Call it only at rest,
    /// so that no new document races with it.
    pub async fn update(&mut self, windows: &Windows, calendar: i64, slack: i64) -> Result<()> {
        for id in windows.ids() {
            let documents = self.documents.get(&id).copied().unwrap_or_default();
            let is_current =
                |&(count, then): &(usize, i64)| count == documents && (calendar - then).abs() <= slack;
            if self.installed.get(&id).is_some_and(is_current) {
                continue;
            }
            let mut state =
                json!({ "calendar": calendar, "seed": format!("{} {documents}", windows.name(id)) });
            if documents == 0 {
                let local = (id == WindowId::MAIN).then_some(&self.state.local_storage);
                state["storage"] = json!({ "localStorage": local.cloned().unwrap_or_default(),
                                           "sessionStorage": self.state.session_storage });
            }
            windows.deadline().meet(windows.get(id).preload(&(begin_call(&state) + &self.scripts))).await?;
            self.installed.insert(id, (documents, calendar));
        }
        Ok(())
    }
}
