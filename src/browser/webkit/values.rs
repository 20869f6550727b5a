//! Reads the values and errors that WebKit's inspector describes.

use serde_json::Value;

use crate::{
    browser::{
        Fault, Result,
        json::{describe, items, text},
        witness::without_stack,
    },
    model::outcome::Problem,
};

/// The result or the error in a message that answers a command.
pub fn answer_in(mut message: Value) -> Result<Value> {
    let Some(error) = message["error"]["message"].as_str() else { return Ok(message["result"].take()) };
    let lost = [
        "Missing injected script",
        "Could not find object",
        "Missing node",
        "Missing frame",
        "Missing worker",
    ];
    if lost.iter().any(|sign| error.contains(sign)) {
        Err(Fault::Gone)
    } else {
        Err(Fault::Broken(format!("WebKit said: {error}")))
    }
}

/// The value in an answer to `Runtime.evaluate`.
pub fn result_of(mut answer: Value) -> Result<Value> {
    if answer["wasThrown"] == true {
        Err(Fault::Threw(describe(&answer["result"])))
    } else {
        Ok(answer["result"].take())
    }
}

pub fn problem_in(message: &Value) -> Option<Problem> {
    let said = text(&message["text"]);
    // The gateway reports requests, in the same words for every engine.
    let about_a_request = message["source"] == "network"
        || ["due to access control checks", "by Access-Control-Allow-Origin"]
            .iter()
            .any(|sign| said.contains(sign));
    // Our own scripts cause this in each frame whose scripts are off.
    let about_us = said.starts_with("Blocked script execution in");
    if message["level"] != "error" || about_a_request || about_us {
        return None;
    }
    if message["source"] == "javascript" {
        return Some(Problem::Page { message: without_stack(said) });
    }
    let parts: Vec<_> = items(&message["parameters"]).iter().map(describe).collect();
    Some(Problem::Console {
        message: without_stack(&if parts.is_empty() { said.into() } else { parts.join(" ") }),
    })
}
