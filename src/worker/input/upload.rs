//! Gives files of the project to a file input.

use std::fs;

use anyhow::Context;
use camino::Utf8Path;

use crate::{
    browser::scripts::INSPECT,
    model::{job::Job, step::Locator},
    worker::{halt::Result, locate::await_target, page::Page},
};

pub async fn upload(page: &mut Page, job: &Job, target: &Locator, files: &[String]) -> Result<()> {
    // File inputs are often hidden behind a label.
    let frame = await_target(page, target, true).await?;
    let folder = page.backend().app().temporary().join("uploads");
    fs::create_dir_all(&folder)?;
    let mut copies = Vec::new();
    for name in files {
        let digest = job.files.get(name).with_context(|| format!("the job lacks {name}"))?;
        let copy = folder.join(Utf8Path::new(name).file_name().unwrap_or("file"));
        fs::write(&copy, fs::read(page.backend().app().file(*digest))?)?;
        fs::File::open(&copy)?.set_modified(job.now.try_into().context("the clock is out of range")?)?;
        copies.push(copy);
    }
    Ok(page
        .in_time(page.windows().current().set_files(&frame.id, &format!("{INSPECT}.target()"), &copies))
        .await?)
}
