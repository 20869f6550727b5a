use super::*;

/// `path` is a file that holds its own path, and `path -> target` is a link.
fn entries(lines: &[&str]) -> Entries {
    let entry = |line: &&str| match line.split_once(" -> ") {
        Some((path, target)) => (path.into(), Entry::Link(target.into())),
        None => (line.to_string(), Entry::File(Blob { digest: Digest::of(line), size: line.len() as u64 })),
    };
    lines.iter().map(entry).collect()
}

fn tree(lines: &[&str]) -> Tree {
    Tree::new(entries(lines)).unwrap()
}

fn paths(tree: &Tree) -> Vec<&str> {
    tree.entries().keys().map(String::as_str).collect()
}

#[test]
fn a_stored_tree_that_could_leave_its_folder_is_refused() {
    let escapes: [&[&str]; 6] =
        [&["../a"], &["/a"], &["a/../../b"], &["a//b"], &[""], &["a -> /tmp", "a.txt", "a/b/c"]];
    for lines in escapes {
        let bytes = Tree { entries: entries(lines) }.to_bytes();
        assert!(Tree::from_bytes(&bytes).is_err(), "{lines:?}");
    }
    let fine = tree(&["a..b/..c", "d -> /tmp"]);
    assert_eq!(Tree::from_bytes(&fine.to_bytes()).unwrap(), fine);
}

#[test]
fn the_stored_form_is_fixed() {
    let stored = String::from_utf8(tree(&["l -> a"]).to_bytes()).unwrap();
    assert_eq!(stored, r#"{"version":1,"entries":{"l":{"link":"a"}}}"#);
    assert!(Tree::from_bytes(stored.replace('1', "2").as_bytes()).is_err());
}

#[test]
fn links_are_served_only_inside_the_tree() {
    let site = tree(&[
        "v1/a",
        "v1/b -> ../v1/a",
        "latest -> v1",
        "host -> /v1/a",
        "up -> ../v1/a",
        "gone -> v2",
        "loop -> loop",
    ]);
    let servable = site.servable().unwrap();
    let expected = ["latest/a", "latest/b", "v1/a", "v1/b"].map(|path| (path.into(), Digest::of("v1/a")));
    assert_eq!(servable.files, expected.into());
    assert_eq!(servable.dead_links, ["gone", "host", "loop", "up"]);
    assert_eq!(site.file("./latest/b"), Some(Digest::of("v1/a")));
    assert_eq!(site.file("v1/a/../a"), None);
}

#[test]
fn a_link_to_a_folder_above_is_followed_once() {
    let files = tree(&["a", "en -> .", "fr -> ."]).servable().unwrap().files;
    assert_eq!(files.keys().collect::<Vec<_>>(), ["a", "en/a", "fr/a"]);
}

#[test]
fn a_subtree_keeps_what_its_links_reach() {
    let source = tree(&["art/a", "dist/art -> ../art", "dist/b", "dist/c -> b", "dist.txt", "out -> dist"]);
    let dist = source.subtree("out/").unwrap().unwrap();
    assert_eq!(paths(&dist), ["art/a", "b", "c"]);
    assert_eq!(dist.get("c"), Some(&Entry::Link("b".into())));
    assert_eq!(paths(&source.subtree("dist/c").unwrap().unwrap()), ["c"]);
    assert_eq!(source.subtree(".").unwrap().unwrap(), source);
    assert_eq!(source.subtree("dis").unwrap(), None);
}

#[test]
fn inputs_are_paths_folders_or_globs() {
    let source = tree(&["a.js", "b.md", "pages/[id]/c", "src/d.js", "src2/e"]);
    let select = |pattern: &str| paths(&source.select(&[pattern.into()]).unwrap()).join(" ");
    assert_eq!(select("./src/"), "src/d.js");
    assert_eq!(select("*.js"), "a.js");
    assert_eq!(select("**/*.js"), "a.js src/d.js");
    assert_eq!(select("pages/[id]"), "pages/[id]/c");
    assert_eq!(select("."), paths(&source).join(" "));
}
