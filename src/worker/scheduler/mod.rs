//! The scheduler owns page time. It lets the page run for a stretch of it, one thing after another.
//!
//! Whatever takes real time is awaited with the clock still. Then exactly one of these happens,
//! the first that can, and the page comes to rest again: a subresource arrives, a frame is drawn,
//! a realm takes a step (due timers, a message, a result, a request), or the clock moves.

mod preloads;
#[cfg(test)]
mod tests;
mod turns;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use futures::future::join_all;

pub use self::preloads::realm_script;
use self::{
    preloads::Preloads,
    turns::{Act, Place, Status, Statuses, Turn},
};
use super::{
    gateway::OpenRequests,
    halt::{Halt, Result},
    windows::{WindowId, Windows},
};
use crate::{
    browser::World,
    log,
    model::{
        gap::{Gap, GapKind},
        job::{Job, Timing, address_of},
    },
};

/// The clock moves by whole frames. A realm runs the timers inside one at their own times.
const FRAME: u64 = 16;
/// The most frames that a page gets at a time while it only runs a frame loop. The stride doubles up to this.
const LONGEST_STRIDE: u64 = 8;
const POLL: Duration = Duration::from_millis(1);
/// Nothing says when a server has finished pushing. An open channel counts as done once it has
/// been silent for this long, and one settling waits for that no longer than `LONGEST_LISTENING`.
const SILENCE: Duration = Duration::from_millis(200);
const LONGEST_LISTENING: Duration = Duration::from_secs(2);
/// A service worker may answer only after a timer. The clock moves on once it has had this long.
const SERVICE_WORKER_PATIENCE: Duration = Duration::from_secs(1);
/// Whole frames, and less than a second, so that a state which stands for a second meets a pause.
const BETWEEN_PAUSES: u64 = 62 * FRAME;
/// How many documents in a row each get the time of a load.
const MOST_REDIRECTS: usize = 10;
/// How far behind the calendar a document may start that the page itself goes to.
const CALENDAR_SLACK: i64 = 250;

pub struct Scheduler {
    timing: Timing,
    requests: OpenRequests,
    preloads: Preloads,
    /// Page milliseconds since the scenario began.
    time: u64,
    /// The page's calendar in Unix milliseconds, less `time`.
    calendar_offset: i64,
    /// The windows that wait for a frame to be drawn.
    owed_frames: BTreeSet<WindowId>,
    /// The windows that changed since they were last drawn.
    changed: BTreeSet<WindowId>,
    /// The limits that cut the last settling short.
    gaps: BTreeMap<GapKind, String>,
}

/// A stretch of page time that is under way.
pub struct Stretch {
    /// The page time at which it ends.
    until: u64,
    /// When it next pauses, if it does.
    pause: Option<u64>,
    ends_drawn: bool,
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
    Stop(Progress),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Resting,
    /// It also pauses in each second after which more is due.
    Sampling,
    /// Nothing is shot at its end, so what changed need not be drawn.
    Passing,
}

/// What may yet change a page that is paused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlook {
    OnlyFrameLoop,
    TimerOrAnimation,
}

#[derive(Debug, PartialEq)]
pub enum Progress {
    Paused(Outlook),
    Done,
}

impl Scheduler {
    pub fn new(job: &Job, requests: OpenRequests) -> Self {
        log::set_page_time(0);
        Self {
            timing: job.timing,
            requests,
            preloads: Preloads::new(job.state.clone()),
            time: 0,
            calendar_offset: job.now.as_millisecond(),
            owed_frames: BTreeSet::new(),
            changed: BTreeSet::new(),
            gaps: BTreeMap::new(),
        }
    }

    /// In Unix milliseconds.
    pub fn calendar(&self) -> i64 {
        self.calendar_offset + self.time as i64
    }

    /// No timer runs for the time that is skipped.
    pub fn set_calendar(&mut self, calendar: i64) {
        self.calendar_offset = calendar - self.time as i64;
    }

    /// Has the window drawn before its page goes on, as it needs after input or a scroll.
    pub fn request_frame(&mut self, window: WindowId) {
        self.owed_frames.insert(window);
    }

