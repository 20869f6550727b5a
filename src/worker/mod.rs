//! The worker: it owns one side's app, the gateway and a browser, and runs one job at a time.

mod app;
mod asset;
mod backend;
mod blobs;
mod camera;
mod capture;
mod chain;
mod checks;
mod data;
mod deadline;
mod directions;
mod dom;
mod earlier;
mod gateway;
mod geometry;
mod halt;
mod hosting;
mod input;
mod inspector;
mod locate;
mod meaning;
mod nearest;
mod offers;
mod page;
mod parent;
mod passwords;
mod player;
mod replay;
mod scheduler;
mod script;
mod scrub;
mod services;
mod shell;
mod text;
mod tour;
mod usage;
mod views;
mod windows;
mod writable;

use std::{collections::BTreeMap, rc::Rc, sync::Arc, time::Duration};

use anyhow::{Context as _, Result, anyhow};
use tokio::io::{AsyncBufReadExt, BufReader};

pub use self::gateway::inline_script;
use self::{
    app::{App, fresh_folder},
    backend::Backend,
    blobs::Blobs,
    directions::Directions,
    earlier::Visits,
    gateway::{Gateway, Traffic},
    halt::Halt,
    page::Page,
    player::{Played, Player},
    scheduler::Scheduler,
    windows::Windows,
};
use crate::{
    browser::{self, Browser, Context, Launch, witness::Witness},
    model::{
        outcome::{Outcome, Stop, StopKind},
        profile::Profile,
        protocol::{Reply, Request, Setup},
        step::Action,
    },
};

const LAUNCH_LIMIT: Duration = Duration::from_secs(60);
const CLOSE_LIMIT: Duration = Duration::from_secs(10);

/// Answers requests on standard input until it closes.
pub async fn serve() -> Result<()> {
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    let Some(setup) = lines.next_line().await? else { return Ok(()) };
    let setup: Arc<Setup> = Arc::new(serde_json::from_str(&setup)?);
    if let Some(filter) = &setup.log {
        crate::log::start(filter, || parent::LogLines)?;
    }
    let mut worker = Worker { gateway: Gateway::start().await?, browser: None, setup, previous: None };
    while let Some(line) = lines.next_line().await? {
        let reply = worker.answer(serde_json::from_str(&line)?).await;
        parent::send(&reply.unwrap_or_else(|error| Reply::Failed { reason: format!("{error:#}") }))?;
    }
    Ok(())
}

struct Worker {
    setup: Arc<Setup>,
    /// What it had before it went on to this build.
    previous: Option<Arc<Setup>>,
    gateway: Gateway,
    browser: Option<Box<dyn Browser>>,
}

impl Worker {
    async fn answer(&mut self, request: Request) -> Result<Reply> {
        match request {
            Request::Capture(job) => self.capture(Directions::of(*job)).await,
            Request::Rehearse(job) => self.capture(Directions::for_rehearsal(*job)).await,
            Request::Replay { job, requests } => {
                replay::replay(&self.setup, self.gateway.address(), *job, requests)
                    .await
                    .map(|outcome| Reply::Captured(Box::new(outcome)))
            }
            Request::Seed { command, now, timeout } => {
                app::seed(&self.setup, &command, now, timeout).await.map(|exports| Reply::Seeded { exports })
            }
            Request::Migrate { now } => {
                app::migrate(&self.setup, now).map(|()| Reply::Seeded { exports: BTreeMap::new() })
            }
            Request::Launch(profile) => self.take_browser(&profile).await.map(|browser| {
                self.browser = Some(browser);
                Reply::Ready
            }),
            Request::Serve(site) => {
                self.previous = Some(self.setup.clone());
                Arc::make_mut(&mut self.setup).site = site;
                Ok(Reply::Ready)
            }
            Request::ServePrevious => {
                let previous = self.previous.as_mut().context("the worker has served no other build")?;
                std::mem::swap(&mut self.setup, previous);
                Ok(Reply::Ready)
            }
            Request::Host(job) => {
                hosting::host(&self.setup, self.gateway.address(), *job).await.map(|never| match never {})
            }
        }
    }

