//! The scripts of one build, with their imports followed to where each binding is declared.

use std::collections::{HashMap, HashSet};

use url::Url;

use super::{
    ScriptFile,
    program::{Goal, Program, Symbol, SymbolId, Token, Unit},
};

/// A symbol or a unit, among those of all files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub file: usize,
    pub index: u32,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin<'b> {
    Symbol(Id),
    Namespace(usize),
    /// It comes from a module that is opaque, or not among the files.
    Unknown {
        specifier: &'b str,
        name: Option<&'b str>,
    },
    /// No module exports it, or two do.
    Broken,
}

pub struct Build<'b> {
    files: Vec<Option<&'b ScriptFile>>,
    /// By the path of its URL. `None` where two share one.
    by_path: HashMap<String, Option<usize>>,
    /// For each file, the parsed file that each of its requests leads to.
    targets: Vec<Vec<Option<usize>>>,
    /// For each file, the origin of each of its imports.
    origins: Vec<Vec<Origin<'b>>>,
}

impl<'b> Build<'b> {
    pub fn new(files: Vec<Option<&'b ScriptFile>>) -> Self {
        let mut by_path = HashMap::new();
        for (index, url) in
            files.iter().enumerate().filter_map(|(index, file)| Some((index, url_of((*file)?)?)))
        {
            by_path.entry(url.path().into()).and_modify(|only| *only = None).or_insert(Some(index));
        }
        let mut build = Self { files, by_path, targets: Vec::new(), origins: Vec::new() };
        let modules = || (0..build.files.len()).map(|file| (file, build.parsed(file).map(|it| &it.module)));
        let targets = modules().map(|(file, module)| {
            let requests = module.iter().flat_map(|module| &module.requests);
            requests.map(|request| build.resolve(file, &request.specifier)).collect()
        });
        build.targets = targets.collect();
        let origins = (0..build.files.len()).map(|file| {
            let count = build.parsed(file).map_or(0, |program| program.module.imports.len());
            (0..count).map(|import| build.follow(file, import)).collect()
        });
        build.origins = origins.collect();
        build
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub fn parsed(&self, file: usize) -> Option<&'b Program> {
        self.files[file]?.script.program()
    }

    pub fn programs(&self) -> impl Iterator<Item = (usize, &'b Program)> {
        (0..self.files.len()).filter_map(|file| Some((file, self.parsed(file)?)))
    }

    pub fn program(&self, file: usize) -> &'b Program {
        self.parsed(file).expect("symbols and units are those of parsed files")
    }

    pub fn unit(&self, id: Id) -> &'b Unit {
        self.program(id.file).unit(id.index)
    }

    pub fn tokens(&self, unit: Id) -> &'b [Token] {
        self.program(unit.file).tokens(unit.index)
    }

    pub fn symbol(&self, id: Id) -> &'b Symbol {
        self.program(id.file).symbol(id.index)
    }

    pub fn declaration(&self, symbol: Id) -> Option<Id> {
        self.symbol(symbol).declaration.map(|index| Id { index, ..symbol })
    }

    pub fn parent(&self, unit: Id) -> Id {
        Id { index: self.unit(unit).parent, ..unit }
    }

    /// Whether it may run as a classic script, whose top-level names are globals.
    pub fn may_be_classic(&self, file: usize) -> bool {
        self.program(file).goal != Goal::Module && self.files[file].is_some_and(|file| !file.is_module)
    }

    /// Whether each file is imported by a declaration in another.
    pub fn imported(&self) -> Vec<bool> {
        let mut imported = vec![false; self.files.len()];
        self.targets.iter().flatten().flatten().for_each(|&target| imported[target] = true);
        imported
    }

    pub fn targets(&self, file: usize) -> &[Option<usize>] {
        &self.targets[file]
    }

    pub fn imports(&self, file: usize) -> &[Origin<'b>] {
        &self.origins[file]
    }

    pub fn origin(&self, file: usize, symbol: SymbolId) -> Origin<'b> {
        match self.program(file).symbol(symbol).import {
            Some(import) => self.origins[file][import as usize],
            None => Origin::Symbol(Id { file, index: symbol }),
        }
    }

    /// The parsed file that a specifier names by its path.
    pub fn resolve(&self, from: usize, specifier: &str) -> Option<usize> {
        let url = url_of(self.files[from]?)?.join(specifier).ok().filter(|_| is_path(specifier))?;
        (*self.by_path.get(url.path())?).filter(|&target| self.parsed(target).is_some())
    }

    fn follow(&self, file: usize, import: usize) -> Origin<'b> {
        let import = &self.program(file).module.imports[import];
        let mut pending = vec![(file, import.request, import.name.as_deref())];
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        while let Some(step @ (file, request, name)) = pending.pop() {
            if !seen.insert(step) {
                continue;
            }
            let specifier = &self.program(file).module.requests[request].specifier;
            let (target, name) = match (self.targets[file][request], name) {
                (Some(target), Some(name)) => (target, name),
                (target, name) => {
                    found.push(target.map_or(Origin::Unknown { specifier, name }, Origin::Namespace));
                    continue;
                }
            };
            let program = self.program(target);
            match program.module.exports.get(name).map(|&index| (index, program.symbol(index).import)) {
                Some((index, None)) => found.push(Origin::Symbol(Id { file: target, index })),
                Some((_, Some(import))) => {
                    let import = &program.module.imports[import as usize];
                    pending.push((target, import.request, import.name.as_deref()));
                }
                None if name == "default" => {}
                None => pending.extend(program.module.stars.iter().map(|&star| (target, star, Some(name)))),
            }
        }
        found.dedup();
        if let [only] = found[..] { only } else { Origin::Broken }
    }
}

pub fn is_path(specifier: &str) -> bool {
    ["/", "./", "../"].iter().any(|start| specifier.starts_with(start)) && !specifier.starts_with("//")
}

fn url_of(file: &ScriptFile) -> Option<Url> {
    Url::parse("http://localhost/").ok()?.join(&file.address).ok()
}
