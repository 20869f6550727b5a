//! Plays a job's steps in order, and makes its outcome.

use std::{collections::BTreeMap, rc::Rc, sync::Arc, time::Duration};

use tracing::debug;

use super::{
    asset,
    blobs::Blobs,
    capture::{CaptureStep, Captured},
    checks,
    earlier::{EarlierStates, Visits},
    halt::{Halt, Result},
    input::{InputDevices, upload},
    locate, nearest, offers,
    page::{Page, Sampler, url_of},
    passwords::Passwords,
    script,
    scrub::scrub,
    usage,
};
use crate::{
    browser::{
        Navigation,
        input::Input,
        witness::{DialogAnswer, Witness},
    },
    model::{
        Digest,
        footprint::Footprint,
        gap::Gap,
        job::{Job, parse_instant},
        outcome::{Capture, Outcome, Problem, Stop, StopKind},
        protocol::Request,
        step::{Action, Area, ClockChange, Locator, Step},
    },
};

/// How long a page that has just failed gets for its picture.
const LAST_SHOT_LIMIT: Duration = Duration::from_secs(10);

pub enum Played {
    Done(Box<Outcome>),
    /// The job has to be played again, with these visits before this capture.
    Missed {
        capture: String,
        visits: Visits,
    },
    /// It was a rehearsal, and this request came in place of its job.
    Interrupted(Box<Request>),
}

pub struct Player<'a> {
    job: &'a Job,
    page: Page,
    devices: InputDevices,
    passwords: Passwords,
    witness: Arc<Witness>,
    blobs: Blobs,
    /// The HTTP error that the last `goto` expects of its address.
    expected_status: Option<u16>,
    /// What the step before a capture showed for a while.
    earlier: Option<Rc<EarlierStates>>,
    /// By capture.
    visits: &'a BTreeMap<String, Visits>,
    /// The blob of what the last state offers.
    offers: Option<Digest>,
    outcome: Outcome,
}

impl<'a> Player<'a> {
    pub fn new(
        job: &'a Job,
        visits: &'a BTreeMap<String, Visits>,
        page: Page,
        witness: Arc<Witness>,
        blobs: Blobs,
    ) -> Self {
        let passwords = Passwords::default();
        let devices = InputDevices::new(job.profile.touch, passwords.clone());
        let outcome = Outcome { rule_matches: vec![0; job.rules.len()], ..Outcome::default() };
        Self {
            job,
            page,
            devices,
            passwords,
            witness,
            blobs,
            expected_status: None,
            earlier: None,
            visits,
            offers: None,
            outcome,
        }
    }

    pub async fn play(mut self) -> anyhow::Result<Played> {
        for (index, step) in
            self.job.steps.iter().enumerate().take(self.job.trail_until.unwrap_or(usize::MAX))
        {
            // What follows the quote may be a password that is typed.
            debug!("step {}: {}", index + 1, step.label.split('"').next().unwrap_or_default());
            let played = match self.missed_before(step).await {
                Ok(Some(missed)) => return Ok(missed),
                Ok(None) => self.play_and_survey(index, step).await,
                Err(halt) => Err(halt),
            };
            if let Some(request) = self.page.directions().take_interruption() {
                return Ok(Played::Interrupted(Box::new(request)));
            }
            // A crash of the app explains whatever else went wrong.
            if let Err(halt) = self.page.backend_mut().check_processes().and(played) {
                let halt = nearest::suggest(&self.page, self.job, halt).await;
                self.outcome.stop = Some(self.stop_at(index, halt).await?);
                break;
            }
            if self.job.trail_until.is_some() {
                self.passwords.look_for_more(&self.page).await;
                let picture = self.picture(LAST_SHOT_LIMIT).await?;
                self.outcome.trail.push((self.passwords.words_for(step), picture));
            }
        }
        let mut coverage = None;
        if self.outcome.stop.as_ref().is_none_or(|stop| stop.kind != StopKind::NotRun) {
            self.passwords.look_for_more(&self.page).await;
            coverage = usage::ask(&self.page).await;
        }
        self.outcome.later_problems = self.close_record([]);
        let recorder = self.page.backend().traffic().recorder();
        self.outcome.footprint = recorder.read(Footprint::clone);
        usage::record(&mut self.outcome.footprint, &self.witness, coverage, &recorder.text_lengths());
        self.outcome.footprint.offers = self.offers;
        self.outcome.footprint.is_unsurveyed = self.job.skips_survey;
        scrub(&mut self.outcome, &self.job.rules, &self.passwords)?;
        Ok(Played::Done(Box::new(self.outcome)))
    }

    /// Puts what the witness saw since the last capture into the footprint, and gives the problems.
    fn close_record(&self, gaps: impl IntoIterator<Item = Gap>) -> Vec<Problem> {
        let mut seen = self.witness.take();
        seen.gaps.extend(gaps);
        self.page.backend().traffic().recorder().end_capture(seen.effects, seen.gaps);
        seen.problems
    }

