//! One job's windows, its clock, and the calls into them, each under the time limit.

use std::sync::Arc;

use humantime::format_duration;
use serde_json::json;

use super::{
    app::App,
    blobs::Blobs,
    gateway::Traffic,
    halt::{Halt, Result},
};
use crate::{
    browser::{
        self, Context, Fault, Window,
        input::{Input, Point},
        scripts::{CONTROL, REALM},
        witness::Witness,
    },
    model::{job::Job, outcome::Outcome},
};

pub struct Stage {
    pub job: Arc<Job>,
    pub context: Box<dyn Context>,
    pub traffic: Arc<Traffic>,
    pub witness: Arc<Witness>,
    pub app: App,
    pub blobs: Blobs,
    /// The first is `main`.
    pub panes: Vec<Pane>,
    pub current: usize,
    /// Page milliseconds since the scenario began.
    pub time: u64,
    /// The page's calendar in Unix milliseconds, less `time`.
    pub calendar_offset: i64,
    /// The HTTP error that the last `goto` expects of its address.
    pub expected_status: Option<u16>,
    pub outcome: Outcome,
}

/// A window, and what the worker remembers of it.
pub struct Pane {
    pub name: String,
    pub window: Box<dyn Window>,
    /// How many documents its top frame has had.
    pub documents: usize,
    /// Until it has been sent somewhere, it has no page scripts to ask.
    pub visited: bool,
    /// The page waits for a frame to be drawn.
    pub owes_frame: bool,
    /// The page changed since it was last drawn.
    pub changed: bool,
    pub pointer: Option<Point>,
    pub button_down: bool,
    /// The count of documents and the calendar that its preload script was made for.
    preloaded: Option<(usize, i64)>,
}

fn begin_call(state: &serde_json::Value) -> String {
    format!("{CONTROL}.begin({state});")
}

/// The realm script, with a start for those realms that nothing starts more exactly.
pub fn realm_script(job: &Job) -> String {
    REALM.to_owned() + &begin_call(&json!({ "calendar": job.now.as_millisecond(), "seed": "context" }))
}

impl Stage {
    pub fn new(
        job: Arc<Job>,
        context: Box<dyn Context>,
        traffic: Arc<Traffic>,
        witness: Arc<Witness>,
        app: App,
        blobs: Blobs,
    ) -> Self {
        let outcome = Outcome { rule_matches: vec![0; job.rules.len()], ..Outcome::default() };
        let calendar_offset = job.now.as_millisecond();
        let (panes, current, time, expected_status) = (Vec::new(), 0, 0, None);
        Self {
            job,
            context,
            traffic,
            witness,
            app,
            blobs,
            panes,
            current,
            time,
            calendar_offset,
            expected_status,
            outcome,
        }
    }

    pub fn calendar(&self) -> i64 {
        self.calendar_offset + self.time as i64
    }

    pub fn pane(&mut self) -> &mut Pane {
        &mut self.panes[self.current]
    }

    pub fn window(&self) -> &dyn Window {
        &*self.panes[self.current].window
    }

    pub fn limit(&self) -> String {
        format_duration(self.job.timing.timeout).to_string()
    }

    /// Awaits a call into the browser, which a page that never yields would keep for ever.
    pub async fn in_time<T>(&self, call: impl Future<Output = browser::Result<T>>) -> browser::Result<T> {
        tokio::time::timeout(self.job.timing.timeout, call).await.unwrap_or_else(|_| {
            let cause =
                if self.witness.is_flooded_with_dialogs() { "it opens dialogs" } else { "a script runs" };
            Err(Fault::Broken(format!("the page didn't answer within {}: {cause} without end", self.limit())))
        })
    }

    pub async fn switch_window(&mut self, name: &str) -> Result<()> {
        if let Some(index) = self.panes.iter().position(|pane| pane.name == name) {
            self.current = index;
        } else {
            let window = self.in_time(self.context.window()).await?;
            let visited = self.witness.take_popup();
            self.current = self.panes.len();
            self.panes.push(Pane {
                name: name.into(),
                window,
                documents: 0,
                visited,
                owes_frame: false,
                changed: false,
                pointer: None,
                button_down: false,
                preloaded: None,
            });
        }
        Ok(self.in_time(self.window().activate()).await?)
    }

    /// Tells each window how its next documents start, unless it was told so within `slack`
    /// milliseconds. Done only at rest, so that no document races with it.
    pub async fn update_preloads(&mut self, slack: i64) -> Result<()> {
        let calendar = self.calendar();
        for index in 0..self.panes.len() {
            let pane = &self.panes[index];
            if pane
                .preloaded
                .is_some_and(|(count, then)| count == pane.documents && (calendar - then).abs() <= slack)
            {
                continue;
            }
            let mut state =
                json!({ "calendar": calendar, "seed": format!("{} {}", pane.name, pane.documents) });
            if pane.documents == 0 {
                let local = (index == 0).then_some(&self.job.state.local_storage);
                state["storage"] = json!({ "localStorage": local.cloned().unwrap_or_default(),
                                           "sessionStorage": self.job.state.session_storage });
            }
            self.in_time(pane.window.preload(&begin_call(&state))).await?;
            self.panes[index].preloaded = Some((self.panes[index].documents, calendar));
        }
        Ok(())
    }

    pub async fn send(&mut self, inputs: impl IntoIterator<Item = Input>) -> Result<()> {
        self.update_preloads(0).await?;
        self.pane().owes_frame = true;
        for input in inputs {
            match input {
                Input::Move(point) => self.pane().pointer = Some(point),
                Input::Leave => self.pane().pointer = None,
                Input::Down => self.pane().button_down = true,
                Input::Up => self.pane().button_down = false,
                _ => {}
            }
            match self.in_time(self.window().input(input)).await {
                // The input may itself have ended the document, or the window.
                Ok(()) | Err(Fault::Gone | Fault::Closed) => {}
                Err(fault) => return Err(fault.into()),
            }
        }
        Ok(())
    }

    /// Forgets a window that its page closed. The scenario goes on in `main`.
    pub fn close_pane(&mut self, index: usize) -> Result<()> {
        if index == 0 {
            return Err(Halt::from(Fault::Closed));
        }
        self.panes.remove(index);
        self.current =
            if self.current == index { 0 } else { self.current - usize::from(self.current > index) };
        Ok(())
    }
}
