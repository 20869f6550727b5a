//! From paired units to the edits that people would count: one for each function, statement or table.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    align::{Hunk, matches},
    pairing::{Pairing, nested_in},
};
use crate::change::script::{
    build::{Id, Origin},
    comparison::{Comparison, NEW, OLD, both},
    program::{TOP_LEVEL, Token},
};

/// A nameless function with this many tokens wraps modules, and its statements count as those of the top level.
const WRAPPER_TOKENS: usize = 2000;

pub struct Edit {
    pub units: [Option<Id>; 2],
    /// The first token that differs, on each side.
    pub tokens: [usize; 2],
    pub texts: Option<Vec<[String; 2]>>,
}

impl Edit {
    fn absorb(&mut self, other: Self) {
        self.texts = self.texts.take().zip(other.texts).map(|(mut ours, theirs)| {
            ours.extend(theirs);
            ours
        });
    }

    /// The side that names it, and its unit there.
    pub fn subject(&self) -> (usize, Id) {
        let unit = |side: usize| self.units[side].map(|unit| (side, unit));
        unit(NEW).or(unit(OLD)).expect("an edit is on at least one side")
    }
}

pub struct Edits<'e> {
    pub comparison: &'e Comparison<'e>,
    pub pairing: &'e Pairing,
}