    async fn stop_at(&self, step: usize, Halt { kind, reason }: Halt) -> anyhow::Result<Stop> {
        let limit = if kind == StopKind::NotRun { LAST_SHOT_LIMIT / 10 } else { LAST_SHOT_LIMIT };
        let screenshot = self.picture(limit).await?;
        Ok(Stop { step, kind, reason, screenshot, log: self.page.backend().app().log() })
    }

    /// The screen as it stands, if a page is shown and answers in time.
    async fn picture(&self, limit: Duration) -> anyhow::Result<Option<Digest>> {
        if !self.page.is_shown() {
            return Ok(None);
        }
        match tokio::time::timeout(limit, self.page.windows().current().screenshot()).await {
            Ok(Ok(png)) => Ok(Some(self.blobs.put(&png)?)),
            _ => Ok(None),
        }
    }

    async fn is_unavailable(&self, step: &Step) -> Result<bool> {
        let Some(reason) = step.unavailable.as_ref().filter(|_| self.page.is_shown()) else {
            return Ok(false);
        };
        let on_screen = Locator { text: Some(reason.clone()), ..Locator::default() };
        Ok(locate::find(&self.page, &on_screen, false).await?.count > 0)
    }

    /// Samples a step that leads to a capture of the page, with only checks between. A `wait` asks to skip time.
    fn watch_for_earlier_states(&mut self, index: usize) {
        let only_looks = |step: &Step| step.asserts() || matches!(step.action, Action::Story);
        let (step, later) = (&self.job.steps[index], &self.job.steps[index + 1..]);
        let acts = !only_looks(step) && !matches!(step.action, Action::Capture { .. } | Action::Wait { .. });
        let sampler = match later.iter().find(|step| !only_looks(step)).map(|step| &step.action) {
            Some(Action::Capture { name, area: Area::Page, .. }) if acts => {
                let earlier = Rc::new(EarlierStates::new(
                    self.job,
                    name,
                    self.blobs.clone(),
                    self.visits.get(name).cloned(),
                ));
                Some(self.earlier.insert(earlier).clone() as Rc<dyn Sampler>)
            }
            _ => None,
        };
        self.page.set_sampler(sampler);
    }

    async fn missed_before(&self, step: &Step) -> Result<Option<Played>> {
        let (Action::Capture { name, .. }, Some(earlier)) = (&step.action, &self.earlier) else {
            return Ok(None);
        };
        Ok(earlier.missed(&self.page).await?.map(|visits| Played::Missed { capture: name.clone(), visits }))
    }

    async fn collect_effects(&self) -> Result<()> {
        Ok(self.page.in_time(self.page.windows().context().collect_effects()).await?)
    }

    /// An explored state takes a scenario's steps without its captures, so the survey comes before a last capture
    /// scrolls the page.
    async fn play_and_survey(&mut self, index: usize, step: &Step) -> Result<()> {
        if let Some(explored) = self.job.explored.filter(|explored| explored.first_step == index) {
            self.page.begin_exploring(explored);
        }
        let is_last = index + 1 == self.job.steps.len();
        if is_last && matches!(step.action, Action::Capture { .. }) {
            self.survey().await?;
            return self.play_step(index, step).await;
        }
        self.play_step(index, step).await?;
        if is_last { self.survey().await } else { Ok(()) }
    }

    async fn survey(&mut self) -> Result<()> {
        if self.page.is_shown() && !self.job.skips_survey {
            self.offers = Some(offers::survey(&self.page, self.job, &self.passwords, &self.blobs).await?);
        }
        Ok(())
    }

    async fn play_step(&mut self, index: usize, step: &Step) -> Result<()> {
        if self.is_unavailable(step).await? {
            self.outcome.unavailable.push(index);
            return Ok(());
        }
        self.watch_for_earlier_states(index);
        let page = &mut self.page;
        match &step.action {
            Action::Goto { url, status } => self.goto(url, *status).await?,
            Action::Reload => page.navigate(Navigation::Reload).await?,
            Action::Back => page.navigate(Navigation::Back).await?,
            Action::Forward => page.navigate(Navigation::Forward).await?,
            Action::Wait { duration } => page.settle(*duration).await?,
            Action::Capture { name, area, blank } => {
                let (expected_status, is_last) = (self.expected_status, index + 1 == self.job.steps.len());
                let (passwords, earlier) = (&self.passwords.clone(), self.earlier.take());
                let (may_be_blank, earlier) = (*blank, earlier.as_deref());
                let before = self.job.steps[..index].last();
                return self
                    .capture(CaptureStep {
                        name,
                        area,
                        may_be_blank,
                        expected_status,
                        is_last,
                        follows_hover: matches!(before, Some(Step { action: Action::Hover { .. }, .. })),
                        passwords,
                        earlier,
                    })
                    .await;
            }
            Action::Expect(expectation) => checks::expect(page, expectation).await?,
            Action::Readback(readback) => checks::readback(page, readback).await?,
            Action::Sent(request) => checks::sent(page, request).await?,
            Action::Dialog { accept, text } => {
                self.witness.answer_next_dialog(DialogAnswer { accept: *accept, text: text.clone() });
            }
            Action::InitScript { script } => page.scheduler().add_init_script(script),
            Action::Hold { name, request } => page.backend().traffic().open().hold(name, request),
            Action::ReadStories => self.outcome.stories = Some(script::read_stories(page).await?),
            Action::Asset(query) => {
                let shot = self.outcome.captures.last().and_then(|capture| capture.shots.first());
                let observed = asset::measure(page, &self.blobs, query, shot.map(|shot| shot.pixels)).await?;
                self.outcome.assets.push(observed);
            }
            action => {
                self.act(action).await?;
                self.page.draw_and_settle(self.job.timing.action).await?;
            }
        }
        self.collect_effects().await
    }

