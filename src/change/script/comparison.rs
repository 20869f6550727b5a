//! What `carry` and `pieces` share: two builds side by side, and what it takes for their parts to be the same.

use std::collections::HashMap;

use super::{
    build::{Build, Id, Origin},
    program::{Program, Token, UnitKind},
};
use crate::change::renames::Renames;

pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// Symbols or units of the old build, each with its one counterpart in the new.
#[derive(Default)]
pub struct Pairs([HashMap<Id, Id>; 2]);

impl Pairs {
    /// Pairs them, unless either has a counterpart already.
    pub fn insert(&mut self, [old, new]: [Id; 2]) -> bool {
        let is_free = !self.0[OLD].contains_key(&old) && !self.0[NEW].contains_key(&new);
        if is_free {
            self.0[OLD].insert(old, new);
            self.0[NEW].insert(new, old);
        }
        is_free
    }

    pub fn contains(&self, [old, new]: [Id; 2]) -> bool {
        self.counterpart(OLD, old) == Some(new)
    }

    pub fn counterpart(&self, side: usize, id: Id) -> Option<Id> {
        self.0[side].get(&id).copied()
    }
}

pub struct Comparison<'b> {
    pub builds: [Build<'b>; 2],
    pub renames: &'b Renames,
}

/// Whether a function or a class has the same `name` on both sides.
#[derive(PartialEq, Eq)]
pub enum Names {
    Same,
    /// They differ, and a minifier chose both.
    Shifted,
    Changed,
}

pub fn both<T>(of_side: impl FnMut(usize) -> T) -> [T; 2] {
    [OLD, NEW].map(of_side)
}

impl<'b> Comparison<'b> {
    pub fn programs(&self, ids: [Id; 2]) -> [&'b Program; 2] {
        both(|side| self.builds[side].program(ids[side].file))
    }

    /// Whether two tokens are the same, whichever symbols or units they stand for.
    pub fn are_alike(&self, [old, new]: [&Program; 2], tokens: [Token; 2]) -> bool {
        match tokens {
            [Token::Open(kind, variant), Token::Open(new_kind, new_variant)] => {
                (kind, variant) == (new_kind, new_variant)
            }
            [Token::Word(a), Token::Word(b)] => old.text.at(a) == new.text.at(b),
            [Token::String(a), Token::String(b)] => self.renames.apply(old.text.at(a)) == new.text.at(b),
            [Token::Label(a), Token::Label(b)] => a == b,
            [a, b] => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        }
    }

    /// Whether two names that aren't both symbols stand for the same.
    pub fn are_same_module_part(&self, origins: [Origin; 2]) -> bool {
        match origins {
            [Origin::Unknown { specifier, name }, Origin::Unknown { specifier: new, name: new_name }] => {
                self.renames.apply(specifier) == new && name == new_name
            }
            [old, new] => old == new,
        }
    }

    pub fn names(&self, units: [Id; 2]) -> Names {
        let programs = self.programs(units);
        match both(|side| self.builds[side].unit(units[side]).name) {
            [None, None] => Names::Same,
            [Some(old), Some(new)] => symbol_names(programs, [old, new]),
            _ => Names::Changed,
        }
    }

    /// Whether two functions or classes look the same to code that doesn't call them.
    pub fn have_same_outside(&self, units: [Id; 2]) -> bool {
        let [old, new]: [UnitKind; 2] = both(|side| self.builds[side].unit(units[side]).kind);
        old == new && self.names(units) != Names::Changed
    }
}

pub fn symbol_names(programs: [&Program; 2], symbols: [u32; 2]) -> Names {
    if programs[OLD].name(symbols[OLD]) == programs[NEW].name(symbols[NEW]) {
        Names::Same
    } else if both(|side| programs[side].is_minified_name(symbols[side])) == [true; 2] {
        Names::Shifted
    } else {
        Names::Changed
    }
}
