//! The part of the walk that is about whole files: how they load and link, and what others can reach in them.

use super::Walk;
use crate::change::script::{
    Touch, WHOLE_FILE,
    build::{Id, Origin, is_path},
    comparison::{NEW, OLD, both},
    program::{Goal, TOP_LEVEL, Token},
};

impl Walk<'_> {
    pub(super) fn start(&mut self, other_texts: &[&str]) -> Result<(), Touch> {
        let imported = self.comparison.builds[OLD].imported();
        for (file, [old, new]) in self.loaded.iter().enumerate() {
            if old.script.program().is_none() || new.script.program().is_none() {
                let is_opaque = [old, new].iter().all(|file| file.script.program().is_none());
                self.require(is_opaque && self.is_only_renamed(file), file, WHOLE_FILE)?;
                self.expose_named_in(&String::from_utf8_lossy(old.script.bytes()));
                continue;
            }
            self.require(self.load_alike(file), file, WHOLE_FILE)?;
            self.require(self.link_alike(file), file, "its imports")?;
            self.expose_unresolved(file);
            if !imported[file] && !old.is_module {
                self.expose(file);
            }
            let top_levels = [Id { file, index: TOP_LEVEL }; 2];
            self.units.insert(top_levels);
            self.pending.push(top_levels);
            let has_same_globals = !self.may_be_classic(file) || self.pair_globals(file);
            self.require(has_same_globals, file, "its global names")?;
        }
        for text in other_texts {
            match text.contains("importmap") {
                true => self.expose_all(),
                false => self.expose_named_in(text),
            }
        }
        Ok(())
    }

    pub(super) fn require(&self, holds: bool, file: usize, label: &str) -> Result<(), Touch> {
        if holds { Ok(()) } else { Err(self.touch_file(file, label)) }
    }

    pub(super) fn is_only_renamed(&self, file: usize) -> bool {
        let [old, new] = &self.loaded[file];
        old.script.is_renamed_to(&new.script, self.comparison.renames)
    }

    pub(super) fn may_be_classic(&self, file: usize) -> bool {
        self.comparison.builds.iter().any(|build| build.may_be_classic(file))
    }

    /// Whether both versions are free of syntax errors in whichever way the page loads them, or neither is.
    fn load_alike(&self, file: usize) -> bool {
        let goals = both(|side| self.comparison.builds[side].program(file).goal);
        let is_module = self.loaded[file].iter().all(|file| file.is_module);
        goals[OLD] == goals[NEW] || (is_module && !goals.contains(&Goal::Classic))
    }

    /// Whether both ask for the same modules in the same order, and no import is an error, even an unused one.
    fn link_alike(&self, file: usize) -> bool {
        let (builds, renames) = (&self.comparison.builds, self.comparison.renames);
        let renamed = |side, specifier| if side == OLD { renames.apply(specifier) } else { specifier.into() };
        let [old_requests, new_requests] = both(|side| {
            let program = builds[side].program(file);
            let requests = program.module.requests.iter();
            requests
                .map(|it| (renamed(side, &it.specifier), program.text.at(it.attributes)))
                .collect::<Vec<_>>()
        });
        let [old_unknown, new_unknown] = both(|side| {
            let unknown = builds[side].imports(file).iter().filter_map(|origin| match origin {
                Origin::Unknown { specifier, name } => Some((renamed(side, specifier), name)),
                _ => None,
            });
            unknown.collect::<std::collections::BTreeSet<_>>()
        });
        old_requests == new_requests
            && old_unknown == new_unknown
            && builds[OLD].targets(file) == builds[NEW].targets(file)
            && builds.iter().all(|build| !build.imports(file).contains(&Origin::Broken))
    }

    fn pair_globals(&mut self, file: usize) -> bool {
        let [old, new] = both(|side| self.comparison.builds[side].program(file));
        let mut pairs = old.top_level_symbols.iter().zip(&new.top_level_symbols);
        old.top_level_symbols.len() == new.top_level_symbols.len()
            && pairs.all(|(&a, &b)| old.name(a) == new.name(b) && self.pair_names(file, [a, b]))
    }

    pub(super) fn expose(&mut self, file: usize) {
        if self.comparison.builds.iter().all(|build| build.parsed(file).is_some())
            && self.exposed.insert(file)
        {
            self.pending_exposed.push(file);
        }
    }

    pub(super) fn expose_all(&mut self) {
        (0..self.loaded.len()).for_each(|file| self.expose(file));
    }

    fn expose_named_in(&mut self, text: &str) {
        for (file, [old, _]) in self.loaded.iter().enumerate() {
            let address = old.address.split(['?', '#']).next().unwrap_or_default();
            if [address, &old.path]
                .iter()
                .filter_map(|path| path.rsplit('/').next())
                .any(|it| text.contains(it))
            {
                self.expose(file);
            }
        }
    }

    fn expose_unresolved(&mut self, file: usize) {
        let build = &self.comparison.builds[OLD];
        for (request, target) in build.program(file).module.requests.iter().zip(build.targets(file)) {
            if target.is_none() {
                self.expose_meant_by(&request.specifier);
            }
        }
    }

    /// `argument` is the first token of what `import()` is given.
    pub(super) fn expose_imported(&mut self, file: usize, argument: Token) {
        let build = &self.comparison.builds[OLD];
        let Token::String(span) = argument else { return self.expose_all() };
        let specifier = build.program(file).string(span);
        match build.resolve(file, specifier) {
            Some(target) => self.expose(target),
            None => self.expose_meant_by(specifier),
        }
    }

    /// An import map may lead a bare specifier anywhere.
    fn expose_meant_by(&mut self, specifier: &str) {
        let is_bare = !is_path(specifier) && !specifier.contains("//");
        if is_bare { self.expose_all() } else { self.expose_named_in(specifier) }
    }

    pub(super) fn compare_exports(&mut self, file: usize) -> Result<(), Touch> {
        let builds = &self.comparison.builds;
        let [old, new] = both(|side| &builds[side].program(file).module);
        let mut pairs = old.exports.values().zip(new.exports.values());
        let are_same = old.exports.keys().eq(new.exports.keys())
            && old.stars == new.stars
            && pairs.all(|(&a, &b)| {
                self.pair_origins([builds[OLD].origin(file, a), builds[NEW].origin(file, b)])
            });
        old.stars.iter().filter_map(|&star| builds[OLD].targets(file)[star]).for_each(|it| self.expose(it));
        self.require(are_same, file, "its exports")
    }
}
