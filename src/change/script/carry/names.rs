//! The part of the walk that is about code which can tell what bindings are called.
//!
//! Any `x.name` may be that of a function. Nearly none is, and minifiers shift names at every edit, so a minified
//! name may change unless code that ran plainly reads it, or the page shows that word.

use std::collections::HashSet;

use super::Walk;
use crate::change::script::{
    Touch,
    build::{Id, Origin},
    comparison::{NEW, Names, OLD, both, symbol_names},
    program::{Token, UnitKind},
};

#[derive(Default)]
pub struct NameUse {
    /// Functions and classes whose minified `name` changed.
    shifted: Vec<[Id; 2]>,
    /// A binding whose name changed, and was no minifier's.
    renamed: Option<[Id; 2]>,
    /// Bindings of the old build whose `name` property is read.
    read: HashSet<Id>,
    reads_any: bool,
    reads_constructors: bool,
    reads_error_text: bool,
}

impl Walk<'_> {
    pub(super) fn note_function_names(&mut self, units: [Id; 2]) {
        if self.comparison.names(units) == Names::Shifted {
            self.name_use.shifted.push(units);
        }
    }

    pub(super) fn note_symbol_names(&mut self, symbols: [Id; 2]) {
        if symbol_names(self.comparison.programs(symbols), symbols.map(|it| it.index)) == Names::Changed {
            self.name_use.renamed.get_or_insert(symbols);
        }
    }

    pub(super) fn note_name_read(&mut self, file: usize, object: Token) {
        let build = &self.comparison.builds[OLD];
        let Token::Refers(index) = object else { return };
        let Origin::Symbol(origin) = build.origin(file, index) else { return };
        let local = build.symbol(Id { file, index });
        // Minifiers reuse one variable for unrelated values, so a call tells what it holds only if it has just one.
        let is_function = (local.is_called || local.is_constructor) && !local.is_reassigned;
        // With no declaration to say which, it may be any function: a parameter, say.
        self.name_use.reads_any |= is_function && build.declaration(origin).is_none();
        self.name_use.read.insert(origin);
    }

    pub(super) fn mind_reflection(&mut self, units: [Id; 2]) -> Result<(), Touch> {
        let file = units[OLD].file;
        for reflection in both(|side| self.comparison.builds[side].unit(units[side]).reflection) {
            self.name_use.reads_constructors |= reflection.reads_constructor_name;
            self.name_use.reads_error_text |= reflection.reads_error_text;
            if reflection.has_direct_eval {
                self.expose_all();
            }
            let finds_by_name = reflection.has_direct_eval
                || reflection.has_unclear_scopes
                || (reflection.has_sloppy_block_function && self.may_be_classic(file));
            if finds_by_name && self.verbatim.insert(file) && !self.pair_verbatim(file) {
                return Err(self.touch(units, 0));
            }
        }
        Ok(())
    }

    /// Requires the file to be the same to the letter, and counts all that it declared or imported as used.
    fn pair_verbatim(&mut self, file: usize) -> bool {
        let [old, new] = both(|side| self.comparison.builds[side].program(file));
        self.is_only_renamed(file)
            && old.symbols.len() == new.symbols.len()
            && old.symbols.iter().zip(0..).all(|(symbol, id)| {
                symbol.declaration.is_some_and(|unit| !self.coverage[file].ran(unit))
                    || self.pair_names(file, [id; 2])
            })
    }

    pub(super) fn check_names(&self) -> Result<(), Touch> {
        if let Some(&units) = self.name_use.shifted.iter().find(|units| self.is_name_read(units[OLD])) {
            return Err(self.touch(units, 0));
        }
        match self.name_use.renamed.filter(|_| self.name_use.reads_error_text) {
            Some([_, new]) => {
                Err(self.touch_file(new.file, self.comparison.builds[NEW].program(new.file).name(new.index)))
            }
            None => Ok(()),
        }
    }

    fn is_name_read(&self, id: Id) -> bool {
        let build = &self.comparison.builds[OLD];
        let (unit, parent) = (build.unit(id), build.unit(build.parent(id)));
        let holder = parent.name.filter(|_| parent.is_declaration());
        let mut bindings = unit.name.into_iter().chain(holder).map(|index| Id { index, ..id });
        let is_constructor =
            unit.kind == UnitKind::Class || bindings.clone().any(|it| build.symbol(it).is_constructor);
        self.name_use.reads_any
            || unit.name.is_some_and(|name| (self.shows)(build.program(id.file).name(name)))
            || (self.name_use.reads_constructors && is_constructor)
            || bindings.any(|binding| self.name_use.read.contains(&binding))
    }
}
