//! The steps that judge: `expect` asks the page, and `readback` the server.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    gateway::address_of,
    halt::{Halt, Result},
    locate::Attempt,
    stage::Stage,
    steps::url_of,
    text::{fault_in, quote},
};
use crate::model::{
    outcome::StopKind,
    step::{Expectation, Readback, TextChecks, address_matches},
};

#[derive(Deserialize)]
struct Reading {
    text: String,
    /// Nothing hides it, though it may have no size.
    rendered: bool,
    value: Option<String>,
    attributes: BTreeMap<String, String>,
}

impl Reading {
    fn fault(&self, expected: &Expectation) -> Option<String> {
        let show = |value: Option<&String>| value.map_or("none".into(), |value| quote(value));
        let value = expected.value.as_ref().filter(|wanted| self.value.as_ref() != Some(wanted));
        let value = value
            .map(|wanted| format!("should have the value {wanted:?}, and has {}", show(self.value.as_ref())));
        let attribute =
            expected.attributes.iter().find(|(name, wanted)| self.attributes.get(name) != wanted.as_ref());
        let attribute = attribute.map(|(name, wanted)| {
            format!(
                "should have {} for {name}, and has {}",
                show(wanted.as_ref()),
                show(self.attributes.get(name))
            )
        });
        fault_in(&self.text, &expected.text).or(value).or(attribute)
    }
}

impl Stage {
    pub async fn expect(&mut self, expected: &Expectation) -> Result<()> {
        self.wait_for(StopKind::Behaviour, async |stage| Ok(stage.unmet(expected).await?.map_or(Ok(()), Err)))
            .await
    }

    pub async fn address(&self) -> Result<String> {
        self.inspect(&self.top_frame().await?.id, "address", json!([])).await
    }

    async fn unmet(&self, expected: &Expectation) -> Result<Option<String>> {
        if let Some(pattern) = &expected.url {
            let address = self.address().await?;
            if !address_matches(pattern, &address) {
                return Ok(Some(format!("the address should be {pattern}, and is {address}")));
            }
        }
        let Some(locator) = &expected.target else { return Ok(None) };
        let matches = self.find(locator, false).await?;
        if let Some(count) = expected.count.filter(|count| *count != matches.count) {
            return Ok(Some(format!(
                "{locator} should have {count} visible matches, and has {}",
                matches.count
            )));
        }
        let reads = expected.text != TextChecks::default()
            || expected.value.is_some()
            || !expected.attributes.is_empty();
        let should_be_hidden = expected.visible == Some(false) || expected.count == Some(0);
        let target = match matches.target {
            Ok(_) if should_be_hidden => return Ok(Some(format!("{locator} should not be visible"))),
            Err(_) if should_be_hidden && !reads => return Ok(None),
            // A hidden field has a value and attributes, and an empty element has a text.
            Err(_) if reads && expected.visible != Some(true) => self.find(locator, true).await?.target,
            target => target,
        };
        Ok(match target {
            Ok(frame) => {
                let reading: Reading = self.inspect(&frame.id, "readTarget", json!([])).await?;
                let unseen = !reading.rendered && !should_be_hidden && expected.text != TextChecks::default();
                unseen
                    .then(|| "is not visible".into())
                    .or_else(|| reading.fault(expected))
                    .map(|fault| format!("{locator} {fault}"))
            }
            Err(reason) => Some(reason),
        })
    }

    pub async fn readback(&mut self, wanted: &Readback) -> Result<()> {
        self.wait_for(StopKind::Readback, async |stage| {
            let text = stage.ask_server(&wanted.url, wanted.status, wanted.pointer.as_deref()).await?;
            let fault = text.map(|text| fault_in(&text, &wanted.text)).unwrap_or_else(Some);
            Ok(fault.map_or(Ok(()), |fault| Err(format!("{} {fault}", wanted.url))))
        })
        .await
    }

    /// The answer to a GET with the browser's cookies, or the value at a JSON pointer in it.
    pub async fn ask_server(
        &self,
        path: &str,
        status: Option<u16>,
        pointer: Option<&str>,
    ) -> Result<Attempt<String>> {
        let url = url_of(path)?;
        let cookies = self.in_time(self.context.cookies(&url)).await?;
        let cookies: Vec<_> = cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let (address, cookies) = (address_of(&url), cookies.join("; "));
        let answer =
            tokio::time::timeout(self.job.timing.timeout, self.traffic.read(&address, &cookies)).await;
        let late = |_| Halt::not_run(format!("still unanswered after {}: GET {address}", self.limit()));
        Ok(
            match answer
                .map_err(late)?
                .map(|(status, body)| (status, String::from_utf8_lossy(&body).into_owned()))
            {
                Err(error) => Err(format!("gave no answer: {error}")),
                Ok((got, body)) if status.map_or(!(200..300).contains(&got), |status| status != got) => {
                    Err(format!("answered {got}: {}", quote(&body)))
                }
                Ok((_, body)) => pointer.map_or(Ok(body.clone()), |pointer| value_at(&body, pointer)),
            },
        )
    }
}

fn value_at(body: &str, pointer: &str) -> Attempt<String> {
    let whole: Value = serde_json::from_str(body).map_err(|_| format!("is not JSON: {}", quote(body)))?;
    let value = whole.pointer(pointer).ok_or_else(|| format!("has nothing at {pointer}: {}", quote(body)))?;
    Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}
