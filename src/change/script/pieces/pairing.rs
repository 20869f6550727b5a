//! Finds which unit and which binding of the new build stands for which of the old.
//!
//! The surest evidence goes first: a declaration that is like just one other. Then each place where two paired
//! units name a binding is a vote for pairing those bindings, so that one edited name is outvoted. What nothing
//! refers to is then paired by its name or its place, and last comes what moved to another scope or file.

use std::{cmp::Reverse, collections::HashMap, mem};

use super::{
    align::{Hunk, align, matches, unique_matches},
    shapes::Shapes,
};
use crate::change::script::{
    build::{Id, Origin},
    comparison::{Comparison, NEW, OLD, Pairs, both},
    program::{TOP_LEVEL, Token},
};

/// The votes of the place that declares a binding, or exports it by a fixed name.
const DECISIVE: u32 = 1000;

pub struct Pairing {
    pub units: Pairs,
    pub symbols: Pairs,
    /// Each pair of units in the files that differ, with where their tokens do.
    pub aligned: Vec<([Id; 2], Vec<Hunk>)>,
}

struct Search<'s> {
    comparison: &'s Comparison<'s>,
    /// For each side, those of the files that differ.
    shapes: [HashMap<usize, Shapes<'s>>; 2],
    pairing: Pairing,
    pending: Vec<[Id; 2]>,
    votes: HashMap<[Id; 2], u32>,
    /// Paired units that may hold declarations which aren't.
    unfinished: Vec<[Id; 2]>,
}

impl Pairing {
    /// `is_same` says of each file whether only hashes differ in it.
    pub fn find(comparison: &Comparison, is_same: &[bool]) -> Self {
        let builds = &comparison.builds;
        let shapes = both(|side| {
            let renames = (side == OLD).then_some(comparison.renames);
            let changed = builds[side].programs().filter(|&(file, _)| !is_same[file]);
            changed.map(|(file, program)| (file, Shapes::new(program, renames))).collect()
        });
        let pairing = Self { units: Pairs::default(), symbols: Pairs::default(), aligned: Vec::new() };
        let (pending, votes, unfinished) = Default::default();
        let mut search = Search { comparison, shapes, pairing, pending, votes, unfinished };
        let imported = builds[OLD].imported();
        for (file, program) in builds[OLD].programs().filter(|&(file, _)| builds[NEW].parsed(file).is_some())
        {
            if is_same[file] {
                let count = program.symbols.len().min(builds[NEW].program(file).symbols.len());
                (0..count as u32)
                    .for_each(|index| _ = search.pairing.symbols.insert([Id { file, index }; 2]));
                continue;
            }
            search.pair_units([Id { file, index: TOP_LEVEL }; 2]);
            if !imported[file] {
                search.vote_by_exports(file);
            }
        }
        search.run();
        search.pairing
    }
}

impl<'s> Search<'s> {
    fn run(&mut self) {
        loop {
            if let Some(units) = self.pending.pop() {
                self.look_into(units);
            } else if !self.votes.is_empty() {
                self.count_votes();
            } else if !self.pair_unused() && !self.pair_moved() {
                return;
            }
        }
    }

    fn shapes(&self, units: [Id; 2]) -> [&Shapes<'s>; 2] {
        both(|side| &self.shapes[side][&units[side].file])
    }

    fn pair_units(&mut self, units: [Id; 2]) {
        if self.pairing.units.insert(units) {
            self.pending.push(units);
        }
    }

    fn pair_symbols(&mut self, symbols: [Id; 2]) {
        let declarations = both(|side| self.comparison.builds[side].declaration(symbols[side]));
        if self.pairing.symbols.insert(symbols)
            && let [Some(old), Some(new)] = declarations
            && self.shapes[OLD].contains_key(&old.file)
            && self.shapes[NEW].contains_key(&new.file)
        {
            self.pair_units([old, new]);
        }
    }

    fn pair_declarations(&mut self, units: [Id; 2]) {
        if let [Some(old), Some(new)] = both(|side| self.comparison.builds[side].unit(units[side]).name) {
            self.pair_symbols([Id { index: old, ..units[OLD] }, Id { index: new, ..units[NEW] }]);
        }
    }

    fn look_into(&mut self, units: [Id; 2]) {
        let held = self.unpaired_declarations(units);
        for twins in self.unique_by_shape(&held) {
            self.pair_declarations(twins);
        }
        self.unfinished.push(units);

        let tokens = both(|side| self.comparison.builds[side].tokens(units[side]));
        let hunks = align(self.shapes(units), tokens);
        let mut nested = Vec::new();
        for [old, new] in matches(&hunks, tokens[OLD].len()) {
            match [tokens[OLD][old], tokens[NEW][new]] {
                [Token::Nested(a), Token::Nested(b)] => nested.push([a, b]),
                [Token::Declares(a), Token::Declares(b)] if hunks.is_empty() => {
                    self.vote(units, [a, b], DECISIVE)
                }
                [Token::Declares(a), Token::Declares(b)] | [Token::Refers(a), Token::Refers(b)] => {
                    self.vote(units, [a, b], if hunks.is_empty() { 3 } else { 1 });
                }
                _ => {}
            }
        }
        if !hunks.is_empty() {
            // A function that moved is still itself, whatever now stands in its place.
            self.unique_by_shape(&both(|side| nested_in(units[side], tokens[side]).collect()))
                .into_iter()
                .for_each(|twins| self.pair_units(twins));
        }
        nested.into_iter().for_each(|it| self.pair_units(both(|side| Id { index: it[side], ..units[side] })));
        if !hunks.is_empty() {
            let left = both(|side| self.unpaired(side, nested_in(units[side], tokens[side])));
            if let [[old], [new]] = [&left[OLD][..], &left[NEW][..]] {
                self.pair_units([*old, *new]);
            }
        }
        self.pairing.aligned.push((units, hunks));
    }

