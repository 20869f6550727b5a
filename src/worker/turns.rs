//! Turns: the calls that set a realm's time, let it do one thing, and bring back what is still open.

use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    halt::{Halt, Result},
    stage::Stage,
};
use crate::browser::{self, Fault, FrameId, World, scripts::CONTROL};

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    Look,
    Step,
    Wait,
    Draw,
}

/// A realm's answer to a turn, with its workers'.
#[derive(Deserialize)]
pub struct Status {
    /// This is its document's first turn.
    pub fresh: bool,
    /// It sent a message that may not have arrived.
    #[serde(rename = "sentMessage")]
    pub stirred: bool,
    /// What it waits for, other than a request.
    pub busy: Option<String>,
    pub open: Vec<OpenRequest>,
    /// It can take a step now.
    pub ready: bool,
    /// When it can next.
    pub next: Option<u64>,
    pub changed: bool,
    /// It needs a frame before it goes on.
    pub draw: bool,
}

#[derive(Deserialize)]
pub struct OpenRequest {
    pub method: String,
    pub url: String,
}

/// A frame, by its window's index.
pub type Place = (usize, FrameId);

/// Every realm's status at one moment. Shared workers have no place: they step by themselves.
pub type Scene = Vec<(Option<Place>, Status)>;

impl Stage {
    /// Says whether a window has a new document.
    pub fn note_changes(&mut self, scene: &Scene) -> bool {
        let mut navigated = false;
        let mut last_pane = None;
        for (place, status) in scene {
            let Some((index, _)) = place else { continue };
            let pane = &mut self.panes[*index];
            pane.owes_frame |= status.draw || status.fresh;
            pane.changed |= status.changed;
            let is_top = last_pane.replace(index) != Some(index);
            if is_top && status.fresh {
                pane.documents += 1;
                navigated = true;
            }
        }
        navigated
    }

    fn turn(&self, act: Act) -> String {
        let ask = !self.window().knows_all_loading();
        let turn = json!({ "time": self.time, "calendar": self.calendar(), "act": act, "askDocument": ask });
        format!("{CONTROL}?.takeTurn({turn})")
    }

    async fn ask(&self, (pane, frame): &Place, act: Act) -> browser::Result<Value> {
        self.in_time(self.panes[*pane].window.evaluate(frame, World::Main, &self.turn(act))).await
    }

    async fn places(&mut self) -> Result<Vec<Place>> {
        let (mut places, mut index) = (Vec::new(), 0);
        while let Some(pane) = self.panes.get(index) {
            match self.in_time(pane.window.frames()).await {
                Err(Fault::Closed) => self.close_pane(index)?,
                frames => {
                    places.extend(frames?.into_iter().filter(|_| pane.visited).map(|frame| (index, frame)));
                    index += 1;
                }
            }
        }
        Ok(places)
    }

    /// Makes the move, then has every realm look. `None` if a document went away meanwhile.
    pub async fn take_turns(&mut self, planned: Option<(Place, Act)>) -> Result<Option<Scene>> {
        let mut moved = None;
        if let Some((place, act)) = planned {
            let Some(status) = status_in(self.ask(&place, act).await)? else { return Ok(None) };
            moved = Some((Some(place), status));
        }
        let places = self.places().await?;
        let shared = self.in_time(self.context.evaluate_in_workers(&self.turn(Act::Look))).await?;
        let mut shared: Scene =
            shared.into_iter().filter_map(|value| Some((None, Status::deserialize(value).ok()?))).collect();
        if let Some(moved) = moved {
            if places.len() == 1 && shared.is_empty() {
                return Ok(Some(vec![moved]));
            }
            self.keep_wishes(&moved);
        }
        let answers = join_all(places.iter().map(|place| self.ask(place, Act::Look))).await;
        let (mut scene, mut whole) = (Scene::new(), true);
        for (place, answer) in places.into_iter().zip(answers) {
            match status_in(answer)? {
                Some(status) => scene.push((Some(place), status)),
                None => whole = false,
            }
        }
        scene.append(&mut shared);
        Ok(whole.then_some(scene))
    }

    fn keep_wishes(&mut self, (place, status): &(Option<Place>, Status)) {
        if let Some(pane) = place.as_ref().and_then(|(index, _)| self.panes.get_mut(*index)) {
            pane.owes_frame |= status.draw;
            pane.changed |= status.changed;
        }
    }
}

fn status_in(answer: browser::Result<Value>) -> Result<Option<Status>> {
    let lost = |why: &dyn std::fmt::Display| {
        Halt::not_run(format!("parity lost control of the page's clock: {why}"))
    };
    match answer {
        Ok(value) => Status::deserialize(value).map(Some).map_err(|error| lost(&error)),
        Err(Fault::Gone | Fault::Closed) => Ok(None),
        Err(Fault::Threw(error)) => Err(lost(&error)),
        Err(fault) => Err(fault.into()),
    }
}
