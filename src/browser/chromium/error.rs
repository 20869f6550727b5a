//! Chromium's errors. Nearly all have one code, so they are known by their whole message.

use serde_json::Value;

use crate::browser::{Fault, Result};

#[derive(Debug, PartialEq)]
pub enum Error {
    /// The document or worker that the command was for has been replaced, or has ended.
    DocumentGone,
    /// The page or worker has closed or crashed. An event says which.
    TargetGone,
    /// Another window in the same process, and so of the same profile, has set the locale or zone.
    AlreadyOverridden,
    Refused(String),
}

impl Error {
    pub fn from_message(message: String) -> Self {
        match message.trim_end_matches('.') {
            "Cannot find context with specified id"
            | "Cannot find default execution context"
            | "Cannot find execution context with given executionContextId"
            | "Execution context was destroyed"
            | "Execution context is detached"
            | "Execution was terminated"
            | "Inspected target navigated or closed"
            | "Not attached to an active page"
            | "Promise was collected"
            | "uniqueContextId not found" => Self::DocumentGone,
            "Session with given id not found" | "Target crashed" => Self::TargetGone,
            "Another locale override is already in effect" | "Timezone override is already in effect" => {
                Self::AlreadyOverridden
            }
            _ => Self::Refused(message),
        }
    }

    pub fn into_answer(self) -> Result<Value> {
        match self {
            Self::DocumentGone | Self::TargetGone => Err(Fault::Gone),
            Self::AlreadyOverridden => Ok(Value::Null),
            Self::Refused(message) => Err(Fault::Broken(format!("Chromium said: {message}"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_that_only_mentions_a_context_is_no_navigation() {
        let answer = |message: &str| Error::from_message(message.into()).into_answer();
        assert_eq!(answer("Execution context was destroyed."), Err(Fault::Gone));
        assert_eq!(answer("Session with given id not found."), Err(Fault::Gone));
        for message in ["Failed to find browser context for id 7", "Failed to create browser context."] {
            assert_eq!(answer(message), Err(Fault::Broken(format!("Chromium said: {message}"))));
        }
    }
}
