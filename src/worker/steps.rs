//! Plays a job's steps in order, and makes its outcome.

use std::{mem, time::Duration};

use serde::Deserialize;
use url::Url;

use super::{
    actions::{chord, keystrokes},
    halt::{Halt, Result},
    stage::Stage,
};
use crate::{
    browser::{Fault, Navigation, World, input::Input, scripts::CONTROL, witness::DialogAnswer},
    model::{
        job::{ORIGIN, parse_instant},
        outcome::{Outcome, Problem, Stop, StopKind},
        step::{Action, ClockChange, Locator, Step},
    },
};

/// How long a page that has just failed gets for its picture.
const LAST_SHOT_LIMIT: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct Errand {
    done: bool,
    failure: Option<String>,
}

pub fn url_of(path: &str) -> Result<String> {
    let url = Url::parse(ORIGIN).and_then(|origin| origin.join(path));
    url.map(String::from).map_err(|error| Halt::behaviour(format!("{path:?} is no address: {error}")))
}

impl Stage {
    pub async fn play(&mut self) -> anyhow::Result<Outcome> {
        let job = self.job.clone();
        for (index, step) in job.steps.iter().enumerate() {
            let played = self.play_step(index, step).await;
            let played = match played {
                Ok(()) => self.in_time(self.context.collect_effects()).await.map_err(Halt::from),
                halted => halted,
            };
            // A crash of the app explains whatever else went wrong.
            if let Err(halt) = self.check_processes().and(played) {
                self.outcome.stop = Some(self.stop_at(index, halt).await?);
                break;
            }
        }
        let mut seen = self.witness.take();
        let flood = seen.gaps.into_iter().map(|gap| Problem::Page { message: gap.detail });
        seen.problems.extend(flood);
        self.outcome.later_problems = self.tidy_problems(seen.problems)?;
        let mut log = self.traffic.log();
        Ok(Outcome {
            reads: mem::take(&mut log.reads),
            served: mem::take(&mut log.served),
            ..mem::take(&mut self.outcome)
        })
    }

    pub fn check_processes(&self) -> Result<()> {
        let refused = mem::take(&mut self.traffic.log().refused);
        if let Some(code) = self.app.crash(refused) {
            return Err(Halt::not_run(format!("the app ended with exit code {code}")));
        }
        self.app.failed_helper().map_or(Ok(()), |failure| Err(Halt::behaviour(failure)))
    }

    async fn stop_at(&self, step: usize, Halt { kind, reason }: Halt) -> anyhow::Result<Stop> {
        let mut screenshot = None;
        if let Some(pane) = self.panes.get(self.current).filter(|pane| pane.visited) {
            let limit = if kind == StopKind::NotRun { LAST_SHOT_LIMIT / 10 } else { LAST_SHOT_LIMIT };
            if let Ok(Ok(png)) = tokio::time::timeout(limit, pane.window.screenshot()).await {
                screenshot = Some(self.blobs.put(&png)?);
            }
        }
        Ok(Stop { step, kind, reason, screenshot, log: self.app.log() })
    }

    async fn play_step(&mut self, index: usize, step: &Step) -> Result<()> {
        if self.panes.is_empty() {
            self.switch_window("main").await?;
            if !self.job.state.cookies.is_empty() {
                self.in_time(self.context.set_cookies(&self.job.state.cookies)).await?;
            }
        }
        if let Some(reason) = step.unavailable.as_ref().filter(|_| self.panes[self.current].visited) {
            let on_screen = Locator { text: Some(reason.clone()), ..Locator::default() };
            if self.find(&on_screen, false).await?.count > 0 {
                self.outcome.unavailable.push(index);
                return Ok(());
            }
        }
        let is_last = index + 1 == self.job.steps.len();
        match &step.action {
            Action::Goto { url, status } => self.goto(url, *status).await,
            Action::Reload => self.navigate(Navigation::Reload).await,
            Action::Back => self.navigate(Navigation::Back).await,
            Action::Wait { duration } => self.settle(*duration).await,
            Action::Capture { name, area, blank } => self.capture(name, area, *blank, is_last).await,
            Action::Expect(expectation) => self.expect(expectation).await,
            Action::Readback(readback) => self.readback(readback).await,
            Action::Dialog { accept, text } => {
                self.witness.answer_next_dialog(DialogAnswer { accept: *accept, text: text.clone() });
                Ok(())
            }
            Action::Hold { name, request } => {
                self.traffic.hold(name, request);
                Ok(())
            }
            Action::Asset(query) => self.measure_asset(query).await,
            action => {
                self.act(action).await?;
                self.pane().owes_frame = true;
                self.settle(self.job.timing.action).await
            }
        }
    }

