//! Lets the page run for a stretch of page time, one thing after another.
//!
//! Whatever takes real time is awaited with the clock still. Then exactly one of these happens,
//! the first that can, and the page comes to rest again: a subresource arrives, a frame is drawn,
//! a realm takes a step (due timers, a message, a result, a request), or the clock moves.

use std::time::{Duration, Instant};

use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    gateway::address_of,
    halt::{Halt, Result},
    stage::Stage,
};
use crate::browser::{self, Fault, FrameId, World, scripts::CONTROL};

/// The clock moves by whole frames. A realm runs the timers inside one at their own times.
const FRAME: u64 = 16;
const POLL: Duration = Duration::from_millis(1);
/// Nothing says when a server has finished pushing. An open channel counts as done once it has
/// been silent for this long, and one settling waits for that no longer than `LONGEST_LISTENING`.
const SILENCE: Duration = Duration::from_millis(200);
const LONGEST_LISTENING: Duration = Duration::from_secs(2);
/// A service worker may answer only after a timer. The clock moves on once it has had this long.
const SERVICE_WORKER_PATIENCE: Duration = Duration::from_secs(1);
/// How many documents in a row each get the time of a load.
const MOST_REDIRECTS: usize = 10;
/// How far behind the calendar a document may start that the page itself goes to.
const CALENDAR_SLACK: i64 = 250;

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Act {
    Look,
    Step,
    Wait,
    Draw,
}

/// A realm's answer to a turn, with its workers'.
#[derive(Deserialize)]
struct Status {
    /// This is its document's first turn.
    fresh: bool,
    /// It sent a message that may not have arrived.
    stirred: bool,
    /// What it waits for, other than a request.
    busy: Option<String>,
    open: Vec<OpenRequest>,
    /// It can take a step now.
    ready: bool,
    /// When it can next.
    next: Option<u64>,
    changed: bool,
    /// It needs a frame before it goes on.
    draw: bool,
}

#[derive(Deserialize)]
struct OpenRequest {
    method: String,
    url: String,
}

/// A frame, by its window's index.
type Place = (usize, FrameId);

/// Every realm's status at one moment. Shared workers have no place: they step by themselves.
type Scene = Vec<(Option<Place>, Status)>;

