//! A `capture` step: the viewport as it stands, all that scrolling reaches, and the DOM.

use std::{collections::BTreeSet, time::Duration};

use super::{
    blobs::Blobs,
    camera::Camera,
    earlier::EarlierStates,
    halt::Result,
    input::InputDevices,
    meaning::Purpose,
    page::Page,
    passwords::Passwords,
    tour::Tour,
    views::{Recorded, Views},
};
use crate::{
    browser::input::Input,
    model::{Digest, footprint::Footprint, gap::Gap, job::Job, outcome::Capture, step::Area},
};

pub struct CaptureStep<'a> {
    pub name: &'a str,
    pub area: &'a Area,
    pub may_be_blank: bool,
    /// The HTTP error that the last `goto` expects of its address.
    pub expected_status: Option<u16>,
    /// No step follows, so the page need not be put back as it was.
    pub is_last: bool,
    /// The pointer was put on an element to see what that does. After a click it rests on whatever came there.
    pub follows_hover: bool,
    pub passwords: &'a Passwords,
    pub earlier: Option<&'a EarlierStates>,
}

pub struct Captured {
    /// With no problems yet.
    pub capture: Capture,
    pub gaps: BTreeSet<Gap>,
    pub rule_matches: Vec<usize>,
}

impl CaptureStep<'_> {
    pub async fn take(
        &self,
        page: &mut Page,
        devices: &mut InputDevices,
        job: &Job,
        blobs: &Blobs,
    ) -> Result<Captured> {
        let mut gaps = BTreeSet::from_iter(page.scheduler().gaps());
        reveal_declared_roots(page).await?;
        let earlier = match self.earlier {
            Some(earlier) => earlier.gone(page).await?,
            None => Vec::new(),
        };
        let mut camera = Camera::new(blobs.clone(), self.name);
        let needs_tour = camera.aim(page, self.area).await?;
        let (_, status) = page.document_status().await?;
        let pointer = devices.pointer(page);

        let purpose = if needs_tour { Purpose::Tour } else { Purpose::View };
        let mut views = Views::begin(page, job, camera, "viewport".into(), purpose).await?;
        if let Some(at) = pointer.at.filter(|_| self.follows_hover) {
            views.add_cursor(page, at).await?;
        }
        let mut scrolled = false;
        if needs_tour {
            let toured = Tour::run(page, devices, &mut views, job.provocation).await?;
            gaps.extend(toured.gaps);
            scrolled = toured.scrolled;
        }
        let Recorded { film, mut dom, mut meaning, gaps: unseen, mut rule_matches } = views.end(page).await?;
        gaps.extend(unseen);
        let blank = !self.may_be_blank && film.shows_nothing(page).await?;
        if scrolled && !self.is_last {
            devices.send(page, pointer.at.map(Input::Move)).await?;
            page.settle(job.timing.action).await?;
        }

        let mut shots = film.shots;
        for state in earlier {
            shots.extend(state.film.shots);
            dom.extend("earlier", state.dom.lines());
            meaning
                .iter_mut()
                .zip(&state.meaning)
                .for_each(|(meaning, earlier)| meaning.add_earlier(earlier));
            gaps.extend(state.gaps);
            rule_matches.iter_mut().zip(state.rule_matches).for_each(|(most, here)| *most = here.max(*most));
        }
        let moving = page.backend().traffic().recorder().read(Footprint::moving_media);
        dom.add_section("media that move", moving.iter().map(Digest::short));
        let (meaning, unread) = match meaning {
            Some(meaning) => {
                meaning.into_text(page, self.passwords).await.map(|(text, gap)| (Some(text), gap))?
            }
            None => (None, None),
        };
        gaps.extend(unread);
        let capture = Capture {
            name: self.name.into(),
            shots,
            dom: blobs.put(dom.into_text(self.passwords).as_bytes())?,
            meaning: meaning.map(|text| blobs.put(text.as_bytes())).transpose()?,
            problems: Vec::new(),
            blank,
            http_error: status.filter(|status| *status >= 400 && Some(*status) != self.expected_status),
        };
        Ok(Captured { capture, gaps, rule_matches })
    }
}

/// No script sees a closed shadow root that the parser attached, so the engine has to hand it over.
async fn reveal_declared_roots(page: &mut Page) -> Result<()> {
    let declares_any =
        |footprint: &Footprint| footprint.answers().any(|(_, answer)| answer.declares_shadow_roots);
    if page.backend().traffic().recorder().read(declares_any) {
        page.in_time(page.windows().current().reveal_closed_roots()).await?;
        page.settle(Duration::ZERO).await?;
    }
    Ok(())
}
