//! States that come and go before a capture, such as a toast or a carousel's first slide.
//!
//! Nothing says that a state is about to go. So each is shot while a timer or an animation could still
//! end it, and the shot is kept if the state is gone by the capture. Outside the viewport that would cost a
//! tour in each second, and a mere frame loop seldom ends a state. So these are only noted, and if one
//! goes, the job is played again, now knowing when and where to look.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashSet},
    time::Duration,
};

use async_trait::async_trait;
use serde_json::json;

use super::{
    blobs::Blobs,
    camera::Camera,
    halt::Result,
    meaning::Purpose,
    page::{Page, Sampler},
    scheduler::Outlook,
    views::{Recorded, Views},
};
use crate::model::job::Job;

/// By the number of a sample, the elements outside the viewport to shoot then.
pub type Visits = BTreeMap<usize, Vec<usize>>;

pub struct EarlierStates {
    job: Job,
    /// The capture that they lead up to.
    capture: String,
    blobs: Blobs,
    /// What a play before this one missed.
    visits: Option<Visits>,
    count: Cell<usize>,
    samples: RefCell<Vec<Sample>>,
    visited: RefCell<Vec<Recorded>>,
}

struct Sample {
    /// See `page/inspector/looks.js`.
    looks: HashSet<String>,
    /// `None` if it was only noted.
    recorded: Option<Recorded>,
}

impl EarlierStates {
    pub fn new(job: &Job, capture: &str, blobs: Blobs, visits: Option<Visits>) -> Self {
        let (count, samples, visited) = Default::default();
        Self { job: job.clone(), capture: capture.into(), blobs, visits, count, samples, visited }
    }

    /// What a second play has to visit, if something came and went unshot and this play is the first.
    pub async fn missed(&self, page: &Page) -> Result<Option<Visits>> {
        if self.visits.is_some() || self.count.get() == 0 {
            return Ok(None);
        }
        let missed: Vec<_> = page.inspector().call_on_top("missedOffScreen").await?;
        let has_unshot = || self.samples.borrow().iter().any(|sample| sample.recorded.is_none());
        if has_unshot() {
            self.keep_only_gone(page).await?;
        }
        Ok((!missed.is_empty() || has_unshot()).then(|| missed.into_iter().collect()))
    }

    async fn record(&self, page: &mut Page, label: String) -> Result<Recorded> {
        let camera = Camera::new(self.blobs.clone(), &self.capture);
        Views::begin(page, &self.job, camera, label, Purpose::Moment).await?.end(page).await
    }

    async fn visit(&self, page: &mut Page, element: usize, label: String) -> Result<()> {
        let top = page.inspector().top_frame().await?.id;
        page.inspector().call::<()>(&top, "visitElement", json!([element])).await?;
        page.draw_and_settle(Duration::ZERO).await?;
        let recorded = self.record(page, label).await?;
        self.visited.borrow_mut().push(recorded);
        page.inspector().call_on_top::<()>("endVisit").await?;
        page.draw_and_settle(Duration::ZERO).await
    }

    pub async fn gone(&self, page: &Page) -> Result<Vec<Recorded>> {
        self.keep_only_gone(page).await?;
        let recorded = self.samples.take().into_iter().filter_map(|sample| sample.recorded);
        Ok(recorded.chain(self.visited.take()).collect())
    }

    /// Keeps the samples that showed something which neither the page as it stands, nor a later one of them, does.
    async fn keep_only_gone(&self, page: &Page) -> Result<()> {
        let mut samples = self.samples.take();
        if !samples.is_empty() {
            let mut known = visible_looks(page).await?;
            samples.reverse();
            samples.retain(|sample| {
                let is_gone = !sample.looks.is_subset(&known);
                known.extend(sample.looks.iter().filter(|_| is_gone).cloned());
                is_gone
            });
        }
        samples.reverse();
        self.samples.replace(samples);
        Ok(())
    }
}

#[async_trait(?Send)]
impl Sampler for EarlierStates {
    async fn sample(&self, page: &mut Page, outlook: Outlook) -> Result<()> {
        let (looks, number) = (visible_looks(page).await?, self.count.get() + 1);
        self.count.set(number);
        if !self.samples.borrow().iter().any(|sample| looks.is_subset(&sample.looks)) {
            let recorded = match (outlook, &self.visits) {
                (Outlook::OnlyFrameLoop, None) => None,
                _ => Some(self.record(page, format!("earlier {number}")).await?),
            };
            self.samples.borrow_mut().push(Sample { looks, recorded });
        }
        let Some(visits) = &self.visits else {
            let top = page.inspector().top_frame().await?.id;
            return page.inspector().call(&top, "noteOffScreen", json!([number])).await;
        };
        for (element, place) in visits.get(&number).into_iter().flatten().zip(1..) {
            self.visit(page, *element, format!("earlier {number}, scrolled {place}")).await?;
        }
        Ok(())
    }
}

async fn visible_looks(page: &Page) -> Result<HashSet<String>> {
    let (inspector, mut looks) = (page.inspector(), HashSet::new());
    for frame in inspector.all_frames().await?.iter().filter(|frame| frame.visible) {
        looks.extend(inspector.call::<Vec<String>>(&frame.id, "visibleLooks", json!([])).await?);
    }
    Ok(looks)
}
