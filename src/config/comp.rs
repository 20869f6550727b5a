//! `[[comp]]`: a page and the approved picture that it is checked against.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{error::Checked, sequences::Sequences, step::StepSpec, values::At};
use crate::model::{comp::Comp, plan::Plan};

#[derive(Deserialize, JsonSchema)]
pub(super) struct CompSpec {
    #[serde(default)]
    steps: Vec<At<StepSpec>>,
}

pub(super) fn comps(specs: Vec<At<CompSpec>>, sequences: &Sequences, _: &Plan) -> Checked<Vec<Comp>> {
    let Some(spec) = specs.first() else { return Ok(Vec::new()) };
    sequences.steps(&spec.steps)?;
    Err(spec.mistake("comps are not built yet"))
}
