//! Decides whether a job would go the same way on a new build, by walking the code that it ran in both at once.
//!
//! The walk starts at the effects of each file's top level, which must match token for token. Where it meets two
//! bindings it pairs them, and goes on to their declarations. Where it meets two functions it compares what can be
//! seen of them from outside, and goes in if the old one ran. By induction over the old run, the new one then
//! takes the same steps, and never meets what the walk didn't.

mod files;
mod names;

use std::collections::{BTreeSet, HashSet};

use self::names::NameUse;
use super::{
    ScriptFile, Touch,
    build::{Build, Id, Origin},
    comparison::{Comparison, NEW, OLD, Pairs, both},
    coverage::{Coverage, whole_range},
    program::{SymbolId, Token},
};
use crate::{
    change::renames::Renames,
    model::usage::{FunctionRange, ScriptUse},
};

/// Whether a job that went as `used` on the old build would go just the same way on the new one. If so, gives
/// what it would use there.
///
/// `loaded` has every script that the job loaded, changed or not, old and new. `other_texts` has whatever else
/// may import one of them, from the old build: inline scripts and import maps, or simply whole documents. Mere
/// `src` and `href` attributes are best left out, since all exports of a module that is named there must stay.
/// `shows` says whether the job showed or sent a word.
pub fn carry(
    loaded: &[[ScriptFile; 2]],
    used: &ScriptUse,
    renames: &Renames,
    other_texts: &[&str],
    shows: &dyn Fn(&str) -> bool,
) -> Result<ScriptUse, Touch> {
    if loaded
        .iter()
        .all(|[old, new]| old.digest == new.digest && old.script.is_renamed_to(&new.script, renames))
    {
        return Ok(used.clone());
    }
    let builds = both(|side| Build::new(loaded.iter().map(|pair| Some(&pair[side])).collect()));
    let coverage =
        |[old, _]: &[ScriptFile; 2]| Coverage::new(old.script.program(), used.ran.get(&old.digest));
    let mut walk = Walk {
        loaded,
        used,
        shows,
        comparison: &Comparison { builds, renames },
        coverage: loaded.iter().map(coverage).collect(),
        symbols: Pairs::default(),
        units: Pairs::default(),
        pending: Vec::new(),
        declarations: Vec::new(),
        exposed: HashSet::new(),
        pending_exposed: Vec::new(),
        verbatim: HashSet::new(),
        name_use: NameUse::default(),
    };
    walk.start(other_texts)?;
    walk.finish()?;
    walk.translate()
}

struct Walk<'w> {
    loaded: &'w [[ScriptFile; 2]],
    used: &'w ScriptUse,
    shows: &'w dyn Fn(&str) -> bool,
    comparison: &'w Comparison<'w>,
    coverage: Vec<Coverage>,
    symbols: Pairs,
    units: Pairs,
    /// Units whose tokens are yet to be compared.
    pending: Vec<[Id; 2]>,
    declarations: Vec<[Id; 2]>,
    /// Modules whose exports may be read by name.
    exposed: HashSet<usize>,
    pending_exposed: Vec<usize>,
    /// Files in which code may find any binding by its name.
    verbatim: HashSet<usize>,
    name_use: NameUse,
}

