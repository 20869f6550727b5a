//! States that come and go before a capture, such as a toast or a carousel's first slide.
//!
//! Nothing says that a state is about to go. So each is shot while a timer or an animation could still
//! end it, and the shot is kept if the state is gone by the capture.

use std::{cell::RefCell, collections::HashSet};

use async_trait::async_trait;
use serde_json::json;

use super::{
    blobs::Blobs,
    camera::Camera,
    halt::Result,
    page::{Page, Sampler},
    views::{Recorded, Views},
};
use crate::model::job::Job;

pub struct EarlierStates {
    job: Job,
    /// The capture that they lead up to.
    capture: String,
    blobs: Blobs,
    samples: RefCell<Vec<Sample>>,
}

struct Sample {
    /// See `page/inspector/looks.js`.
    looks: HashSet<String>,
    recorded: Recorded,
}

impl EarlierStates {
    pub fn new(job: &Job, capture: &str, blobs: Blobs) -> Self {
        Self { job: job.clone(), capture: capture.into(), blobs, samples: RefCell::default() }
    }

    /// The states that showed something which neither the page as it stands, nor a later one of them, does.
    pub async fn gone(&self, page: &Page) -> Result<Vec<Recorded>> {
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
        Ok(samples.into_iter().rev().map(|sample| sample.recorded).collect())
    }
}

#[async_trait(?Send)]
impl Sampler for EarlierStates {
    async fn sample(&self, page: &mut Page) -> Result<()> {
        let looks = visible_looks(page).await?;
        let count = self.samples.borrow().len();
        if self.samples.borrow().iter().any(|sample| looks.is_subset(&sample.looks)) {
            return Ok(());
        }
        let camera = Camera::new(self.blobs.clone(), &self.job, &self.capture);
        let views = Views::begin(page, &self.job.rules, camera, format!("earlier {}", count + 1)).await?;
        let recorded = views.end(page).await?;
        self.samples.borrow_mut().push(Sample { looks, recorded });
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
