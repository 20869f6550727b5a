//! Guesses which hash in the new build's file names took the place of which in the old.
//!
//! A wrong guess costs only a saving, since each text is then compared exactly. But what is taken for a hash must
//! mean nothing to a page, so dates, versions and words are not.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::{Arc, LazyLock},
};

use regex::Regex;

use super::{
    Contents, Files, Memo,
    paths::{Language, extension, language},
};
use crate::model::Digest;

const SHORTEST_HASH: usize = 8;
/// Two hashes that begin or end with this many equal characters are words or numbers.
const TELLING_OVERLAP: usize = 4;
/// Past this many possible pairs, weighing them all would cost more than it saves.
const MOST_PAIRS: usize = 100_000;

type Words = Arc<HashSet<Digest>>;

/// Two paths that differ only in hashes.
struct Guess<'a> {
    paths: [&'a str; 2],
    hashes: Vec<[&'a str; 2]>,
}

/// From each old hash to the new one. No two have the same.
pub fn pair(builds: [&Files; 2], contents: &Contents) -> BTreeMap<String, String> {
    let words = Memo::<Digest, Words>::default();
    let likeness = |guess: &Guess| {
        let [old, new] = [0, 1].map(|side| {
            let digest = builds[side][guess.paths[side]];
            words.get(digest, || words_in(guess.paths[side], digest, contents))
        });
        let shared = old.intersection(&new).count();
        (shared << 20) / (old.len() + new.len() - shared).max(1)
    };
    let mut hashes = BTreeMap::<&str, &str>::new();
    let (mut paired, mut new_hashes) = (HashSet::new(), HashSet::new());
    for mut guesses in guesses_by_length(builds).into_values() {
        guesses.retain(|guess| guess.paths.iter().all(|path| !paired.contains(path)));
        let mut rivals = BTreeMap::<&str, usize>::new();
        guesses.iter().flat_map(|guess| guess.paths).for_each(|path| *rivals.entry(path).or_default() += 1);
        let is_sole = |guess: &Guess| guess.paths.iter().all(|path| rivals[path] == 1);
        if guesses.len() > MOST_PAIRS {
            guesses.retain(is_sole);
        }
        guesses
            .sort_by_cached_key(|guess| Reverse(if is_sole(guess) { usize::MAX } else { likeness(guess) }));
        for guess in guesses {
            let agrees = |[old, new]: &[&str; 2]| match hashes.get(old) {
                Some(known) => known == new,
                None => !new_hashes.contains(new),
            };
            if guess.paths.iter().all(|path| !paired.contains(path)) && guess.hashes.iter().all(agrees) {
                paired.extend(guess.paths);
                new_hashes.extend(guess.hashes.iter().map(|[_, new]| *new));
                hashes.extend(guess.hashes.iter().map(|[old, new]| (*old, *new)));
            }
        }
    }
    hashes.into_iter().map(|(old, new)| (old.into(), new.into())).collect()
}

/// By how much of the paths their hashes take. The less, the more of the two names is alike.
fn guesses_by_length(builds: [&Files; 2]) -> BTreeMap<usize, Vec<Guess<'_>>> {
    let mut by_shape = BTreeMap::<_, [Vec<&str>; 2]>::new();
    for side in [0, 1] {
        let own = builds[side].keys().filter(|path| !builds[1 - side].contains_key(*path));
        for path in own {
            let lengths = Vec::from_iter(path.split('/').map(str::len));
            by_shape.entry((lengths, extension(path))).or_default()[side].push(path);
        }
    }
    let mut guesses = BTreeMap::<_, Vec<_>>::new();
    for [gone, come] in by_shape.values() {
        let rivals = |old: &str| match gone.len() * come.len() {
            ..=MOST_PAIRS => &come[..],
            // Sorted, the names that begin as this one does are its neighbours.
            _ => {
                let at = come.partition_point(|new| *new < old);
                &come[at.saturating_sub(1)..come.len().min(at + 1)]
            }
        };
        for guess in gone.iter().flat_map(|old| rivals(old).iter().filter_map(|new| Guess::of([old, new]))) {
            guesses.entry(guess.hashes.iter().map(|[old, _]| old.len()).sum()).or_default().push(guess);
        }
    }
    guesses
}

impl<'a> Guess<'a> {
    fn of(paths: [&'a str; 2]) -> Option<Self> {
        let names = paths[0].split('/').zip(paths[1].split('/')).filter(|(old, new)| old != new);
        Some(Self { paths, hashes: names.map(|(old, new)| hashes_in([old, new])).collect::<Option<_>>()? })
    }
}

/// The parts in which two names of one length differ, from one separator to another.
fn hashes_in(names: [&str; 2]) -> Option<[&str; 2]> {
    let [old, new] = names.map(str::as_bytes);
    let differs = |at: &usize| old[*at] != new[*at];
    let (mut start, mut end) = ((0..old.len()).find(differs)?, (0..old.len()).rfind(differs)? + 1);
    while old.get(end).is_some_and(u8::is_ascii_alphanumeric) {
        end += 1;
    }
    // A hash may hold a separator itself.
    while start > 0 && (old[start - 1].is_ascii_alphanumeric() || end - start < SHORTEST_HASH) {
        start -= 1;
    }
    let hashes = [names[0].get(start..end)?, names[1].get(start..end)?];
    // Now and then a hash reads like words or a number. Seldom do both.
    let are_hashes = hashes.iter().all(|hash| is_spelled_like_a_hash(hash))
        && !hashes.iter().all(|hash| is_readable(hash));
    (are_hashes && !overlap(hashes)).then_some(hashes)
}

fn is_spelled_like_a_hash(text: &str) -> bool {
    text.len() >= SHORTEST_HASH
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte))
}

