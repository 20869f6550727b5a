//! Which of the addresses that links lead to are worth opening: all, but a few for many of one shape.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use regex::Regex;

/// This many stand for the rest.
const STAND_INS: usize = 3;
/// With more siblings than this, a part of an address is taken for a record's name, and not a route's.
const MOST_ROUTES: usize = 40;

/// A number, a date, a hash or a UUID.
static RECORD_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^([\d.:-]+|[\da-f-]*\d[\da-f-]{7,}|[\da-f-]{16,})(\.\w+)?$").expect("a valid pattern")
});

/// The addresses that stand for all of these, which are in the order in which they were found.
pub fn stand_ins<'a>(addresses: &[&'a str]) -> BTreeSet<&'a str> {
    let by_id = |address: &str| {
        Vec::from_iter(
            parts(address).map(|part| if RECORD_ID.is_match(part) { "*" } else { part }.to_owned()),
        )
    };
    let mut kept = thin(addresses.to_vec(), STAND_INS, |address| by_id(address).join("/"));
    kept = thin(kept, MOST_ROUTES, |address| address.replace(|letter: char| letter.is_ascii_digit(), ""));
    let longest = kept.iter().map(|address| parts(address).count()).max().unwrap_or(0);
    for position in (0..longest).rev() {
        kept = thin(kept, MOST_ROUTES, |address| {
            let mut shape = by_id(address);
            shape.get_mut(position).into_iter().for_each(|part| *part = "*".into());
            shape.join("/")
        });
    }
    kept.into_iter().collect()
}

/// A path's segments, and the names and values of its query.
fn parts(address: &str) -> impl Iterator<Item = &str> {
    address.split(['/', '?', '&', '=']).filter(|part| !part.is_empty())
}

/// Cuts each group of one shape to its first few, if it has more than `most`.
fn thin(addresses: Vec<&str>, most: usize, shape: impl Fn(&str) -> String) -> Vec<&str> {
    let shapes = Vec::from_iter(addresses.iter().map(|address| shape(address)));
    let (mut sizes, mut taken) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
    shapes.iter().for_each(|shape| *sizes.entry(shape).or_default() += 1);
    let is_kept = |(_, shape): &(&str, &String)| {
        let count = taken.entry(shape.to_string()).or_default();
        *count += 1;
        sizes[shape] <= most || *count <= STAND_INS
    };
    addresses.into_iter().zip(&shapes).filter(is_kept).map(|(address, _)| address).collect()
}

/// The same for the ways of writing one page's address: `/a`, `/a/`, `/a.html` and `/a/index.html`.
pub fn page_of(address: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
    let (path, rest) = decoded.split_at(decoded.find(['?', '#']).unwrap_or(decoded.len()));
    let path = path.strip_suffix("/index.html").or(path.strip_suffix(".html")).unwrap_or(path);
    format!("{}{}", path.trim_end_matches('/'), if rest == "#/" { "" } else { rest })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(addresses: impl IntoIterator<Item = String>) -> Vec<String> {
        let addresses = Vec::from_iter(addresses);
        let kept = stand_ins(&Vec::from_iter(addresses.iter().map(String::as_str)));
        addresses.iter().filter(|address| kept.contains(address.as_str())).cloned().collect()
    }

    /// Letters alone, so that nothing but their count says that they are names.
    fn slug(number: usize) -> String {
        number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect()
    }

    #[test]
    fn every_route_of_an_app_is_opened() {
        let routes = Vec::from_iter(
            (0..30).flat_map(|n| [format!("/app/route{n}"), format!("/settings?tab={}", slug(n))]),
        );
        assert_eq!(kept(routes.clone()), routes);
    }

    #[test]
    fn a_few_addresses_stand_for_a_thousand_of_their_shape() {
        let shapes: [fn(usize) -> String; 6] = [
            |n| format!("/orders/{n}"),
            |n| format!("/orders/{n}/edit"),
            |n| format!("/list?page={n}"),
            |n| format!("/post-{n}.html"),
            |n| format!("/blog/{}", slug(n)),
            |n| format!("/users/{}/profile", slug(n)),
        ];
        let routes = ["/about", "/orders/new", "/list"].map(String::from);
        let all = shapes.iter().flat_map(|shape| (0..1000).map(shape)).chain(routes.clone());
        let expected = shapes.iter().flat_map(|shape| (0..3).map(shape)).chain(routes);
        assert_eq!(kept(all), Vec::from_iter(expected));
    }

    #[test]
    fn one_page_has_many_spellings() {
        for address in ["/a b", "/a%20b/", "/a b.html", "/a b/index.html", "/a b#/"] {
            assert_eq!(page_of(address), "/a b");
        }
        assert_ne!(page_of("/a?tab=1"), page_of("/a"));
        assert_ne!(page_of("/#/a"), page_of("/"));
    }
}