    /// The steps after which the page gets its time for an action.
    async fn act(&mut self, action: &Action) -> Result<()> {
        match action {
            Action::Click { target, button, count } => self.click(target, *button, *count).await,
            Action::Tap { target } => self.tap(target).await,
            Action::Hover { target } => self.hover(target, false).await.map(drop),
            Action::MouseDown { target } => {
                self.point_at(target).await?;
                self.send([Input::Down]).await
            }
            Action::MouseUp => self.send([Input::Up]).await,
            Action::Drag { target, to } => self.drag(target, to).await,
            Action::Wheel { target, by } => self.wheel(target.as_ref(), *by).await,
            Action::SelectText { target, text } => self.select_text(target, text).await,
            Action::Choose { target, option } => self.choose(target, option).await,
            Action::Upload { target, files } => self.upload(target, files).await,
            Action::Type { text } => self.send(keystrokes(text)).await,
            Action::Fill { target, text } => self.fill(target, text).await,
            Action::Press { keys } => self.send(chord(keys)).await,
            Action::Paste { text } => Ok(self.in_time(self.window().paste(text)).await?),
            Action::Resize { viewport } => Ok(self.in_time(self.window().resize(*viewport)).await?),
            Action::Window { name } => self.switch_window(name).await,
            Action::Clock(change) => self.set_clock(change).await,
            Action::Eval { script } => self.eval(script).await,
            Action::Story => self.await_errand("storyState", "the story").await,
            Action::Run { command, background } => {
                let limit = (!background).then_some(self.job.timing.timeout);
                self.app.run_helper(command, limit).await.map_err(Halt::behaviour)?;
                self.traffic.log().stirred = Some(std::time::Instant::now());
                Ok(())
            }
            Action::Release { name } => {
                let nothing = || format!("the hold {name:?} caught no request");
                let release = async |stage: &mut Self| {
                    Ok(stage.traffic.release(name).then_some(()).ok_or_else(nothing))
                };
                self.wait_for(StopKind::Behaviour, release).await
            }
            _ => unreachable!("`play_step` takes the others"),
        }
    }

    async fn navigate(&mut self, navigation: Navigation<'_>) -> Result<()> {
        self.update_preloads(0).await?;
        let started = tokio::time::timeout(self.job.timing.timeout, self.window().navigate(navigation)).await;
        started.map_err(|_| self.never_settled(&self.traffic.awaited()))??;
        self.pane().visited = true;
        self.settle(self.job.timing.load).await
    }

    async fn goto(&mut self, path: &str, expected: Option<u16>) -> Result<()> {
        self.expected_status = expected;
        // A pointer that stayed would hover whatever the new page puts under it.
        if self.pane().pointer.is_some() {
            self.send([Input::Leave]).await?;
        }
        self.navigate(Navigation::To(&url_of(path)?)).await?;
        let Some(expected) = expected else { return Ok(()) };
        let (address, status) = self.document_status().await?;
        if status != Some(expected) {
            let got = status.map_or("nothing".into(), |status| status.to_string());
            return Err(Halt::behaviour(format!("{address} should answer {expected}, and answered {got}")));
        }
        self.witness.withdraw(&Problem::Http { method: "GET".into(), address, status: expected });
        Ok(())
    }

    /// The address that the window's document came from, and the status that it came with.
    pub async fn document_status(&self) -> Result<(String, Option<u16>)> {
        let url: String =
            self.inspect(&self.top_frame().await?.id, "loadedFrom", serde_json::json!([])).await?;
        let address = super::gateway::address_of(&url);
        let status = self.traffic.log().documents.get(&address).copied();
        Ok((address, status))
    }

    async fn set_clock(&mut self, change: &ClockChange) -> Result<()> {
        let instant = match change {
            ClockChange::By { milliseconds } => {
                self.calendar_offset += milliseconds;
                return Ok(());
            }
            ClockChange::To { instant } => instant.clone(),
            ClockChange::FromServer { url, pointer } => {
                let answer = self.ask_server(url, None, pointer.as_deref()).await?;
                answer.map_err(|fault| Halt::behaviour(format!("{url} {fault}")))?
            }
        };
        let instant = parse_instant(instant.trim().trim_matches('"')).map_err(Halt::behaviour)?;
        self.calendar_offset = instant.as_millisecond() - self.time as i64;
        Ok(())
    }

    async fn eval(&mut self, script: &str) -> Result<()> {
        self.update_preloads(0).await?;
        let top = self.top_frame().await?.id;
        let start = |body: String| format!("{CONTROL}.watchScript((async () => {body})())");
        let as_expression = start(format!("({}\n)", script.trim_end().trim_end_matches(';')));
        let mut started = self.in_time(self.window().evaluate(&top, World::Main, &as_expression)).await;
        // What the script throws is caught in the page, so this is a syntax error.
        if let Err(Fault::Threw(_)) = started {
            started = self
                .in_time(self.window().evaluate(&top, World::Main, &start(format!("{{{script}\n}}"))))
                .await;
        }
        if !matches!(started, Err(Fault::Gone)) {
            started?;
        }
        self.settle(Duration::ZERO).await?;
        self.await_errand("scriptState", "the script").await
    }

    async fn await_errand(&mut self, state: &str, what: &str) -> Result<()> {
        let call = format!("{CONTROL}.{state}()");
        let failure = self
            .wait_for(StopKind::Behaviour, async |stage| {
                let top = stage.top_frame().await?.id;
                let answer = stage.in_time(stage.window().evaluate(&top, World::Main, &call)).await?;
                let errand = Errand::deserialize(answer).map_err(anyhow::Error::from)?;
                Ok(if errand.done { Ok(errand.failure) } else { Err(format!("{what} didn't finish")) })
            })
            .await?;
        failure.map_or(Ok(()), |failure| Err(Halt::behaviour(format!("{what} failed: {failure}"))))
    }
}
