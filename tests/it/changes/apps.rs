//! Random apps, random edits to them, and their bundles. `app.txt` has the sources.

use std::{collections::BTreeMap, fs};

use proptest::{prelude::Rng, test_runner::TestRng};

use crate::support::{Project, repository, succeed};

pub const ROUTES: [&str; 2] = ["a", "b"];

pub fn esbuild(project: &Project, arguments: &[&str]) {
    let program = repository("node_modules/.bin/esbuild");
    assert!(program.exists(), "esbuild is missing: run scripts/install tests");
    succeed(project.command(program).args(["--bundle", "--minify", "--log-level=error"]).args(arguments));
}

/// Fixed text, or one of `«these|texts»`.
#[derive(Clone)]
struct Part {
    choices: Vec<&'static str>,
    chosen: usize,
}

pub struct App {
    /// The lines of each file.
    files: BTreeMap<&'static str, Vec<Vec<Part>>>,
    is_module: bool,
}

fn below(random: &mut TestRng, limit: usize) -> usize {
    random.next_u32() as usize % limit
}

impl App {
    pub fn new(random: &mut TestRng) -> Self {
        let mut files = BTreeMap::new();
        for file in include_str!("app.txt").split("\n--- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap();
            let mut part = |(index, text): (usize, &'static str)| {
                let choices = if index % 2 == 1 { text.split('|').collect() } else { vec![text] };
                Part { chosen: below(random, choices.len()), choices }
            };
            let lines = text.lines().map(|line| line.split(['«', '»']).enumerate().map(&mut part).collect());
            files.insert(name, lines.collect());
        }
        Self { files, is_module: below(random, 3) > 0 }
    }

    /// Makes another choice in one place, or moves one line, and says which.
    pub fn edit(&mut self, random: &mut TestRng) -> String {
        let lines = Vec::from_iter(
            self.files.iter().flat_map(|(name, lines)| (0..lines.len()).map(|at| (*name, at))),
        );
        let (name, at) = lines[below(random, lines.len())];
        let lines = self.files.get_mut(name).unwrap();
        let before = text(&lines[at]);
        if below(random, 5) == 0 {
            let (to, line) = (below(random, lines.len()), lines.remove(at));
            lines.insert(to, line);
            return format!("{name}: {before} moved from line {at} to {to}");
        }
        let index = below(random, lines[at].len());
        let part = &mut lines[at][index];
        part.chosen = below(random, part.choices.len());
        match text(&lines[at]) {
            after if after == before => self.edit(random),
            after => format!("{name}: {before} became {after}"),
        }
    }

    /// Writes a page for each of `ROUTES` into the folder, with the hashed files that it loads.
    pub fn build(&self, project: &Project, folder: &str) {
        for (name, lines) in &self.files {
            project.write(
                &format!("src/{name}"),
                Vec::from_iter(lines.iter().map(|line| text(line))).join("\n"),
            );
        }
        let _ = fs::remove_dir_all(project.path(folder));
        let (out, format) =
            (format!("--outdir={folder}"), if self.is_module { "--format=esm" } else { "--format=iife" });
        let splitting = format!("--splitting={}", self.is_module);
        esbuild(project, &["src/main.js", "--entry-names=[name]-[hash]", &out, format, &splitting]);
        esbuild(project, &["src/worker.js", &out]);
        let names = fs::read_dir(project.path(folder)).unwrap().map(|file| file.unwrap().file_name());
        let names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
        let main =
            |kind| names.iter().find(|name| name.starts_with("main-") && name.ends_with(kind)).unwrap();
        let (sheet, script, kind) =
            (main(".css"), main(".js"), if self.is_module { "type=module" } else { "defer" });
        for route in ROUTES {
            let head = format!(
                "<!doctype html><link rel=stylesheet href={sheet}><script {kind} src={script}></script>"
            );
            project.write(
                &format!("{folder}/{route}.html"),
                format!("{head}<body id={route}><h1>{route}</h1><p></p>"),
            );
        }
    }
}

fn text(line: &[Part]) -> String {
    line.iter().map(|part| part.choices[part.chosen]).collect()
}
