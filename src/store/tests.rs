use std::{
    fs::{File, Permissions},
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
    thread,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use tempfile::{TempDir, tempdir};
use walkdir::WalkDir;

use super::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Shot {
    read: u32,
    image: Digest,
}

impl Output for Shot {
    fn blobs(&self) -> Vec<Digest> {
        vec![self.image]
    }

    fn variant(&self) -> Digest {
        Digest::of_value(&self.read)
    }
}

fn store() -> (TempDir, Store) {
    let folder = tempdir().unwrap();
    let store = Store::at(folder.path()).unwrap();
    (folder, store)
}

fn key(page: &str) -> Key {
    Key::new(Stage::Capture, "home").with("steps", &page).with("profile", &"desktop")
}

fn save(store: &Store, page: &str, read: u32) -> Shot {
    let shot = Shot { read, image: store.put(format!("{page} {read}")).unwrap() };
    store.save(&key(page), &shot).unwrap();
    shot
}

fn find(store: &Store, page: &str, read: u32) -> Option<Shot> {
    store.find(&key(page), |shot: &Shot| shot.read == read)
}

fn overwrite(path: &Path, content: impl AsRef<[u8]>) {
    fs::remove_file(path).unwrap();
    fs::write(path, content).unwrap();
}

/// Makes every entry an hour older, so that no test waits for the clock.
fn age(root: &Path) {
    for entry in WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let file = File::open(entry.path()).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        file.set_modified(modified - Duration::from_secs(3600)).unwrap();
    }
}

#[test]
fn a_folder_comes_back_with_its_modes_links_and_empty_folders() {
    let (_root, store) = store();
    let (from, to) = (tempdir().unwrap(), tempdir().unwrap());
    fs::create_dir_all(from.path().join("a b/empty")).unwrap();
    fs::write(from.path().join("a b/run"), "#!/bin/sh").unwrap();
    fs::set_permissions(from.path().join("a b/run"), Permissions::from_mode(0o700)).unwrap();
    fs::write(from.path().join("é\n%"), "").unwrap();
    symlink("/nowhere", from.path().join("link")).unwrap();

    let tree = store.put_folder(from.path()).unwrap();
    assert_eq!(tree.entries().keys().collect::<Vec<_>>(), ["a b/empty", "a b/run", "link", "é\n%"]);
    store.unpack(&store.tree(store.put_tree(&tree).unwrap()).unwrap(), to.path()).unwrap();
    assert_eq!(store.put_folder(to.path()).unwrap(), tree);
    let run = fs::metadata(to.path().join("a b/run")).unwrap();
    assert_eq!(run.permissions().mode() & 0o777, 0o755);
    assert_eq!(run.modified().unwrap(), SystemTime::UNIX_EPOCH + Duration::from_secs(946_684_800));
}

#[test]
fn unpacking_writes_through_no_link_that_is_already_there() {
    let (_root, store) = store();
    let (from, to, outside) = (tempdir().unwrap(), tempdir().unwrap(), tempdir().unwrap());
    fs::create_dir(from.path().join("a")).unwrap();
    fs::write(from.path().join("a/b"), "").unwrap();
    symlink(outside.path(), to.path().join("a")).unwrap();
    assert!(store.unpack(&store.put_folder(from.path()).unwrap(), to.path()).is_err());
    assert!(!outside.path().join("b").exists());
}

#[test]
fn one_key_holds_a_variant_for_each_read_set() {
    let (root, store) = store();
    let reference = save(&store, "/", 0);
    for edit in 1..40 {
        age(root.path());
        assert_eq!(find(&store, "/", 0).as_ref(), Some(&reference));
        save(&store, "/", edit);
    }
    assert_eq!(store.variants::<Shot>(&key("/")).len(), records::MOST_VARIANTS);
    assert!(find(&store, "/", 39).is_some() && find(&store, "/", 1).is_none());
    assert_eq!(find(&store, "/other", 0), None);
    store.forget(&key("/"), &reference);
    assert_eq!(find(&store, "/", 0), None);
}

#[test]
fn no_change_to_a_record_makes_it_say_something_else() {
    let (_root, store) = store();
    let shot = save(&store, "/", 7);
    let path = store.record_path(key("/").digest(), shot.variant());
    let whole = fs::read(&path).unwrap();
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped, &whole[..at]] {
            overwrite(&path, damaged);
            assert_eq!(store.find(&key("/"), |_: &Shot| true), None, "at {at}");
        }
    }
    save(&store, "/other", 7);
    overwrite(&store.record_path(key("/other").digest(), shot.variant()), &whole);
    assert_eq!(find(&store, "/other", 7), None);
}

#[test]
fn healing_makes_every_damaged_blob_again_in_one_more_pass() {
    let (_root, store) = store();
    let pages = ["/a", "/b", "/c"];
    for page in pages {
        overwrite(&store.local_path(save(&store, page, 0).image).unwrap(), "rot");
    }
    let mut passes = 0;
    let images = store.healing(|| {
        passes += 1;
        let image = |page| store.get(find(&store, page, 0).unwrap_or_else(|| save(&store, page, 0)).image);
        pages.into_iter().map(image).collect::<Result<Vec<_>>>()
    });
    assert_eq!((images.unwrap(), passes), (vec![b"/a 0".into(), b"/b 0".into(), b"/c 0".into()], 2));
}

