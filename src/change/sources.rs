//! The changed source files of a server, such as its views and templates. Nobody can tell which of them a
//! request used, so they are only leads.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::{Contents, Files, paths, piece::Piece};
use crate::model::Digest;

/// A longer file is no template, and comparing its words would take long.
const LONGEST_TEXT: usize = 256 << 10;

/// One piece for each changed file that the server might run or read. `served` has the answers that it gave, so
/// that files which it sends as they are can be left to `Change`.
pub fn source_pieces([old, new]: [&Files; 2], served: &BTreeSet<Digest>, contents: &Contents) -> Vec<Piece> {
    let piece = |path: &String| {
        let digests = [old, new].map(|source| source.get(path).copied());
        let is_left_out = paths::is_housekeeping(path)
            || paths::is_installed(path)
            || paths::is_source_map(path)
            || digests.iter().flatten().any(|digest| served.contains(digest));
        (digests[0] != digests[1] && !is_left_out).then(|| {
            let text = |digest| contents.text(digest).filter(|text| text.len() <= LONGEST_TEXT);
            let [before, after] = digests.map(|digest| digest.map_or(Some(String::new()), text));
            let texts = before.zip(after).map(|(before, after)| changed_words(&before, &after));
            Piece { texts, ..Piece::of_file(path, digests.map(|digest| digest.is_some())) }
        })
    };
    BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter().filter_map(piece).collect()
}

/// Each run of words that changed, before and after. Lines are compared first, which keeps it quick.
fn changed_words(old: &str, new: &str) -> Vec<[String; 2]> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let runs =
        changed_runs(&old, &new).into_iter().flat_map(|[old, new]| changed_runs(&words(&old), &words(&new)));
    runs.map(|run| run.map(|text| text.trim().to_owned())).filter(|[old, new]| old != new).collect()
}

fn changed_runs(old: &[&str], new: &[&str]) -> Vec<[String; 2]> {
    let operations = similar::capture_diff_slices(similar::Algorithm::Myers, old, new);
    let changed = operations.iter().filter(|operation| operation.tag() != similar::DiffTag::Equal);
    changed
        .map(|operation| [old[operation.old_range()].concat(), new[operation.new_range()].concat()])
        .collect()
}

/// Words, and each character between them.
fn words(text: &str) -> Vec<&str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\w+|.").expect("a valid pattern"));
    WORD.find_iter(text).map(|word| word.as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_is_a_lead_with_its_words_and_a_readme_or_a_served_file_is_none() {
        let texts = ["<h1>Your cart</h1>\n<p>Empty", "<h1>Your basket</h1>\n<p>Empty", "a{}", "b{}"];
        let contents = Contents::new(|digest| {
            texts.iter().find(|text| Digest::of(text) == digest).map(|text| (*text).into())
        });
        let source = |view: &str, sheet: &str| {
            let files = [("cart.html", view), ("README.md", view), (".ci/x", view), ("site.css", sheet)];
            Files::from(files.map(|(path, text)| (path.into(), Digest::of(text))))
        };
        let sources = [&source(texts[0], texts[2]), &source(texts[1], texts[3])];
        let [piece] = &source_pieces(sources, &[Digest::of(texts[3])].into(), &contents)[..] else {
            panic!()
        };
        assert_eq!(
            (&*piece.file, &piece.texts),
            ("cart.html", &Some(vec![["cart".into(), "basket".into()]]))
        );
    }
}
