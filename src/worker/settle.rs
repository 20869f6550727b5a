//! Lets the page run for a stretch of page time, one thing after another.
//!
//! Whatever takes real time is awaited with the clock still. Then exactly one of these happens,
//! the first that can, and the page comes to rest again: a subresource arrives, a frame is drawn,
//! a realm takes a step (due timers, a message, a result, a request), or the clock moves.

use std::time::{Duration, Instant};

use super::{
    gateway::address_of,
    halt::{Halt, Result},
    stage::Stage,
    turns::{Act, Place, Scene},
};

/// The clock moves by whole frames. A realm runs the timers inside one at their own times.
const FRAME: u64 = 16;
/// A page that only runs a frame loop gets this many frames at a time, once it has done so for as long.
const STRIDE: u64 = 8;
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

/// One call of `settle`.
struct Stretch {
    /// The page time at which it ends.
    until: u64,
    /// When the clock last moved.
    since: Instant,
    listened: Duration,
    redirects: usize,
    /// How many frames in a row had timers and nothing else.
    plain_frames: u64,
    /// What it last waited for.
    awaited: Vec<String>,
    /// The requests that a service worker took, and that the clock has gone on without.
    overtaken: Vec<String>,
}

enum Next {
    Look,
    Act(Place, Act),
    Done,
}

impl Stage {
    pub async fn settle(&mut self, duration: Duration) -> Result<()> {
        let mut stretch = Stretch {
            until: self.time + duration.as_millis() as u64,
            since: Instant::now(),
            listened: Duration::ZERO,
            redirects: 0,
            plain_frames: 0,
            awaited: Vec::new(),
            overtaken: Vec::new(),
        };
        let mut planned = None;
        while stretch.since.elapsed() <= self.job.timing.timeout {
            let Some(scene) = self.scene_at_rest(planned.take(), &mut stretch).await? else { continue };
            let next = match self.await_real_work(&scene, &mut stretch).await? {
                Some(next) => next,
                None => self.choose_move(&scene, &mut stretch).await?,
            };
            match next {
                Next::Look => {}
                Next::Act(place, act) => planned = Some((place, act)),
                Next::Done => return Ok(()),
            }
        }
        Err(self.never_settled(&stretch.awaited))
    }

    /// Makes the planned move and looks. `None` if something loaded meanwhile, or still does.
    async fn scene_at_rest(
        &mut self,
        planned: Option<(Place, Act)>,
        stretch: &mut Stretch,
    ) -> Result<Option<Scene>> {
        stretch.awaited = self.loading();
        let requests = self.traffic.log().requests;
        let can_look = stretch.awaited.is_empty() || planned.is_some();
        let Some(scene) = (if can_look { self.take_turns(planned).await? } else { None }) else {
            tokio::time::sleep(POLL).await;
            return Ok(None);
        };
        if self.note_changes(&scene) && stretch.redirects < MOST_REDIRECTS {
            stretch.redirects += 1;
            stretch.until = stretch.until.max(self.time + self.job.timing.load.as_millis() as u64);
        }
        let is_stale = requests != self.traffic.log().requests
            || !self.loading().is_empty()
            || scene.iter().any(|(_, status)| status.fresh || status.stirred);
        Ok((!is_stale).then_some(scene))
    }

    /// `None` once nothing is left that takes real time.
    async fn await_real_work(&mut self, scene: &Scene, stretch: &mut Stretch) -> Result<Option<Next>> {
        let mut open = self.open_requests(scene);
        let at_gateway = self.traffic.awaited();
        let in_service_worker = at_gateway.is_empty() && scene.iter().any(|(place, _)| place.is_none());
        if in_service_worker && stretch.since.elapsed() > SERVICE_WORKER_PATIENCE {
            stretch.overtaken.extend(open.iter().map(|(_, name)| name.clone()));
        }
        if in_service_worker && (self.time < stretch.until || scene.iter().any(|(_, status)| status.ready)) {
            open.retain(|(_, name)| !stretch.overtaken.contains(name));
        }
        if open.is_empty() && self.release_subresource().await? {
            return Ok(Some(Next::Look));
        }
        let busy = scene.iter().filter_map(|(place, status)| Some((place.clone(), status.busy.clone()?)));
        let waits = open.into_iter().chain(at_gateway.into_iter().map(|name| (None, name))).chain(busy);
        let places: Vec<_>;
        (places, stretch.awaited) = waits.unzip();
        if let Some(place) = places.into_iter().next() {
            tokio::time::sleep(POLL).await;
            return Ok(Some(place.map_or(Next::Look, |place| Next::Act(place, Act::Wait))));
        }
        let Some(rest) = self.rest_of_silence().filter(|_| stretch.listened < LONGEST_LISTENING) else {
            return Ok(None);
        };
        stretch.listened += rest;
        tokio::time::sleep(rest).await;
        Ok(Some(Next::Look))
    }

    async fn choose_move(&mut self, scene: &Scene, stretch: &mut Stretch) -> Result<Next> {
        self.update_preloads(CALENDAR_SLACK).await?;
        let plain_frames = std::mem::take(&mut stretch.plain_frames);
        let ready = scene.iter().find(|(_, status)| status.ready);
        let finished = ready.is_none() && self.time >= stretch.until;
        // A window's first place is its top frame.
        for place in scene.iter().filter_map(|(place, _)| place.as_ref()) {
            let pane = &mut self.panes[place.0];
            if pane.owes_frame || (finished && pane.changed) {
                (pane.owes_frame, pane.changed) = (false, false);
                return Ok(Next::Act(place.clone(), Act::Draw));
            }
        }
        if let Some((place, _)) = ready {
            return Ok(place.clone().map_or(Next::Look, |place| Next::Act(place, Act::Step)));
        }
        if finished {
            return Ok(Next::Done);
        }

        let next = scene.iter().filter_map(|(_, status)| status.next).min().unwrap_or(stretch.until);
        stretch.plain_frames = if next <= self.time + 2 * FRAME { plain_frames + 1 } else { 0 };
        let stride = if stretch.plain_frames > STRIDE { STRIDE * FRAME } else { 1 };
        self.time = next.max(self.time + stride).next_multiple_of(FRAME).min(stretch.until);
        stretch.since = Instant::now();
        crate::log::set_page_time(self.time);
        Ok(match &scene[..] {
            [(Some(place), _)] => Next::Act(place.clone(), Act::Step),
            // All realms have to learn the time before one of them steps.
            _ => Next::Look,
        })
    }

    pub fn never_settled(&self, awaited: &[String]) -> Halt {
        let mut names: Vec<_> = awaited.iter().map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        Halt::not_run(if self.witness.is_flooded_with_dialogs() {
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
}
