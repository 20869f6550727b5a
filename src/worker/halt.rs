//! Why a scenario ends early.

use crate::{browser::Fault, model::outcome::StopKind};

#[derive(Debug)]
pub struct Halt {
    pub kind: StopKind,
    pub reason: String,
}

pub type Result<T, E = Halt> = std::result::Result<T, E>;

impl Halt {
    pub fn behaviour(reason: impl Into<String>) -> Self {
        Self { kind: StopKind::Behaviour, reason: reason.into() }
    }

    pub fn not_run(reason: impl Into<String>) -> Self {
        Self { kind: StopKind::NotRun, reason: reason.into() }
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        let kind = match fault {
            Fault::Threw(_) | Fault::Closed => StopKind::Behaviour,
            Fault::Unsupported(_) => StopKind::Unsupported,
            Fault::Gone | Fault::Broken(_) => StopKind::NotRun,
        };
        Self { kind, reason: fault.to_string() }
    }
}

/// Trouble of the worker's own, such as a full disk, says nothing about the page.
impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::not_run(format!("{error:#}"))
    }
}

impl From<std::io::Error> for Halt {
    fn from(error: std::io::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}