impl Stage {
    pub async fn settle(&mut self, duration: Duration) -> Result<()> {
        let mut until = self.time + duration.as_millis() as u64;
        let mut since = Instant::now();
        let mut listened = Duration::ZERO;
        let mut redirects = 0;
        let mut move_to_make: Option<(Place, Act)> = None;
        let mut awaited = Vec::new();
        let mut overtaken = Vec::new();
        loop {
            if since.elapsed() > self.job.timing.timeout {
                return Err(self.never_settled(&awaited));
            }
            let planned = move_to_make.take();
            awaited = self.loading();
            if !awaited.is_empty() && planned.is_none() {
                tokio::time::sleep(POLL).await;
                continue;
            }
            let Some(scene) = self.take_turns(planned).await? else {
                awaited = vec!["a navigation".into()];
                tokio::time::sleep(POLL).await;
                continue;
            };
            if self.note_changes(&scene) && redirects < MOST_REDIRECTS {
                redirects += 1;
                until = until.max(self.time + self.job.timing.load.as_millis() as u64);
            }
            if !self.loading().is_empty() || scene.iter().any(|(_, status)| status.fresh || status.stirred) {
                continue;
            }

            let mut open = self.open_requests(&scene);
            let at_gateway = self.traffic.awaited();
            let in_service_worker = at_gateway.is_empty() && scene.iter().any(|(place, _)| place.is_none());
            if in_service_worker && since.elapsed() > SERVICE_WORKER_PATIENCE {
                overtaken.extend(open.iter().map(|(_, name)| name.clone()));
            }
            let time_can_pass = self.time < until;
            open.retain(|(_, name)| !(time_can_pass && overtaken.contains(name)));
            let can_step = scene.iter().any(|(_, status)| status.ready);
            if in_service_worker && can_step {
                open.retain(|(_, name)| !overtaken.contains(name));
            }
            if open.is_empty() && self.release_subresource().await? {
                continue;
            }
            let busy = scene.iter().filter_map(|(place, status)| Some((place.clone(), status.busy.clone()?)));
            let waits: Vec<_> =
                open.into_iter().chain(at_gateway.into_iter().map(|name| (None, name))).chain(busy).collect();
            if let Some((place, _)) = waits.first() {
                move_to_make = place.clone().map(|place| (place, Act::Wait));
                awaited = waits.into_iter().map(|(_, name)| name).collect();
                tokio::time::sleep(POLL).await;
                continue;
            }
            if let Some(rest) = self.rest_of_silence().filter(|_| listened < LONGEST_LISTENING) {
                listened += rest;
                tokio::time::sleep(rest).await;
                continue;
            }

            self.update_preloads(CALENDAR_SLACK).await?;
            let ready = scene.iter().find_map(|(place, status)| place.clone().filter(|_| status.ready));
            let next = scene.iter().filter_map(|(_, status)| status.next).min().unwrap_or(until);
            let finished = ready.is_none() && !can_step && !time_can_pass;
            let to_draw = self
                .panes
                .iter()
                .position(|pane| pane.visited && (pane.owes_frame || (finished && pane.changed)));
            move_to_make = if let Some(index) = to_draw {
                (self.panes[index].owes_frame, self.panes[index].changed) = (false, false);
                let top =
                    scene.iter().find_map(|(place, _)| place.clone().filter(|(pane, _)| *pane == index));
                top.map(|place| (place, Act::Draw))
            } else if can_step {
                ready.map(|place| (place, Act::Step))
            } else if time_can_pass {
                self.time = next.max(self.time + 1).next_multiple_of(FRAME).min(until);
                since = Instant::now();
                // Several realms all have to learn the time before one of them steps.
                scene
                    .first()
                    .filter(|_| scene.len() == 1)
                    .and_then(|(place, _)| Some((place.clone()?, Act::Step)))
            } else {
                return Ok(());
            };
        }
    }

    pub fn never_settled(&self, awaited: &[String]) -> Halt {
        let mut names: Vec<_> = awaited.iter().map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        Halt::not_run(if self.witness.is_flooded_with_events() {
            format!("the page didn't come to rest within {}: it opens dialogs without end", self.limit())
        } else if names.is_empty() {
            format!(
                "the page didn't come to rest within {}: its requests or messages never stop",
                self.limit()
            )
        } else {
            let cure = "If a request is meant to stay open, list it in long_polls";
            format!("still unanswered after {}: {}. {cure}", self.limit(), names.join(", "))
        })
    }

    fn loading(&self) -> Vec<String> {
        let excused = self.traffic.excused();
        let urls = self.panes.iter().flat_map(|pane| pane.window.loading()).map(|url| address_of(&url));
        urls.filter(|address| !excused.contains(&format!("GET {address}"))).collect()
    }

    /// The page's requests that have no answer and no excuse. One excuse covers one request.
    fn open_requests(&self, scene: &Scene) -> Vec<(Option<Place>, String)> {
        let mut excuses = self.traffic.excused();
        let all = scene.iter().flat_map(|(place, status)| {
            status
                .open
                .iter()
                .map(move |open| (place.clone(), format!("{} {}", open.method, address_of(&open.url))))
        });
        all.filter(|(_, name)| {
            excuses.iter().position(|excuse| excuse == name).map(|at| excuses.remove(at)).is_none()
        })
        .collect()
    }

    fn rest_of_silence(&self) -> Option<Duration> {
        let stirred = self.traffic.log().stirred?;
        SILENCE.checked_sub(stirred.elapsed()).filter(|_| self.traffic.has_channel())
    }

    async fn release_subresource(&mut self) -> Result<bool> {
        self.update_preloads(CALENDAR_SLACK).await?;
        for pane in &mut self.panes {
            if pane.window.release_next().await? {
                pane.owes_frame = true;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Says whether a window has a new document.
    fn note_changes(&mut self, scene: &Scene) -> bool {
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
    async fn take_turns(&mut self, planned: Option<(Place, Act)>) -> Result<Option<Scene>> {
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