impl Walk<'_> {
    fn finish(&mut self) -> Result<(), Touch> {
        loop {
            if let Some(units) = self.pending.pop() {
                self.compare(units)?;
            } else if let Some(file) = self.pending_exposed.pop() {
                self.compare_exports(file)?;
            } else {
                break;
            }
        }
        match self.declarations.iter().find(|&&units| !self.are_in_same_place(units)) {
            Some(&moved) => Err(self.touch(moved, 0)),
            None => self.check_names(),
        }
    }

    fn compare(&mut self, units: [Id; 2]) -> Result<(), Touch> {
        let file = units[OLD].file;
        let programs = self.comparison.programs(units);
        let [old, new] = both(|side| programs[side].tokens(units[side].index));
        for (at, (&a, &b)) in old.iter().zip(new).enumerate() {
            if !self.comparison.are_alike(programs, [a, b]) {
                return Err(self.touch(units, at));
            }
            let is_same = match [a, b] {
                [Token::Declares(a), Token::Declares(b)] | [Token::Refers(a), Token::Refers(b)] => {
                    self.pair_names(file, [a, b])
                }
                [Token::Nested(a), Token::Nested(b)] => {
                    self.pair_nested([a, b].map(|index| Id { file, index }))?;
                    true
                }
                [Token::Import, _] => {
                    self.expose_imported(file, old[at + 1]);
                    true
                }
                [Token::NameOf, _] => {
                    self.note_name_read(file, old[at + 1]);
                    true
                }
                _ => true,
            };
            if !is_same {
                return Err(self.touch(units, at));
            }
        }
        if old.len() != new.len() {
            return Err(self.touch(units, old.len().min(new.len())));
        }
        self.mind_reflection(units)
    }

    fn pair_nested(&mut self, units: [Id; 2]) -> Result<(), Touch> {
        if !self.comparison.have_same_outside(units) || self.differ_in_text_read(units) {
            return Err(self.touch(units, 0));
        }
        self.note_function_names(units);
        self.units.insert(units);
        if self.coverage[units[OLD].file].ran(units[OLD].index) {
            self.pending.push(units);
        }
        Ok(())
    }

    fn differ_in_text_read(&self, units: [Id; 2]) -> bool {
        let programs = self.comparison.programs(units);
        let spans = both(|side| programs[side].unit(units[side].index).span);
        let [old, new] = both(|side| programs[side].text.at(spans[side]));
        let [start, end] = programs[OLD].text.utf16_range(spans[OLD]);
        // A page that declares no encoding reads each byte as a character.
        let lengths = [end - start, old.len() as u32];
        let texts_read = self.used.texts_read.as_ref();
        texts_read.is_none_or(|read| lengths.iter().any(|length| read.contains(length))) && old != new
    }

    /// Whether two names in a file can stand for the same, given all that is paired so far.
    fn pair_names(&mut self, file: usize, names: [SymbolId; 2]) -> bool {
        let builds = &self.comparison.builds;
        let is_import = both(|side| builds[side].program(file).symbol(names[side]).import.is_some());
        is_import[OLD] == is_import[NEW]
            && self.pair_origins(both(|side| builds[side].origin(file, names[side])))
    }

    fn pair_origins(&mut self, origins: [Origin; 2]) -> bool {
        match origins {
            [Origin::Symbol(old), Origin::Symbol(new)] => self.pair_symbols([old, new]),
            _ => {
                if let Origin::Namespace(file) = origins[OLD] {
                    self.expose(file);
                }
                self.comparison.are_same_module_part(origins)
            }
        }
    }

    fn pair_symbols(&mut self, symbols: [Id; 2]) -> bool {
        if self.symbols.contains(symbols) {
            return true;
        }
        if symbols[OLD].file != symbols[NEW].file || !self.symbols.insert(symbols) {
            return false;
        }
        self.note_symbol_names(symbols);
        match both(|side| self.comparison.builds[side].declaration(symbols[side])) {
            [Some(old), Some(new)] => {
                self.units.insert([old, new]);
                self.pending.push([old, new]);
                self.declarations.push([old, new]);
                true
            }
            [old, new] => old == new,
        }
    }

    /// Whether two declarations are in the same scope, and between the same effects.
    fn are_in_same_place(&self, declarations: [Id; 2]) -> bool {
        let builds = &self.comparison.builds;
        let [old, new] = both(|side| builds[side].unit(declarations[side]).kind);
        old == new && self.units.contains(both(|side| builds[side].parent(declarations[side])))
    }

    fn translate(&self) -> Result<ScriptUse, Touch> {
        let mut carried = ScriptUse { texts_read: self.used.texts_read.clone(), ..ScriptUse::default() };
        for (file, [_, new]) in self.loaded.iter().enumerate() {
            if self.coverage[file].is_known() {
                carried.ran.entry(new.digest).or_default().extend(self.translate_ranges(file)?);
            }
        }
        for (file, [_, new]) in self.loaded.iter().enumerate() {
            if !self.coverage[file].is_known() {
                carried.ran.remove(&new.digest);
            }
        }
        Ok(carried)
    }

    fn translate_ranges(&self, file: usize) -> Result<BTreeSet<FunctionRange>, Touch> {
        let [old, new] = both(|side| self.comparison.builds[side].program(file));
        let mut ranges = BTreeSet::new();
        if self.used.ran[&self.loaded[file][OLD].digest].contains(&whole_range(old)) {
            ranges.insert(whole_range(new));
        }
        for &(_, index) in old.functions.iter().filter(|&&(_, unit)| self.coverage[file].ran(unit)) {
            // If a function ran that the walk never met, something reaches into this file in a way that it missed.
            let twin = self.units.counterpart(OLD, Id { file, index }).ok_or_else(|| Touch {
                label: old.label(index),
                positions: [Some(old.position(index, 0)), None],
                ..self.touch_file(file, "")
            })?;
            ranges.insert(new.text.utf16_range(new.unit(twin.index).span));
        }
        Ok(ranges)
    }

    fn touch(&self, units: [Id; 2], token: usize) -> Touch {
        let programs = self.comparison.programs(units);
        Touch {
            positions: both(|side| Some(programs[side].position(units[side].index, token))),
            ..self.touch_file(units[NEW].file, &programs[NEW].label(units[NEW].index))
        }
    }

    fn touch_file(&self, file: usize, label: &str) -> Touch {
        Touch { file: self.loaded[file][NEW].path.clone(), label: label.into(), positions: [None; 2] }
    }
}
