//! Reads the values and errors that DevTools describes.

use serde_json::Value;

use crate::{
    browser::{
        Fault, Result,
        json::{describe, plain},
        witness::without_stack,
    },
    model::outcome::Problem,
};

/// The value in an answer to `Runtime.evaluate`.
pub fn value_of(mut answer: Value) -> Result<Value> {
    match answer.get("exceptionDetails") {
        Some(details) => Err(Fault::Threw(thrown(details))),
        None => Ok(answer.pointer_mut("/result/value").map(Value::take).unwrap_or_default()),
    }
}

pub fn problem_in(method: &str, params: &Value) -> Option<Problem> {
    match method {
        "Runtime.exceptionThrown" => Some(Problem::Page { message: thrown(&params["exceptionDetails"]) }),
        "Runtime.consoleAPICalled" if params["type"] == "error" || params["type"] == "assert" => {
            let parts: Vec<_> = params["args"].as_array()?.iter().map(describe).collect();
            Some(Problem::Console { message: without_stack(&parts.join(" ")) })
        }
        "Log.entryAdded" => {
            let entry = &params["entry"];
            let text = entry["text"].as_str()?;
            // The gateway reports requests, in the same words for every engine.
            let about_a_request = entry["source"] == "network" || text.contains("blocked by CORS policy");
            // A worker's own session has already reported what it passes on to its page.
            let is_echo = entry["source"] == "worker";
            // Our own scripts cause this in a sandboxed frame.
            let is_ours = text.starts_with("Blocked script execution in");
            let counts = entry["level"] == "error" && !(about_a_request || is_echo || is_ours);
            counts.then(|| Problem::Console { message: without_stack(text) })
        }
        _ => None,
    }
}

fn thrown(details: &Value) -> String {
    let text = details.get("exception").map_or_else(|| plain(&details["text"]), describe);
    without_stack(&text)
}
