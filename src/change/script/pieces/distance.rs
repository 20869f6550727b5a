//! How many functions that didn't run stand between the code that did and each unit of a build.

use std::collections::VecDeque;

use crate::change::script::{
    build::{Build, Id, Origin},
    coverage::Coverage,
    program::{TOP_LEVEL, Token},
};

pub const UNREACHABLE: u32 = u32::MAX;

/// For each file and unit, the units that it holds or refers to.
pub struct References(Vec<Vec<Vec<Id>>>);

impl References {
    pub fn new(build: &Build) -> Self {
        let imported = build.imported();
        let of_file = |file| {
            let Some(program) = build.parsed(file) else { return Vec::new() };
            let mut edges: Vec<_> =
                (0..program.units.len() as u32).map(|index| from_unit(build, Id { file, index })).collect();
            let top_level = &mut edges[TOP_LEVEL as usize];
            if build.may_be_classic(file) {
                top_level
                    .extend(program.top_level_symbols.iter().filter_map(|&it| declared(build, file, it)));
            } else if !imported[file] {
                top_level.extend(exported(build, file));
            }
            edges
        };
        Self((0..build.file_count()).map(of_file).collect())
    }

    /// For each file and unit. `loaded` has the coverage of each file that was loaded, and `is_function` tells
    /// which units count.
    pub fn distances(&self, loaded: &[Option<Coverage>], is_function: impl Fn(Id) -> bool) -> Vec<Vec<u32>> {
        let mut distances = vec![Vec::new(); self.0.len()];
        let mut queue = VecDeque::new();
        for (file, coverage) in loaded.iter().enumerate().filter_map(|(file, it)| Some((file, it.as_ref()?)))
        {
            distances[file] = vec![UNREACHABLE; self.0[file].len()];
            let surely_ran = |id: &Id| {
                id.index == TOP_LEVEL || (coverage.is_known() && coverage.ran(id.index) && is_function(*id))
            };
            let units = (0..self.0[file].len() as u32).map(|index| Id { file, index });
            queue.extend(units.filter(surely_ran).map(|id| (id, 0)));
        }
        while let Some((id, distance)) = queue.pop_front() {
            let known = &mut distances[id.file][id.index as usize];
            if *known <= distance {
                continue;
            }
            *known = distance;
            for &next in &self.0[id.file][id.index as usize] {
                match &loaded[next.file] {
                    Some(coverage) if is_function(next) && !coverage.ran(next.index) => {
                        queue.push_back((next, distance + 1));
                    }
                    Some(_) => queue.push_front((next, distance)),
                    None => {}
                }
            }
        }
        distances
    }
}

fn from_unit(build: &Build, unit: Id) -> Vec<Id> {
    let tokens = build.tokens(unit);
    let mut edges = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match (*token, tokens.get(at + 1)) {
            (Token::Nested(index), _) => edges.push(Id { index, ..unit }),
            (Token::Refers(name), _) => match build.origin(unit.file, name) {
                Origin::Namespace(file) => edges.extend(exported(build, file)),
                _ => edges.extend(declared(build, unit.file, name)),
            },
            (Token::Import, Some(&Token::String(specifier))) => {
                let target = build.resolve(unit.file, build.program(unit.file).string(specifier));
                edges.extend(target.into_iter().flat_map(|file| exported(build, file)));
            }
            _ => {}
        }
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

fn declared(build: &Build, file: usize, name: u32) -> Option<Id> {
    match build.origin(file, name) {
        Origin::Symbol(symbol) => build.declaration(symbol),
        _ => None,
    }
}

fn exported(build: &Build, file: usize) -> Vec<Id> {
    build.program(file).module.exports.values().filter_map(|&name| declared(build, file, name)).collect()
}
