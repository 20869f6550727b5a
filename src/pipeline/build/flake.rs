//! `[build] nix`: an output of the side's own flake. Nix confines the build, so it runs outside our sandbox.

use std::{collections::BTreeSet, env, ffi::OsString, path::Path};

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::{
    model::{
        plan::BuildRecipe,
        tree::{Entries, Entry, Tree, join},
    },
    sandbox::Process,
    store::Store,
};

/// A fixed-output derivation may ask for any variable, so Nix gets only those that start like these.
const VARIABLES: [&str; 8] =
    ["PATH", "HOME", "USER", "TMPDIR", "NIX_", "XDG_", "SSL_CERT_", "LOCALE_ARCHIVE"];

/// How many links from one store path into another are followed in a row.
const DEEPEST: usize = 16;

/// The output's tree, and the store paths that it refers to.
pub fn build(
    store: &Store,
    root: &Utf8Path,
    attribute: &str,
    recipe: &BuildRecipe,
) -> Result<(Tree, BTreeSet<Utf8PathBuf>)> {
    let (folder, name) = attribute.split_once('#').unwrap_or((attribute, "default"));
    ensure!(
        root.join(folder).join("flake.nix").is_file() && !folder.starts_with('/') && !folder.contains(".."),
        "{attribute} names no flake.nix in its source"
    );
    let folder = folder.trim_start_matches("./").trim_end_matches('/');
    let within = if matches!(folder, "" | ".") { String::new() } else { format!("?dir={folder}") };
    let flake = format!("path:.{within}#{name}");
    let link = root.with_file_name("result");
    let features = ["--extra-experimental-features", "nix-command flakes"];
    // An input that isn't locked could change while the key stays the same.
    let build = ["build", &flake, "--no-update-lock-file", "--out-link", link.as_str()];
    run(root, recipe, "nix", &[&features[..], &build].concat())?;

    let result = link.canonicalize_utf8().with_context(|| format!("{attribute} has no `out` output"))?;
    let needs = run(root, recipe, "nix-store", &["--query", "--references", result.as_str()])?;
    let nix_store = result.parent().context("Nix gave no store path")?;
    let needs = needs.lines().filter(|line| line.starts_with(nix_store.as_str())).map(Utf8PathBuf::from);

    // A store path's name starts with a hash, which differs between the sides.
    let name = result.file_name().and_then(|name| name.split_once('-')).map_or("result", |(_, name)| name);
    let tree = Tree::new(gather(store, result.as_ref(), name, nix_store.as_ref(), 0)?)?;
    let output = &recipe.output;
    let tree = tree.subtree(output.as_str())?.with_context(|| format!("{attribute} has no {output}"))?;
    Ok((tree, needs.collect()))
}

/// Stores a path, with copies in place of its links to other store paths, such as `symlinkJoin` makes.
fn gather(store: &Store, path: &Path, name: &str, nix_store: &Path, depth: usize) -> Result<Entries> {
    let tree = store.put_path(path, name)?;
    let mut entries = Entries::new();
    for (inner, entry) in tree.entries() {
        let absolute = matches!(entry, Entry::Link(target) if target.starts_with('/'));
        let target = absolute.then(|| path.join(inner).canonicalize().ok()).flatten();
        let elsewhere =
            |target: &Path| target.starts_with(nix_store) && !path.join(inner).starts_with(target);
        match target.filter(|target| depth < DEEPEST && elsewhere(target)) {
            Some(target) if target.is_dir() => {
                let below = gather(store, &target, name, nix_store, depth + 1)?;
                entries.extend(below.into_iter().map(|(below, entry)| (join(inner, &below), entry)));
            }
            Some(target) => entries.extend(gather(store, &target, inner, nix_store, depth + 1)?),
            None => _ = entries.insert(inner.clone(), entry.clone()),
        }
    }
    Ok(entries)
}

/// Gives the end of what the program printed.
fn run(root: &Utf8Path, recipe: &BuildRecipe, program: &str, args: &[&str]) -> Result<String> {
    let found =
        which::which(program).with_context(|| format!("[build] nix needs `{program}` on the PATH"))?;
    let passed = |name: &str| {
        VARIABLES.iter().any(|start| name.starts_with(start)) || name.to_lowercase().ends_with("_proxy")
    };
    let variables = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(passed));
    let command = [found.into_os_string()].into_iter().chain(args.iter().map(OsString::from));
    let process = Process::start(command, |nix| nix.dir(root).full_env(variables))?;
    let code = process.wait(recipe.timeout)?;
    process.stop();
    let output = process.output();
    match code {
        Some(0) => Ok(output),
        Some(code) => bail!("{program} exited with code {code}\n{}", output.trim_end()),
        None => bail!(
            "{program} timed out after {}: raise its `timeout` if it needs longer\n{}",
            humantime::format_duration(recipe.timeout),
            output.trim_end()
        ),
    }
}
