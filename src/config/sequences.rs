//! Named sequences of steps, and their unfolding where a step says `use`.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use super::{
    checks,
    error::{Checked, Document, Mistake},
    step::StepSpec,
    values::At,
    verbs::{self, Meaning},
};
use crate::model::step::Step;

const MAX_STEPS: usize = 1000;
const MAX_DEPTH: usize = 16;

pub(super) type SequencesSpec = BTreeMap<String, At<Vec<At<StepSpec>>>>;

#[derive(Default)]
pub(super) struct Sequences(BTreeMap<String, Sequence>);

struct Sequence {
    document: Arc<Document>,
    steps: Vec<At<Meaning>>,
}

impl Sequences {
    pub fn add(&mut self, specs: &SequencesSpec, document: &Arc<Document>) -> Checked<()> {
        for (name, steps) in specs {
            if steps.is_empty() {
                return Err(steps.mistake(format!("the sequence {name:?} has no steps")));
            }
            let sequence = Sequence { document: document.clone(), steps: meanings(steps)? };
            if self.0.insert(name.clone(), sequence).is_some() {
                return Err(steps.mistake(format!("there is already a sequence named {name:?}")));
            }
        }
        Ok(())
    }

    /// The steps, with each sequence in its place.
    pub fn steps(&self, specs: &[At<StepSpec>]) -> Checked<Vec<Step>> {
        Ok(self.unfold_all(specs)?.0)
    }

    /// The steps of a whole scenario, each of which must be able to follow those before it.
    pub fn ordered_steps(&self, specs: &[At<StepSpec>]) -> Checked<Vec<Step>> {
        let (steps, spans) = self.unfold_all(specs)?;
        checks::order(&steps).map_err(|(index, message)| Mistake::new(spans[index].clone(), message))?;
        Ok(steps)
    }

    /// Each step, and the span of the written step that it came from.
    fn unfold_all(&self, specs: &[At<StepSpec>]) -> Checked<(Vec<Step>, Vec<Range<usize>>)> {
        let (mut steps, mut spans) = (Vec::new(), Vec::new());
        for written in meanings(specs)? {
            self.unfold(&written, &[], &mut steps)?;
            spans.resize(steps.len(), written.span);
        }
        Ok((steps, spans))
    }

    fn unfold(&self, written: &At<Meaning>, inside: &[&str], steps: &mut Vec<Step>) -> Checked<()> {
        let name = match &written.value {
            Meaning::Use(name) => name.as_str(),
            Meaning::Step(_) if steps.len() == MAX_STEPS => {
                return Err(written.mistake(format!("a scenario has at most {MAX_STEPS} steps: split it")));
            }
            Meaning::Step(step) => {
                steps.push(Step::clone(step));
                return Ok(());
            }
        };
        let Some(sequence) = self.0.get(name) else {
            return Err(written
                .mistake(format!("no sequence is named {name:?}"))
                .suggest(name, self.0.keys()));
        };
        let chain = [inside, &[name]].concat();
        if inside.contains(&name) {
            return Err(written.mistake(format!("the sequence {name:?} uses itself: {}", chain.join(" → "))));
        }
        if chain.len() > MAX_DEPTH {
            return Err(written.mistake(format!("sequences nest at most {MAX_DEPTH} deep")));
        }
        let unfolded = sequence.steps.iter().try_for_each(|step| self.unfold(step, &chain, steps));
        unfolded.map_err(|mistake| mistake.within(&sequence.document))
    }
}

fn meanings(specs: &[At<StepSpec>]) -> Checked<Vec<At<Meaning>>> {
    specs
        .iter()
        .map(|spec| Ok(At { value: spec.blame(verbs::meaning(spec))?, span: spec.span.clone() }))
        .collect()
}
