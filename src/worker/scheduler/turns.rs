//! Turns: the calls that set a realm's time, let it do one thing, and bring back what is still open.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tracing::debug;

use crate::{
    browser::{Fault, FrameId, World, scripts::CONTROL},
    worker::{
        halt::{Halt, Result},
        windows::{WindowId, Windows},
    },
};

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    Look,
    Step,
    Wait,
    Draw,
}

/// A realm's answer to a turn, with its workers'.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// This is its document's first turn.
    pub fresh: bool,
    /// It sent a message that may not have arrived.
    pub sent_message: bool,
    /// What it waits for, other than a request.
    pub busy: Option<String>,
    pub open: Vec<OpenRequest>,
    /// It can take a step now.
    pub ready: bool,
    /// When it can next.
    pub next: Option<u64>,
    /// A timer or the end of an animation lies ahead, and not only frame callbacks.
    pub timed: bool,
    pub changed: bool,
    /// It needs a frame before it goes on.
    pub draw: bool,
}

#[derive(Deserialize)]
pub struct OpenRequest {
    pub method: String,
    pub url: String,
}

#[derive(Clone)]
pub struct Place {
    pub window: WindowId,
    pub frame: FrameId,
    pub is_top: bool,
}

/// Every realm's status at one moment. Shared workers have no place: they step by themselves.
pub type Statuses = Vec<(Option<Place>, Status)>;

/// The time that a turn gives to a realm.
#[derive(Clone, Copy)]
pub struct Turn {
    /// Page milliseconds since the scenario began.
    pub time: u64,
    /// In Unix milliseconds.
    pub calendar: i64,
}

impl Turn {
    fn call(self, windows: &Windows, act: Act) -> String {
        let ask = !windows.current().knows_all_loading();
        let turn = json!({ "time": self.time, "calendar": self.calendar, "act": act, "askDocument": ask });
        format!("{CONTROL}?.takeTurn({turn})")
    }

    /// `None` if the document went away meanwhile.
    pub async fn give(self, windows: &Windows, place: &Place, act: Act) -> Result<Option<Status>> {
        let call = self.call(windows, act);
        let window = windows.get(place.window);
        let answer = match act {
            Act::Draw => window.evaluate_drawing(&place.frame, &call),
            _ => window.evaluate(&place.frame, World::Main, &call),
        };
        let lost = |why: String| Halt::not_run(format!("parity lost control of the page's clock: {why}"));
        let status = match windows.deadline().meet(answer).await {
            Ok(value) => Status::deserialize(value).map_err(|error| lost(error.to_string()))?,
            Err(Fault::Gone | Fault::Closed) => return Ok(None),
            Err(Fault::Threw(error)) => return Err(lost(error)),
            Err(fault) => return Err(fault.into()),
        };
        let Status { ready, next, draw, .. } = status;
        debug!(
            window = windows.name(place.window),
            ready,
            next,
            draw,
            open = status.open.len(),
            "turn {act:?}"
        );
        Ok(Some(status))
    }

    pub async fn give_to_shared_workers(self, windows: &Windows) -> Result<Statuses> {
        let call = self.call(windows, Act::Look);
        let answers = windows.deadline().meet(windows.context().evaluate_in_workers(&call)).await?;
        let status = |answer: Value| Some((None, Status::deserialize(answer).ok()?));
        Ok(answers.into_iter().filter_map(status).collect())
    }
}

/// Every frame that shows a page. Each window's top frame comes before its others.
pub async fn places(windows: &mut Windows) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    for window in windows.ids() {
        match windows.deadline().meet(windows.get(window).frames()).await {
            Err(Fault::Closed) => windows.forget(window)?,
            frames => {
                let shown = frames?.into_iter().filter(|_| windows.shows_page(window));
                places.extend(shown.enumerate().map(|(index, frame)| Place {
                    window,
                    frame,
                    is_top: index == 0,
                }));
            }
        }
    }
    Ok(places)
}