    fn unpaired(&self, side: usize, units: impl Iterator<Item = Id>) -> Vec<Id> {
        units.filter(|&unit| self.pairing.units.counterpart(side, unit).is_none()).collect()
    }

    fn unpaired_declarations(&self, units: [Id; 2]) -> [Vec<Id>; 2] {
        both(|side| {
            let held = self.shapes(units)[side].declarations(units[side].index);
            self.unpaired(side, held.iter().map(|&index| Id { index, ..units[side] }))
        })
    }

    fn shape(&self, side: usize, unit: Id) -> u64 {
        self.shapes[side][&unit.file].unit(unit.index)
    }

    fn unique_by_shape(&self, units: &[Vec<Id>; 2]) -> Vec<[Id; 2]> {
        let keys = both(|side| units[side].iter().map(|&unit| self.shape(side, unit)).collect::<Vec<_>>());
        unique_matches([&keys[OLD], &keys[NEW]])
            .into_iter()
            .map(|at| both(|side| units[side][at[side]]))
            .collect()
    }

    fn vote(&mut self, units: [Id; 2], names: [u32; 2], weight: u32) {
        let origins = both(|side| self.comparison.builds[side].origin(units[side].file, names[side]));
        if let [Origin::Symbol(old), Origin::Symbol(new)] = origins {
            let votes = self.votes.entry([old, new]).or_default();
            *votes = votes.saturating_add(weight);
        }
    }

    fn vote_by_exports(&mut self, file: usize) {
        let [old, new] = both(|side| &self.comparison.builds[side].program(file).module.exports);
        for names in old.iter().filter_map(|(name, &old)| Some([old, *new.get(name)?])) {
            self.vote([Id { file, index: TOP_LEVEL }; 2], names, DECISIVE);
        }
    }

    fn count_votes(&mut self) {
        let mut votes: Vec<_> = mem::take(&mut self.votes).into_iter().collect();
        votes.sort_unstable_by_key(|&(symbols, count)| (Reverse(count), symbols));
        votes.into_iter().for_each(|(symbols, _)| self.pair_symbols(symbols));
    }

    /// Whether it paired any.
    fn pair_unused(&mut self) -> bool {
        for units in mem::take(&mut self.unfinished) {
            let held = self.unpaired_declarations(units);
            if held.iter().any(Vec::is_empty) {
                continue;
            }
            let mut twins = self.in_order(&held, |side, unit| Some(self.shape(side, unit)));
            if twins.is_empty() {
                twins = self.in_order(&held, |side, unit| {
                    let program = self.comparison.builds[side].program(unit.file);
                    let symbol = program.unit(unit.index).name?;
                    (!program.is_minified_name(symbol)).then(|| program.name(symbol))
                });
            }
            if twins.is_empty() && held[OLD].len() == held[NEW].len() {
                twins = self.in_order(&held, |side, unit| {
                    let is_minified = self.comparison.builds[side].program(unit.file).is_minified;
                    is_minified.then(|| nested_in(unit, self.comparison.builds[side].tokens(unit)).count())
                });
            }
            let before = self.pending.len();
            twins.into_iter().for_each(|twins| self.pair_declarations(twins));
            self.unfinished.extend((self.pending.len() > before).then_some(units));
        }
        !self.pending.is_empty()
    }

    /// Whether it paired any. One import can make a bundler move much code, or write a function where it is called.
    fn pair_moved(&mut self) -> bool {
        let left = both(|side| {
            let changed = self.comparison.builds[side]
                .programs()
                .filter(|(file, _)| self.shapes[side].contains_key(file));
            self.unpaired(
                side,
                changed.flat_map(|(file, program)| {
                    (1..program.units.len() as u32).map(move |index| Id { file, index })
                }),
            )
        });
        for twins in self.unique_by_shape(&left) {
            match self.comparison.builds[OLD].unit(twins[OLD]).is_declaration() {
                true => self.pair_declarations(twins),
                false => self.pair_units(twins),
            }
        }
        !self.pending.is_empty()
    }

    /// Pairs the first with the first of each key, and so on.
    fn in_order<K: Eq + std::hash::Hash>(
        &self,
        [old, new]: &[Vec<Id>; 2],
        key: impl Fn(usize, Id) -> Option<K>,
    ) -> Vec<[Id; 2]> {
        let mut by_key: HashMap<K, Vec<Id>> = HashMap::new();
        for (key, unit) in new.iter().rev().filter_map(|&unit| Some((key(NEW, unit)?, unit))) {
            by_key.entry(key).or_default().push(unit);
        }
        old.iter().filter_map(|&unit| Some([unit, by_key.get_mut(&key(OLD, unit)?)?.pop()?])).collect()
    }
}

pub fn nested_in(unit: Id, tokens: &[Token]) -> impl Iterator<Item = Id> {
    tokens.iter().filter_map(move |token| match *token {
        Token::Nested(index) => Some(Id { index, ..unit }),
        _ => None,
    })
}
