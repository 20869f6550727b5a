//! The running page, as steps meet it: they can look at it, navigate it, and let its time pass.

use std::{
    cell::RefCell,
    rc::Rc,
    time::{Duration, Instant},
};

use async_trait::async_trait;

use serde_json::Value;
use url::Url;

use super::{
    backend::Backend,
    directions::Directions,
    halt::{Halt, Result},
    inspector::Inspector,
    scheduler::{Outlook, Progress, Purpose, Scheduler},
    windows::Windows,
};
use crate::{
    browser::{self, FrameId, Navigation, World},
    model::{
        job::{Explored, ORIGIN, Timing, address_of},
        outcome::StopKind,
        step::Locator,
    },
};

/// How long the server or a helper gets to act in real time before page time passes.
const HEAD_START: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(25);
const FIRST_SLICE: Duration = Duration::from_millis(100);

/// A thing, or why it isn't there yet.
pub type Attempt<T> = std::result::Result<T, String>;

/// Looks at the page once in each second of a long stretch of page time.
#[async_trait(?Send)]
pub trait Sampler {
    async fn sample(&self, page: &mut Page, outlook: Outlook) -> Result<()>;
}

pub struct Page {
    timing: Timing,
    directions: Rc<Directions>,
    windows: Windows,
    scheduler: Scheduler,
    backend: Backend,
    sampler: Option<Rc<dyn Sampler>>,
    waits_for_targets: bool,
    /// The locator of the last search, if nothing matched it.
    unmatched: RefCell<Option<Locator>>,
}

pub fn url_of(path: &str) -> Result<String> {
    let url = Url::parse(ORIGIN).and_then(|origin| origin.join(path));
    url.map(String::from).map_err(|error| Halt::behaviour(format!("{path:?} is no address: {error}")))
}

impl Page {
    pub fn new(directions: Rc<Directions>, windows: Windows, scheduler: Scheduler, backend: Backend) -> Self {
        Self {
            timing: directions.job().timing,
            directions,
            windows,
            scheduler,
            backend,
            sampler: None,
            waits_for_targets: true,
            unmatched: None.into(),
        }
    }

    pub fn note_unmatched(&self, locator: Option<&Locator>) {
        self.unmatched.replace(locator.cloned());
    }

    pub fn unmatched(&self) -> Option<Locator> {
        self.unmatched.borrow().clone()
    }

    pub fn begin_exploring(&mut self, explored: Explored) {
        self.waits_for_targets = false;
        self.backend.traffic().begin_exploring(explored);
    }

    pub fn timing(&self) -> Timing {
        self.timing
    }

    pub fn directions(&self) -> &Directions {
        &self.directions
    }

    pub fn windows(&self) -> &Windows {
        &self.windows
    }

