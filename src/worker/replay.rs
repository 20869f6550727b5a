//! Puts a job's recorded requests to the app, one after another, with no browser.

use std::{collections::BTreeMap, fs, net::SocketAddr, sync::Arc};

use anyhow::Result;

use super::{app::App, blobs::Blobs, gateway::Traffic};
use crate::model::{
    footprint::{Exchange, Footprint},
    job::Job,
    outcome::Outcome,
    protocol::Setup,
};

/// The outcome's footprint has the exchanges up to the first whose answer has another status, or doesn't come.
pub async fn replay(
    setup: &Arc<Setup>,
    gateway: SocketAddr,
    job: Job,
    requests: Vec<Exchange>,
) -> Result<Outcome> {
    let mut app = App::start(setup, job.now, gateway)?;
    app.ready().await?;
    let (limit, blobs) = (job.timing.timeout, Blobs::new(&setup.scratch)?);
    let traffic = Traffic::new(setup.clone(), Arc::new(job), app.port(), Arc::default(), blobs);
    let (mut exchanges, mut tags) = (Vec::new(), BTreeMap::new());
    for mut old in requests {
        // A browser would send back the tag that this build gave it.
        for [name, value] in old.sent.iter_mut().flat_map(|sent| &mut sent.headers) {
            if let Some(tag) = tags.get(value).filter(|_| name == "if-none-match") {
                value.clone_from(tag);
            }
        }
        let body = old.sent.as_ref().and_then(|sent| sent.body).map(|body| fs::read(app.file(body)));
        let answered =
            tokio::time::timeout(limit, traffic.repeat(&old, body.transpose()?.unwrap_or_default())).await;
        let status = |exchange: &Exchange| exchange.answer.as_ref().map(|answer| answer.status);
        let Ok(Ok(new)) = answered else { break };
        if status(&new) != status(&old) {
            break;
        }
        tags.extend(tag_of(&old).zip(tag_of(&new)));
        exchanges.push(new);
    }
    if app.crash(false).is_some() {
        exchanges.clear();
    }
    Ok(Outcome { footprint: Footprint { exchanges, ..Footprint::default() }, ..Outcome::default() })
}

fn tag_of(exchange: &Exchange) -> Option<String> {
    let [_, tag] = exchange.answer.as_ref()?.headers.iter().find(|[name, _]| name == "etag")?;
    Some(tag.clone())
}
