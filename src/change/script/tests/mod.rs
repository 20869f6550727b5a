//! Programs for the tests, and what Node makes of them.

mod carrying;
mod generated;
mod limits;
mod pieces;
mod soundness;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Script, ScriptFile, Touch, carry};
use crate::{
    change::renames::Renames,
    model::{
        Digest,
        usage::{FunctionRange, ScriptUse},
    },
};

/// Files in one text. Each starts with `@KIND NAME@`, but for the first, which is `main.js`. The page loads a
/// `classic` or a `module` file, and a `chunk` waits to be imported.
#[derive(Debug, Serialize)]
struct App(Vec<File>);

#[derive(Debug, Serialize)]
struct File {
    kind: String,
    name: String,
    source: String,
}

impl App {
    fn new(kind: &str, text: &str) -> Self {
        let text = format!("{kind} main.js@{text}");
        let parts: Vec<_> = text.split('@').collect();
        let file = |part: &[&str]| {
            let (kind, name) = part[0].split_once(' ').unwrap();
            File { kind: kind.into(), name: name.into(), source: part[1].into() }
        };
        Self(parts.chunks(2).map(file).collect())
    }

    fn scripts(&self) -> Vec<ScriptFile> {
        let script = |file: &File| ScriptFile {
            path: file.name.clone(),
            address: format!("/assets/{}", file.name),
            digest: Digest::of(&file.source),
            script: Arc::new(Script::read(file.source.as_bytes())),
            is_module: file.kind == "module",
        };
        self.0.iter().map(script).collect()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    output: Vec<String>,
    texts_read: BTreeSet<u32>,
    ran: BTreeMap<String, Vec<Ran>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ran {
    range: FunctionRange,
    is_initializer: bool,
}

impl Run {
    fn used(&self, app: &App, keeps: impl Fn(&Ran) -> bool) -> ScriptUse {
        let ranges = |file: &File| {
            let ranges = self.ran.get(&file.name)?.iter().filter(|ran| keeps(ran));
            Some((Digest::of(&file.source), ranges.map(|ran| ran.range).collect()))
        };
        ScriptUse {
            ran: app.0.iter().filter_map(ranges).collect(),
            texts_read: Some(self.texts_read.clone()),
        }
    }
}

fn run(apps: &[&App]) -> Vec<Run> {
    let runner = include_str!("run.mjs");
    let node =
        duct::cmd!("node", "--experimental-vm-modules", "--no-warnings", "--input-type=module", "-e", runner);
    serde_json::from_str(&node.stdin_bytes(serde_json::to_vec(apps).unwrap()).read().unwrap()).unwrap()
}

fn renames() -> Renames {
    Renames::new([("OLDHASH".into(), "NEWERHASH".into())].into())
}

fn pair([old, new]: &[App; 2]) -> Vec<[ScriptFile; 2]> {
    old.scripts().into_iter().zip(new.scripts()).map(Into::into).collect()
}

struct Verdict {
    touch: Option<Touch>,
    outputs_differ: bool,
    reads_text: bool,
}

/// Runs both sides of each case, and fails if one is carried whose new side goes another way than foretold.
fn judge(cases: &[[App; 2]]) -> Vec<Verdict> {
    let runs = run(&cases.iter().flatten().collect::<Vec<_>>());
    let judge = |(apps @ [old, new], runs): (&[App; 2], &[Run])| {
        let sources =
            apps.each_ref().map(|app| app.0.iter().map(|it| &*it.source).collect::<Vec<_>>().join("\n@@\n"));
        let case = format!("\n{}\n\nbecame\n\n{}\n", sources[0], sources[1]);
        let outputs_differ = runs[0].output != runs[1].output;
        let words =
            runs[0].output.iter().flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric()));
        let words = BTreeSet::from_iter(words);
        let carried =
            carry(&pair(apps), &runs[0].used(old, |_| true), &renames(), &[], &|word| words.contains(word));
        if let Ok(carried) = &carried {
            assert_eq!(runs[0].output, runs[1].output, "a change was missed:{case}");
            let [least, most] = [false, true].map(|all| runs[1].used(new, |ran| all || !ran.is_initializer));
            let is_right =
                |(digest, ranges)| [&least, &most].iter().any(|it| it.ran.get(digest) == Some(ranges));
            assert!(carried.ran.iter().all(is_right), "{carried:?} is not {least:?}:{case}");
            let is_parsed = |file: &&ScriptFile| file.script.program().is_some_and(|it| !it.has_asm);
            let is_kept = |file: &ScriptFile| {
                carried.ran.contains_key(&file.digest) == most.ran.contains_key(&file.digest)
            };
            assert!(new.scripts().iter().filter(is_parsed).all(is_kept), "ranges were not placed:{case}");
        }
        Verdict { touch: carried.err(), outputs_differ, reads_text: !runs[0].texts_read.is_empty() }
    };
    cases.iter().zip(runs.chunks(2)).map(judge).collect()
}