    /// The steps after which the page gets its time for an action.
    async fn act(&mut self, action: &Action) -> Result<()> {
        let Self { page, devices, job, .. } = self;
        match action {
            Action::Click { target, button, count } => devices.click(page, target, *button, *count).await,
            Action::Tap { target } => devices.tap(page, target).await,
            Action::Hover { target } => devices.hover(page, target, false).await.map(drop),
            Action::Focus { target } => devices.focus(page, target).await,
            Action::MouseDown { target } => devices.mouse_down(page, target).await,
            Action::MouseUp => devices.send(page, [Input::Up]).await,
            Action::Drag { target, to } => devices.drag(page, target, to).await,
            Action::Wheel { target, by } => devices.wheel(page, target.as_ref(), *by).await,
            Action::SelectText { target, text } => devices.select_text(page, target, text).await,
            Action::Choose { target, option } => devices.choose(page, target, option).await,
            Action::Upload { target, files } => upload(page, job, target, files).await,
            Action::Type { text } => devices.type_text(page, text).await,
            Action::Fill { target, text } => devices.fill(page, target, text).await,
            Action::Press { keys } => devices.press(page, keys).await,
            Action::Call { target, call } => devices.call(page, target, call).await,
            Action::Mouse(step) => devices.use_mouse(page, step).await,
            Action::Key { key, down } => devices.move_key(page, key, *down).await,
            Action::Paste { text } => devices.paste(page, text).await,
            Action::Resize { viewport } => {
                Ok(page.in_time(page.windows().current().resize(*viewport)).await?)
            }
            Action::Window { name } => page.switch_window(name).await,
            Action::Clock(change) => set_clock(page, change).await,
            Action::Eval { script } => script::eval(page, script).await,
            Action::Story => script::await_story(page).await,
            Action::Run { command, background } => {
                page.backend_mut().run_helper(command, (!background).then_some(job.timing.timeout)).await
            }
            Action::Release { name } => {
                let nothing = || format!("the hold {name:?} caught no request");
                let release = async |page: &mut Page| {
                    Ok(page.backend().traffic().open().release(name).then_some(()).ok_or_else(nothing))
                };
                page.wait_for(StopKind::Behaviour, release).await
            }
            _ => unreachable!("`play_step` takes the others"),
        }
    }

    async fn capture(&mut self, step: CaptureStep<'_>) -> Result<()> {
        self.passwords.look_for_more(&self.page).await;
        let Captured { capture, gaps, rule_matches } =
            step.take(&mut self.page, &mut self.devices, self.job, &self.blobs).await?;
        self.outcome.rule_matches.iter_mut().zip(rule_matches).for_each(|(total, more)| *total += more);
        self.collect_effects().await?;
        let problems = self.close_record(gaps);
        self.outcome.captures.push(Capture { problems, ..capture });
        Ok(())
    }

    async fn goto(&mut self, path: &str, expected: Option<u16>) -> Result<()> {
        self.expected_status = expected;
        // A pointer that stayed would hover whatever the new page puts under it.
        self.devices.leave(&mut self.page).await?;
        self.page.navigate(Navigation::To(&url_of(path)?)).await?;
        let Some(expected) = expected else { return Ok(()) };
        let (address, status) = self.page.document_status().await?;
        if status != Some(expected) {
            let got = status.map_or("nothing".into(), |status| status.to_string());
            return Err(Halt::behaviour(format!("{address} should answer {expected}, and answered {got}")));
        }
        self.witness.withdraw(&Problem::Http { method: "GET".into(), address, status: expected });
        Ok(())
    }
}

async fn set_clock(page: &mut Page, change: &ClockChange) -> Result<()> {
    let read = |instant: &str| parse_instant(instant.trim().trim_matches('"')).map_err(Halt::behaviour);
    let calendar = match change {
        ClockChange::By { milliseconds } => page.scheduler().calendar() + milliseconds,
        ClockChange::To { instant } => read(instant)?.as_millisecond(),
        ClockChange::FromServer { url, pointer } => {
            let answer = checks::ask_server(page, url, None, pointer.as_deref()).await?;
            read(&answer.map_err(|fault| Halt::behaviour(format!("{url} {fault}")))?)?.as_millisecond()
        }
    };
    page.scheduler().set_calendar(calendar);
    Ok(())
}
