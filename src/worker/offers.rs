//! Surveys the last state of a job for exploring.

use serde_json::json;

use super::{blobs::Blobs, halt::Result, page::Page, passwords::Passwords};
use crate::model::{Digest, job::Job, offers::Offers};

/// Gives the blob of the page's `Offers`.
pub async fn survey(page: &Page, job: &Job, passwords: &Passwords, blobs: &Blobs) -> Result<Digest> {
    let (inspector, mut all) = (page.inspector(), None::<Offers>);
    for frame in inspector.all_frames().await?.into_iter().filter(|frame| frame.visible) {
        let offers = inspector.call(&frame.id, "offers", json!([job.rules, job.avoided])).await?;
        match &mut all {
            Some(all) => all.add_frame(offers),
            None => all = Some(offers),
        }
    }
    let mut all = all.unwrap_or_default();
    // A form that is sent with GET leaves its password in the address, and in links that are made from it.
    passwords.conceal_in_query(&mut all.address);
    all.links.iter_mut().for_each(|link| passwords.conceal_in_query(&mut link.address));
    Ok(blobs.put(json!(all).to_string().as_bytes())?)
}