impl Edits<'_> {
    pub fn list(&self) -> Vec<Edit> {
        let changed = self.pairing.aligned.iter().flat_map(|(units, hunks)| self.within(*units, hunks));
        let one_sided = [OLD, NEW].into_iter().flat_map(|side| self.only_on(side));
        self.fold_values(changed.chain(one_sided).collect())
    }

    fn within(&self, units: [Id; 2], hunks: &[Hunk]) -> Vec<Edit> {
        let builds = &self.comparison.builds;
        let tokens = both(|side| builds[side].tokens(units[side]));
        let mut hunks = hunks.to_vec();
        let unlike = matches(&hunks, tokens[OLD].len())
            .filter(|at| !self.stand_for_same(units, both(|side| tokens[side][at[side]])));
        hunks.extend(unlike.map(|at| at.map(|at| at..at + 1)).collect::<Vec<_>>());
        hunks.sort_by_key(|[old, new]| (old.start, new.start));

        let mut edits: Vec<Edit> = Vec::new();
        let kinds = both(|side| builds[side].unit(units[side]).kind);
        if builds[OLD].unit(units[OLD]).is_function() && kinds[OLD] != kinds[NEW] {
            hunks.insert(0, [0..0, 0..0]);
        }
        let is_split = !hunks.is_empty() && self.is_split_by_statement(units[NEW]);
        let mut end = [0; 2];
        for hunk in hunks {
            let start = both(|side| hunk[side].start);
            let edit = Edit { units: units.map(Some), tokens: start, texts: self.texts(units, &hunk) };
            let between = &tokens[NEW][end[NEW].min(start[NEW])..tokens[NEW].len().min(start[NEW] + 1)];
            match edits.last_mut() {
                Some(last) if !is_split || !between.iter().any(|it| matches!(it, Token::Statement(_))) => {
                    last.absorb(edit);
                }
                _ => edits.push(edit),
            }
            end = hunk.map(|range| range.end);
        }
        edits
    }

    fn is_split_by_statement(&self, unit: Id) -> bool {
        let program = self.comparison.builds[NEW].program(unit.file);
        unit.index == TOP_LEVEL
            || (program.tokens(unit.index).len() >= WRAPPER_TOKENS && program.is_nameless(unit.index))
    }

    fn stand_for_same(&self, units: [Id; 2], tokens: [Token; 2]) -> bool {
        match tokens {
            [Token::Declares(a), Token::Declares(b)] | [Token::Refers(a), Token::Refers(b)] => {
                match both(|side| self.comparison.builds[side].origin(units[side].file, [a, b][side])) {
                    [Origin::Symbol(old), Origin::Symbol(new)] => self.pairing.symbols.contains([old, new]),
                    origins => self.comparison.are_same_module_part(origins),
                }
            }
            [Token::Nested(a), Token::Nested(b)] => {
                self.pairing.units.contains(both(|side| Id { index: [a, b][side], ..units[side] }))
            }
            _ => true,
        }
    }

    fn texts(&self, units: [Id; 2], hunk: &Hunk) -> Option<Vec<[String; 2]>> {
        let programs = self.comparison.programs(units);
        match both(|side| &programs[side].tokens(units[side].index)[hunk[side].clone()]) {
            [[Token::String(old)], [Token::String(new)]] => {
                Some(vec![[programs[OLD].string(*old).into(), programs[NEW].string(*new).into()]])
            }
            _ => None,
        }
    }

    /// The outermost units that were added or removed.
    fn only_on(&self, side: usize) -> Vec<Edit> {
        let build = &self.comparison.builds[side];
        let is_paired = |unit| self.pairing.units.counterpart(side, unit).is_some();
        let all = build
            .programs()
            .flat_map(|(file, program)| (0..program.units.len() as u32).map(move |index| Id { file, index }));
        let names_moved_function = |unit: Id| matches!(*build.tokens(unit), [Token::Declares(_), Token::Nested(index)] if is_paired(Id { index, ..unit }));
        let outermost = all
            .filter(|&unit| !is_paired(unit) && is_paired(build.parent(unit)) && !names_moved_function(unit));
        outermost
            .map(|unit| Edit { units: both(|of| (of == side).then_some(unit)), tokens: [0; 2], texts: None })
            .collect()
    }

    /// A value that came or went is part of the edit that uses it. One that only a table holds, such as a class
    /// name in a CSS module, is part of that table.
    fn fold_values(&self, edits: Vec<Edit>) -> Vec<Edit> {
        let users = both(|side| self.users_of_values(side, &edits));
        let mut folded: BTreeMap<_, Edit> = BTreeMap::new();
        for mut edit in edits {
            let (side, unit) = edit.subject();
            let users = users[side].get(&unit).map_or(&[][..], Vec::as_slice);
            if !users.is_empty() && edit.units.contains(&None) {
                continue;
            }
            if let [table] = *users
                && self.comparison.builds[NEW].unit(table).is_declaration()
                && let Some(old) = self.pairing.units.counterpart(NEW, table)
            {
                edit.units = [Some(old), Some(table)];
            }
            let (side, unit) = edit.subject();
            let is_whole = self.comparison.builds[side].unit(unit).is_declaration();
            let key = (unit.file, side, unit.index, if is_whole { [0; 2] } else { edit.tokens });
            match folded.get_mut(&key) {
                Some(first) => first.absorb(edit),
                None => _ = folded.insert(key, edit),
            }
        }
        folded.into_values().collect()
    }

    /// For each edited declaration that holds no function, the units that refer to it.
    fn users_of_values(&self, side: usize, edits: &[Edit]) -> HashMap<Id, Vec<Id>> {
        let build = &self.comparison.builds[side];
        let is_value = |&unit: &Id| {
            build.unit(unit).is_declaration() && nested_in(unit, build.tokens(unit)).count() == 0
        };
        let values: HashSet<Id> = edits.iter().filter_map(|edit| edit.units[side]).filter(is_value).collect();
        let mut users: HashMap<Id, Vec<Id>> = HashMap::new();
        for (file, program) in build.programs().filter(|_| !values.is_empty()) {
            for index in 0..program.units.len() as u32 {
                for token in program.tokens(index) {
                    if let Token::Refers(name) = *token
                        && let Origin::Symbol(symbol) = build.origin(file, name)
                        && let Some(value) = build.declaration(symbol).filter(|it| values.contains(it))
                    {
                        users.entry(value).or_default().push(Id { file, index });
                    }
                }
            }
        }
        users.values_mut().for_each(Vec::dedup);
        users
    }
}
