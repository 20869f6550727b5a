//! Why an outcome can't be carried to another build, for `--explain`.

use crate::model::Digest;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Obstacle {
    pub reason: String,
    /// The body on the new build that is to blame.
    pub body: Option<Digest>,
    /// The line and column in that body, from 0.
    pub position: Option<[u32; 2]>,
}

impl Obstacle {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), ..Self::default() }
    }

    /// Names the rule or the function.
    pub(super) fn at(self, label: String, positions: [Option<[u32; 2]>; 2]) -> Self {
        Self { reason: format!("{}: {label}", self.reason), position: positions[1], ..self }
    }
}