    pub fn add_init_script(&mut self, script: &str) {
        self.preloads.add_script(script);
    }

    /// Comes before anything that may open a document, so that it starts at the exact time.
    pub async fn prepare_for_navigation(&mut self, windows: &Windows) -> Result<()> {
        self.preloads.update(windows, self.calendar(), 0).await
    }

    /// Why the page may not have been at rest when the last settling ended.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        self.gaps.iter().map(|(kind, detail)| Gap::new(*kind, detail))
    }

    pub fn begin(&mut self, duration: Duration, purpose: Purpose) -> Stretch {
        self.gaps.clear();
        Stretch {
            until: self.time + duration.as_millis() as u64,
            pause: (purpose == Purpose::Sampling).then_some(self.time + BETWEEN_PAUSES),
            ends_drawn: purpose != Purpose::Passing,
            since: Instant::now(),
            listened: Duration::ZERO,
            redirects: 0,
            plain_frames: 0,
            awaited: Vec::new(),
            overtaken: Vec::new(),
        }
    }

    /// Lets page time pass, and returns with the page at rest.
    pub async fn run(&mut self, windows: &mut Windows, stretch: &mut Stretch) -> Result<Progress> {
        stretch.since = Instant::now();
        let mut planned = None;
        while stretch.since.elapsed() <= self.timing.timeout {
            let Some(statuses) = self.statuses_at_rest(windows, planned.take(), stretch).await? else {
                continue;
            };
            let next = match self.await_real_work(windows, &statuses, stretch).await? {
                Some(next) => next,
                None => {
                    self.preloads.update(windows, self.calendar(), CALENDAR_SLACK).await?;
                    self.choose_move(&statuses, stretch)
                }
            };
            match next {
                Next::Look => {}
                Next::Act(place, act) => planned = Some((place, act)),
                Next::Stop(progress) => return Ok(progress),
            }
        }
        Err(self.why_unsettled(windows, &stretch.awaited).await)
    }

    /// Makes the planned move and looks. `None` if something loaded meanwhile, or still does.
    async fn statuses_at_rest(
        &mut self,
        windows: &mut Windows,
        planned: Option<(Place, Act)>,
        stretch: &mut Stretch,
    ) -> Result<Option<Statuses>> {
        stretch.awaited = self.loading(windows);
        let begun = self.requests.begun();
        let can_look = stretch.awaited.is_empty() || planned.is_some();
        let (statuses, is_whole) =
            if can_look { self.take_turns(windows, planned).await? } else { Default::default() };
        // A realm tells of a change only once, so even a part of the answers counts.
        if self.note_changes(&statuses) {
            self.extend_for_new_document(stretch);
        }
        if !is_whole {
            _ = tokio::time::timeout(POLL, windows.current().end_of_a_load()).await;
            return Ok(None);
        }
        let is_stale = begun != self.requests.begun()
            || !self.loading(windows).is_empty()
            || statuses.iter().any(|(_, status)| status.fresh || status.sent_message);
        Ok((!is_stale).then_some(statuses))
    }

    /// Makes the move, then has every realm look. Also says whether all answered: a document may go away meanwhile.
    async fn take_turns(
        &mut self,
        windows: &mut Windows,
        planned: Option<(Place, Act)>,
    ) -> Result<(Statuses, bool)> {
        let turn = Turn { time: self.time, calendar: self.calendar() };
        let mut moved = None;
        if let Some((place, act)) = planned {
            let Some(status) = turn.give(windows, &place, act).await? else { return Ok(Default::default()) };
            moved = Some((place, status));
        }
        let places = turns::places(windows).await?;
        let shared = turn.give_to_shared_workers(windows).await?;
        if let Some((place, status)) = moved {
            if places.len() == 1 && shared.is_empty() {
                return Ok((vec![(Some(place), status)], true));
            }
            self.note_drawing(place.window, &status);
        }
        let answers = join_all(places.iter().map(|place| turn.give(windows, place, Act::Look))).await;
        let answers = answers.into_iter().collect::<Result<Vec<_>>>()?;
        let is_whole = answers.iter().all(Option::is_some);
        let answered =
            places.into_iter().zip(answers).filter_map(|(place, status)| Some((Some(place), status?)));
        Ok((answered.chain(shared).collect(), is_whole))
    }

    fn note_drawing(&mut self, window: WindowId, status: &Status) {
        self.owed_frames.extend((status.draw || status.fresh).then_some(window));
        self.changed.extend(status.changed.then_some(window));
    }

    /// Says whether a window has a new document.
    fn note_changes(&mut self, statuses: &Statuses) -> bool {
        let mut navigated = false;
        for (place, status) in statuses {
            let Some(Place { window, is_top, .. }) = *place else { continue };
            self.note_drawing(window, status);
            if is_top && status.fresh {
                self.preloads.count_document(window);
                navigated = true;
            }
        }
        navigated
    }

    fn extend_for_new_document(&mut self, stretch: &mut Stretch) {
        stretch.redirects += 1;
        stretch.pause = stretch.pause.map(|_| self.time + BETWEEN_PAUSES);
        if stretch.redirects <= MOST_REDIRECTS {
            stretch.until = stretch.until.max(self.time + self.timing.load.as_millis() as u64);
        } else {
            let detail =
                format!("the page reloaded or left by itself more than {MOST_REDIRECTS} times in a row");
            self.gaps.insert(GapKind::EndlessRedirect, detail);
        }
    }

    /// `None` once nothing is left that takes real time.
    async fn await_real_work(
        &mut self,
        windows: &Windows,
        statuses: &Statuses,
        stretch: &mut Stretch,
    ) -> Result<Option<Next>> {
        let mut open = self.open_requests(statuses);
        let at_gateway = self.requests.awaited();
        let in_service_worker = at_gateway.is_empty() && statuses.iter().any(|(place, _)| place.is_none());
        if in_service_worker && stretch.since.elapsed() > SERVICE_WORKER_PATIENCE {
            stretch.overtaken.extend(open.iter().map(|(_, name)| name.clone()));
        }
        let can_go_on = self.time < stretch.until || statuses.iter().any(|(_, status)| status.ready);
        if in_service_worker && can_go_on {
            open.retain(|(_, name)| !stretch.overtaken.contains(name));
        }
        if open.is_empty() && self.release_subresource(windows).await? {
            return Ok(Some(Next::Look));
        }
        let busy = statuses.iter().filter_map(|(place, status)| Some((place.clone(), status.busy.clone()?)));
        let waits = open.into_iter().chain(at_gateway.into_iter().map(|name| (None, name))).chain(busy);
        let places: Vec<_>;
        (places, stretch.awaited) = waits.unzip();
        if let Some(place) = places.into_iter().next() {
            tokio::time::sleep(POLL).await;
            return Ok(Some(place.map_or(Next::Look, |place| Next::Act(place, Act::Wait))));
        }
        Ok(self.listen(stretch).await.then_some(Next::Look))
    }

    /// Waits for the open channels to fall silent, and says whether it had to.
    async fn listen(&mut self, stretch: &mut Stretch) -> bool {
        let Some(rest) = self.requests.silence().and_then(|silence| SILENCE.checked_sub(silence)) else {
            return false;
        };
        if stretch.listened >= LONGEST_LISTENING {
            let detail = format!(
                "the server was still pushing on {} after {}. Have an `expect` step wait for the last that it sends",
                self.requests.channels().join(", "),
                humantime::format_duration(LONGEST_LISTENING)
            );
            self.gaps.insert(GapKind::EndlessStream, detail);
            return false;
        }
        stretch.listened += rest;
        tokio::time::sleep(rest).await;
        true
    }

    fn choose_move(&mut self, statuses: &Statuses, stretch: &mut Stretch) -> Next {
        let plain_frames = std::mem::take(&mut stretch.plain_frames);
        let ready = statuses.iter().find(|(_, status)| status.ready);
        let next = statuses.iter().filter_map(|(_, status)| status.next).min();
        // An action's one second needs no pause just before its end.
        let pause = stretch
            .pause
            .filter(|pause| pause + FRAME < stretch.until && next.is_some_and(|next| next <= stretch.until));
        let end = pause.unwrap_or(stretch.until);
        let finished = ready.is_none() && self.time >= end;
        // A window's first place is its top frame.
        for place in statuses.iter().filter_map(|(place, _)| place.as_ref()) {
            if self.owed_frames.remove(&place.window)
                || (finished && stretch.ends_drawn && self.changed.contains(&place.window))
            {
                self.changed.remove(&place.window);
                return Next::Act(place.clone(), Act::Draw);
            }
        }
        if let Some((place, _)) = ready {
            return place.clone().map_or(Next::Look, |place| Next::Act(place, Act::Step));
        }
        if finished {
            stretch.pause = stretch.pause.map(|_| self.time + BETWEEN_PAUSES);
            let is_timed = statuses.iter().any(|(_, status)| status.timed);
            let outlook = if is_timed { Outlook::TimerOrAnimation } else { Outlook::OnlyFrameLoop };
            return Next::Stop(pause.map_or(Progress::Done, |_| Progress::Paused(outlook)));
        }

        let next = next.unwrap_or(end);
        let mut stride = 1;
        if next <= self.time + 2 * FRAME {
            stride = stride.max(plain_frames.min(LONGEST_STRIDE) * FRAME);
            stretch.plain_frames = plain_frames + stride.div_ceil(FRAME);
        }
        self.time = next.max(self.time + stride).next_multiple_of(FRAME).min(end);
        log::set_page_time(self.time);
        stretch.since = Instant::now();
        match &statuses[..] {
            [(Some(place), _)] => Next::Act(place.clone(), Act::Step),
            // All realms have to learn the time before one of them steps.
            _ => Next::Look,
        }
    }

    /// Names what kept the page from coming to rest in time.
    pub async fn why_unsettled(&self, windows: &Windows, awaited: &[String]) -> Halt {
        let (limit, at_gateway) = (windows.deadline(), self.requests.awaited());
        let list = |names: &[String]| Vec::from_iter(BTreeSet::from_iter(names.iter().cloned())).join(", ");
        if !at_gateway.is_empty() {
            let cure = "If a request is meant to stay open, list it in long_polls";
            Halt::not_run(format!("still unanswered after {limit}: {}. {cure}", list(&at_gateway)))
        } else if is_hung(windows).await {
            limit.missed().into()
        } else if awaited.is_empty() {
            Halt::not_run(format!(
                "the page didn't come to rest within {limit}: its requests or messages never stop"
            ))
        } else {
            Halt::not_run(format!(
                "the page didn't come to rest within {limit}: it waits for {}",
                list(awaited)
            ))
        }
    }

    fn loading(&self, windows: &Windows) -> Vec<String> {
        let excused = self.requests.excused();
        let urls = windows.ids().into_iter().flat_map(|id| windows.get(id).loading());
        urls.map(|url| address_of(&url))
            .filter(|address| !excused.contains(&format!("GET {address}")))
            .collect()
    }

    /// The page's requests that have no answer and no excuse. One excuse covers one request.
    fn open_requests(&self, statuses: &Statuses) -> Vec<(Option<Place>, String)> {
        let mut excuses = self.requests.excused();
        let mut open = Vec::new();
        for (place, status) in statuses {
            for request in &status.open {
                let name = format!("{} {}", request.method, address_of(&request.url));
                match excuses.iter().position(|excuse| *excuse == name) {
                    Some(used) => drop(excuses.remove(used)),
                    None => open.push((place.clone(), name)),
                }
            }
        }
        open
    }

    async fn release_subresource(&mut self, windows: &Windows) -> Result<bool> {
        self.preloads.update(windows, self.calendar(), CALENDAR_SLACK).await?;
        for id in windows.ids() {
            if windows.get(id).release_next().await? {
                self.request_frame(id);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A page whose script never yields also seems to load for ever. This only chooses the message.
async fn is_hung(windows: &Windows) -> bool {
    const PATIENCE: Duration = Duration::from_secs(2);
    let window = windows.current();
    let answer = async { window.evaluate(window.frames().await.ok()?.first()?, World::Main, "0").await.ok() };
    tokio::time::timeout(PATIENCE, answer).await.is_err()
}