#[test]
fn verifying_removes_just_what_is_damaged() {
    let (_root, store) = store();
    let (whole, rotten) = (save(&store, "/a", 0), save(&store, "/b", 0));
    let path = store.local_path(rotten.image).unwrap();
    overwrite(&path, "rot");
    let verified = store.verify().unwrap();
    assert_eq!((verified.checked, verified.damaged), (4, vec![path]));
    assert_eq!((find(&store, "/a", 0), find(&store, "/b", 0)), (Some(whole), None));
}

#[test]
fn collecting_spares_what_a_live_run_uses() {
    let (root, earlier) = store();
    let (used, _idle) = (save(&earlier, "/used", 0), save(&earlier, "/idle", 0));
    drop(earlier);
    age(root.path());
    let (running, collector) = (Store::at(root.path()).unwrap(), Store::at(root.path()).unwrap());
    assert!(find(&running, "/used", 0).is_some());

    assert_eq!(collector.collect(0).unwrap().entries, 2);
    assert_eq!(running.get(used.image).unwrap(), b"/used 0");
    assert_eq!(find(&running, "/idle", 0), None);
    drop(running);
    collector.collect(0).unwrap();
    assert_eq!(collector.usage(), Usage::default());
}

#[test]
fn a_run_keeps_the_store_to_its_limit_by_dropping_the_oldest() {
    let root = tempdir().unwrap();
    let blob = |number: u8| vec![number; 1 << 20];
    for number in 0..6 {
        age(root.path());
        let mut run = Store::at(root.path()).unwrap();
        run.limit = 4 << 20;
        run.put(blob(number)).unwrap();
        run.finish().unwrap();
        assert!(run.usage().bytes <= run.limit);
    }
    let store = Store::at(root.path()).unwrap();
    let kept = (0..6).filter(|number| store.local_path(Digest::of(blob(*number))).is_some());
    assert_eq!(kept.collect::<Vec<_>>(), [2, 3, 4, 5]);
}

#[test]
fn runs_and_collections_at_once_never_lose_what_was_found() {
    let root = tempdir().unwrap();
    let run = || {
        for round in 0..40 {
            let store = Store::at(root.path()).unwrap();
            let shot = find(&store, "/", round % 3).unwrap_or_else(|| save(&store, "/", round % 3));
            Store::at(root.path()).unwrap().collect(0).unwrap();
            assert_eq!(store.get(shot.image).unwrap(), format!("/ {}", round % 3).into_bytes());
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(run)));
}

#[test]
fn a_slow_write_of_an_earlier_run_does_not_get_a_later_runs_blob_collected() {
    let root = tempdir().unwrap();
    let (earlier, later) = (Store::at(root.path()).unwrap(), Store::at(root.path()).unwrap());
    let mut draft = earlier.draft().unwrap();
    draft.write_all(b"shot").unwrap();
    draft.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let blob = later.put("shot").unwrap();
    earlier.commit(draft, &earlier.entry("blobs", blob)).unwrap();
    drop(earlier);
    Store::at(root.path()).unwrap().collect(0).unwrap();
    assert_eq!(later.get(blob).unwrap(), b"shot");
}

#[test]
fn a_miss_names_the_input_that_changed() {
    let root = tempdir().unwrap();
    let run = || {
        let mut store = Store::at(root.path()).unwrap();
        store.journal = Some(Journal::new(&store, root.path()).unwrap());
        store
    };
    let first = run();
    assert_eq!(first.explain(&key("/")), "it has not completed here before");
    save(&first, "/", 0);
    first.finish().unwrap();
    assert_eq!(run().explain(&key("/other")), "steps changed");
}

#[test]
fn a_compressed_file_reads_back_and_any_damage_to_it_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (file, copy, text) = (folder.path().join("file"), folder.path().join("copy"), "words ".repeat(2000));
    fs::write(&file, &text).unwrap();
    let store = Store::at(folder.path().join("store")).unwrap();
    let digest = store.put_file(&file).unwrap().digest;
    let (entry, stored) = (store.entry("blobs", digest), fs::read(store.entry("blobs", digest)).unwrap());
    assert!(stored.len() < text.len() / 10);
    assert_eq!(store.get(digest).unwrap(), text.as_bytes());
    assert_eq!(store.local_path(digest), None);
    assert!(store.verify().unwrap().damaged.is_empty());

    for length in 0..stored.len() {
        let _ = fs::remove_file(&entry);
        fs::write(&entry, &stored[..length]).unwrap();
        assert!(store.copy_to(digest, &copy).unwrap_err().is::<super::Unavailable>(), "cut at {length}");
    }
    // As a released parity wrote it.
    store.put_file_as_it_is(&file).unwrap();
    assert_eq!(fs::read(store.local_path(digest).unwrap()).unwrap(), store.get(digest).unwrap());
}

#[test]
fn a_file_that_was_compressed_can_be_peeked_at() {
    let ((folder, store), script) = (store(), "let one = 1;\n".repeat(1000));
    fs::write(folder.path().join("app.js"), &script).unwrap();
    let digest = store.put_file(folder.path().join("app.js")).unwrap().digest;
    assert!(fs::metadata(store.entry("blobs", digest)).unwrap().len() < 1000);
    assert_eq!(store.peek(digest, 1 << 20), Some(script.into_bytes()));
    assert_eq!(store.peek(digest, 100), None);
}