/// Whether it is made of words and numbers, such as `UserList2`.
fn is_readable(text: &str) -> bool {
    static READABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("^(?:[A-Z]?[a-z]{3,}|v?[0-9]+|[-_.~])+$").expect("a valid pattern"));
    READABLE.is_match(text)
}

fn overlap([old, new]: [&str; 2]) -> bool {
    let tail = old.len() - TELLING_OVERLAP;
    old[..TELLING_OVERLAP] == new[..TELLING_OVERLAP] || old[tail..] == new[tail..]
}

fn words_in(path: &str, digest: Digest, contents: &Contents) -> Words {
    let bytes = (language(path) != Language::Opaque).then(|| contents.bytes(digest)).flatten();
    let bytes = bytes.unwrap_or_default();
    let words = BTreeSet::from_iter(bytes.split(|byte| !byte.is_ascii_alphanumeric()));
    Arc::new(words.into_iter().map(Digest::of).chain([digest]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file is its path, and then its text after a space.
    fn paired(old: &[&str], new: &[&str]) -> Vec<String> {
        let texts = BTreeMap::from_iter(old.iter().chain(new).map(|file| (Digest::of(file), *file)));
        let contents = Contents::new(|digest| Some(texts[&digest].split_once(' ')?.1.into()));
        let [old, new] = [old, new].map(|files| {
            Files::from_iter(
                files.iter().map(|file| (file.split(' ').next().unwrap().into(), Digest::of(file))),
            )
        });
        pair([&old, &new], &contents).iter().map(|(old, new)| format!("{old} {new}")).collect()
    }

    #[test]
    fn each_bundlers_hashes_are_found() {
        for (old, new, expected) in [
            ("assets/index-B_q-zWxK.js", "assets/index-B_7fPa-0.js", "B_q-zWxK B_7fPa-0"),
            ("main.3f2a1b9c.chunk.js", "main.30d4e5fc.chunk.js", "3f2a1b9c 30d4e5fc"),
            ("client-CF4ABZ4W-buiurfmz.js", "client-CF4ABZ4W-Dx1_9kLq.js", "buiurfmz Dx1_9kLq"),
            ("chunk-QJXKZRTA.js", "chunk-MW4BVCEH.js", "QJXKZRTA MW4BVCEH"),
            ("chunks/0~3dq.x-1a_b2.js", "chunks/1k9z_7tt.w0qa.js", "0~3dq.x-1a_b2 1k9z_7tt.w0qa"),
            ("static/V1StGXR8_Z5j/_ssg.js", "static/dHi6B-myT2aw/_ssg.js", "V1StGXR8_Z5j dHi6B-myT2aw"),
        ] {
            assert_eq!(paired(&[old], &[new]), [expected]);
        }
    }

    #[test]
    fn what_may_mean_something_is_no_hash() {
        for (old, new) in [
            ("app-20240101.js", "app-20251231.js"),
            ("release2024.js", "release2025.js"),
            ("november.json", "december.json"),
            ("logo-Daylight.svg", "logo-Midsouth.svg"),
            ("UserList2.js", "TeamView3.js"),
            ("lib-1.2.3.js", "lib-1.2.4.js"),
            ("é-a.js", "è-b.js"),
        ] {
            assert_eq!(paired(&[old], &[new]), [""; 0], "{old}");
        }
    }

    #[test]
    fn thousands_of_like_names_are_paired() {
        let names = |side| {
            Vec::from_iter((1000..4000).map(|n| format!("p{n}-{}.js", Digest::of_value(&(side, n)).short())))
        };
        let [old, new] = [0, 1].map(names);
        let [old, new] = [&old, &new].map(|names| Vec::from_iter(names.iter().map(String::as_str)));
        assert!(paired(&old, &new).len() > 2990);
    }

    #[test]
    fn a_name_decides_and_then_the_content() {
        let old =
            ["cart-a1a1a1a1.js x", "menu-b2b2b2b2.js y", "c3c3c3c3.js one two six", "d4d4d4d4.js red tan"];
        let new =
            ["cart-f9f9f9f9.js y", "menu-e8e8e8e8.js x", "a7a7a7a7.js red sky", "b6b6b6b6.js one two ten"];
        let expected = ["a1a1a1a1 f9f9f9f9", "b2b2b2b2 e8e8e8e8", "c3c3c3c3 b6b6b6b6", "d4d4d4d4 a7a7a7a7"];
        assert_eq!(paired(&old, &new), expected);
    }
}
