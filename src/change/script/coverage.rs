//! Places the ranges that V8 reported on a script's units.

use std::collections::BTreeSet;

use super::program::{Program, TOP_LEVEL, UnitId};
use crate::model::usage::FunctionRange;

/// Which units may have run. A class or a declaration may have if the code around it did.
pub struct Coverage(Option<Vec<bool>>);

impl Coverage {
    pub fn new(program: Option<&Program>, ranges: Option<&BTreeSet<FunctionRange>>) -> Self {
        // V8 may turn asm.js into WebAssembly, whose functions it doesn't count.
        let program = program.filter(|program| !program.has_asm);
        Self(program.zip(ranges).and_then(|(program, ranges)| place(program, ranges)))
    }

    pub fn is_known(&self) -> bool {
        self.0.is_some()
    }

    pub fn ran(&self, unit: UnitId) -> bool {
        self.0.as_ref().is_none_or(|ran| ran[unit as usize])
    }
}

pub fn whole_range(program: &Program) -> FunctionRange {
    program.text.utf16_range(program.unit(TOP_LEVEL).span)
}

/// `None` if the ranges don't fit the script.
fn place(program: &Program, ranges: &BTreeSet<FunctionRange>) -> Option<Vec<bool>> {
    let mut ran = vec![false; program.units.len()];
    ran[TOP_LEVEL as usize] = true;
    for range in ranges {
        match program.functions.binary_search_by_key(range, |&(range, _)| range) {
            Ok(found) => ran[program.functions[found].1 as usize] = true,
            Err(_) if *range == whole_range(program) || is_class_initializer(program, range) => {}
            Err(_) => return None,
        }
    }
    for (id, unit) in program.units.iter().enumerate() {
        let parent_ran = ran[unit.parent as usize];
        if !unit.is_function() {
            ran[id] = parent_ran;
        } else if ran[id] && !parent_ran {
            return None;
        }
    }
    Some(ran)
}

/// Versions of V8 differ in where these start.
fn is_class_initializer(program: &Program, [_, end]: &FunctionRange) -> bool {
    program.initializer_ends.binary_search(end).is_ok()
}