    pub fn inspector(&self) -> Inspector<'_> {
        Inspector::new(&self.windows)
    }

    pub fn scheduler(&mut self) -> &mut Scheduler {
        &mut self.scheduler
    }

    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    pub fn backend_mut(&mut self) -> &mut Backend {
        &mut self.backend
    }

    pub fn is_shown(&self) -> bool {
        self.windows.shows_page(self.windows.current_id())
    }

    /// Awaits a call into the browser, within the job's time limit.
    pub async fn in_time<T>(&self, call: impl Future<Output = browser::Result<T>>) -> browser::Result<T> {
        self.windows.deadline().meet(call).await
    }

    /// The cookies that the browser would send there.
    pub async fn cookie_header(&self, url: &str) -> Result<String> {
        let cookies = self.in_time(self.windows.context().cookies(url)).await?;
        Ok(Vec::from_iter(cookies.iter().map(|(name, value)| format!("{name}={value}"))).join("; "))
    }

    /// Evaluates in the page's own world.
    pub async fn evaluate(&self, frame: &FrameId, expression: &str) -> browser::Result<Value> {
        self.in_time(self.windows.current().evaluate(frame, World::Main, expression)).await
    }

    pub async fn switch_window(&mut self, name: &str) -> Result<()> {
        self.windows.switch_to(name).await
    }

    pub async fn settle(&mut self, duration: Duration) -> Result<()> {
        // The sampler may settle too, and must not be called from there.
        let sampler = self.sampler.take();
        let mut stretch = self
            .scheduler
            .begin(duration, if sampler.is_some() { Purpose::Sampling } else { Purpose::Resting });
        while let Progress::Paused(outlook) = self.scheduler.run(&mut self.windows, &mut stretch).await? {
            if let Some(sampler) = sampler.as_ref().filter(|_| self.is_shown()) {
                sampler.sample(self, outlook).await?;
            }
        }
        self.sampler = sampler;
        Ok(())
    }

    pub fn set_sampler(&mut self, sampler: Option<Rc<dyn Sampler>>) {
        self.sampler = sampler;
    }

    /// Settles after something that the page learns of in its next frame, such as a scroll.
    pub async fn draw_and_settle(&mut self, duration: Duration) -> Result<()> {
        self.scheduler.request_frame(self.windows.current_id());
        self.settle(duration).await
    }

    /// The same, at a scroll position that is only passed through.
    pub async fn draw_and_pass(&mut self, duration: Duration) -> Result<()> {
        self.scheduler.request_frame(self.windows.current_id());
        let mut stretch = self.scheduler.begin(duration, Purpose::Passing);
        self.scheduler.run(&mut self.windows, &mut stretch).await.map(drop)
    }

    /// Comes before input or a script, either of which may open a document.
    pub async fn prepare_for_action(&mut self) -> Result<()> {
        self.scheduler.request_frame(self.windows.current_id());
        self.scheduler.prepare_for_navigation(&self.windows).await
    }

    pub async fn navigate(&mut self, navigation: Navigation<'_>) -> Result<()> {
        self.scheduler.prepare_for_navigation(&self.windows).await?;
        match tokio::time::timeout(self.timing.timeout, self.windows.current().navigate(navigation)).await {
            Ok(started) => started?,
            Err(_) => return Err(self.scheduler.why_unsettled(&self.windows, &[]).await),
        }
        self.windows.note_navigation();
        self.settle(self.timing.load).await
    }

    /// The address that the window's document came from, and the status that it came with.
    pub async fn document_status(&self) -> Result<(String, Option<u16>)> {
        let address = address_of(&self.inspector().call_on_top::<String>("loadedFrom").await?);
        let status = self.backend.traffic().recorder().read(|footprint| footprint.document_status(&address));
        Ok((address, status))
    }

    /// Repeats an attempt while anything can still change. Page time passes in growing slices, so
    /// the attempt succeeds at the same page time in every run.
    pub async fn wait_for<T>(
        &mut self,
        kind: StopKind,
        mut attempt: impl AsyncFnMut(&mut Self) -> Result<Attempt<T>>,
    ) -> Result<T> {
        let (start, limit, mut passed) = (Instant::now(), self.timing.timeout, Duration::ZERO);
        loop {
            let reason = match attempt(self).await? {
                Ok(found) => return Ok(found),
                Err(reason) if self.waits_for_targets => reason,
                Err(reason) => return Err(Halt { kind, reason }),
            };
            self.backend.check_processes()?;
            let real_limit = if passed < limit { HEAD_START.min(limit / 2) } else { limit };
            if self.backend.may_act() && start.elapsed() < real_limit {
                tokio::time::sleep(POLL).await;
                self.settle(Duration::ZERO).await?;
            } else if passed < limit {
                let slice = FIRST_SLICE.max(passed / 4);
                passed += slice;
                self.settle(slice).await?;
            } else {
                return Err(Halt { kind, reason: format!("{reason} (waited {})", self.windows.deadline()) });
            }
        }
    }
}
