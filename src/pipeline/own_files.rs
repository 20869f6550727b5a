//! parity's own files in a source, which no build, server, seed or helper gets to see.
//!
//! What they say reaches each stage's key by itself. If commands could read them too, a new scenario or an
//! accepted difference would make every stage run again.

use anyhow::Result;

use super::{pins, workspace::Workspace};
use crate::{
    config,
    model::{
        plan::Plan,
        tree::{Tree, folders_above},
    },
    report::Acceptances,
};

/// `tree` less parity's files, except those that `inputs` names outright.
pub fn hide(workspace: &Workspace, plan: &Plan, tree: &Tree, inputs: Option<&[String]>) -> Result<Tree> {
    let mut own = vec![config::FILE, Acceptances::FILE, pins::LOCK_FILE, pins::FOLDER];
    if workspace.config_folder == workspace.project {
        own.extend(workspace.config.file_name());
        own.extend(plan.included.iter().map(String::as_str));
    }
    let is_named = |name: &str| {
        inputs.into_iter().flatten().any(|input| input.trim_start_matches("./").trim_end_matches('/') == name)
    };
    own.retain(|name| !is_named(name));
    let is_own = |path: &str| folders_above(path).take(1).chain([path]).any(|name| own.contains(&name));
    let others = tree.entries().iter().filter(|(path, _)| !is_own(path));
    Tree::new(others.map(|(path, entry)| (path.clone(), entry.clone())).collect())
}