    async fn capture(&mut self, directions: Directions) -> Result<Reply> {
        let (directions, mut visits) = (Rc::new(directions), BTreeMap::new());
        loop {
            match self.play(&directions, &visits).await? {
                Ok(Played::Done(outcome)) => return Ok(Reply::Captured(outcome)),
                Ok(Played::Missed { capture, visits: more }) => _ = visits.insert(capture, more),
                Ok(Played::Interrupted(request)) => return Box::pin(self.answer(*request)).await,
                Err(no_engine) => return Ok(Reply::NoEngine { reason: format!("{no_engine:#}") }),
            }
        }
    }

    /// The inner error says why the engine would not start.
    async fn play(
        &mut self,
        directions: &Rc<Directions>,
        visits: &BTreeMap<String, Visits>,
    ) -> Result<Result<Played>> {
        let job = directions.job();
        let mut app = App::start(&self.setup, job.now, self.gateway.address())?;
        let browser = match self.take_browser(&job.profile).await {
            Ok(browser) => browser,
            Err(error) => return Ok(Err(error)),
        };
        app.ready().await?;

        let witness = Arc::new(Witness::default());
        let blobs = Blobs::new(&self.setup.scratch)?;
        let traffic = Arc::new(Traffic::new(
            self.setup.clone(),
            job.clone(),
            app.port(),
            witness.clone(),
            blobs.clone(),
        ));
        let _serving = self.gateway.serve(traffic.clone());
        let script = scheduler::realm_script(job);
        let context = browser.open(&job.profile, &script, witness.clone()).await;
        let context: Arc<dyn Context> =
            context.with_context(|| format!("{} would not open a window", job.profile.engine))?.into();

        let mut played =
            match open_page(directions, context.clone(), witness.clone(), Backend::new(traffic, app)).await {
                Ok(page) => Player::new(job, visits, page, witness, blobs).play().await?,
                Err(Halt { kind, reason }) => {
                    let stop = Stop { step: 0, kind, reason, screenshot: None, log: String::new() };
                    Played::Done(Box::new(Outcome { stop: Some(stop), ..Outcome::default() }))
                }
            };
        let mut sound = true;
        if let Played::Done(outcome) = &mut played {
            outcome.browser = browser.info();
            // After a hang or a crash, only a new browser is known to be sound.
            sound = outcome.stop.as_ref().is_none_or(|stop| stop.kind != StopKind::NotRun);
        }
        if sound && matches!(tokio::time::timeout(CLOSE_LIMIT, context.close()).await, Ok(Ok(()))) {
            self.browser = Some(browser);
        }
        Ok(Ok(played))
    }

    async fn take_browser(&mut self, profile: &Profile) -> Result<Box<dyn Browser>> {
        if let Some(browser) = self.browser.take().filter(|browser| browser.suits(profile)) {
            return Ok(browser);
        }
        tracing::debug!("starting {}", profile.engine);
        let launch = Launch {
            tools: &self.setup.tools,
            profile,
            proxy: self.gateway.address(),
            folder: &fresh_folder(&self.setup, "browser")?,
            sandboxed: self.setup.sandboxed,
        };
        let late = |_| {
            anyhow!("{} didn't start within {}", profile.engine, humantime::format_duration(LAUNCH_LIMIT))
        };
        tokio::time::timeout(LAUNCH_LIMIT, browser::launch(launch)).await.map_err(late)?
    }
}

async fn open_page(
    directions: &Rc<Directions>,
    context: Arc<dyn Context>,
    witness: Arc<Witness>,
    backend: Backend,
) -> Result<Page, Halt> {
    let job = directions.job();
    if !job.skips_coverage {
        context.start_coverage();
    }
    // A provocation is about frames that come by themselves.
    if job.provocation.is_none() && !job.steps.iter().any(|step| matches!(step.action, Action::Window { .. }))
    {
        context.draw_on_demand();
    }
    let windows = Windows::open(context, witness, job.timing.timeout).await?;
    if !job.state.cookies.is_empty() {
        windows.deadline().meet(windows.context().set_cookies(&job.state.cookies)).await?;
    }
    let scheduler = Scheduler::new(job, backend.traffic().open().clone());
    Ok(Page::new(directions.clone(), windows, scheduler, backend))
}
