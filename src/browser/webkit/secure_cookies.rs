//! Lets `Secure` cookies work in WebKit, whose jar drops them on the app's origin.
//!
//! The other engines count `http://localhost` as secure. For WebKit the attribute is taken off on
//! the way in. A name that demands it, such as `__Host-id`, is kept under an alias, which is taken
//! off on the way out. `page/limits/secure-cookies.js` does the same for a page's scripts.

use hyper::{
    HeaderMap,
    header::{COOKIE, HeaderValue, SET_COOKIE},
};

use crate::browser::cookies::must_be_secure;

/// Runs in the page's own world.
pub(super) const SCRIPT: &str = include_str!("../page/limits/secure-cookies.js");

const ALIAS_PREFIX: &str = "parity-";

pub(super) fn name_in_jar(name: &str) -> String {
    if must_be_secure(name) { format!("{ALIAS_PREFIX}{name}") } else { name.into() }
}

/// Takes a name, or a pair that starts with one.
pub(super) fn without_alias(name: &str) -> &str {
    name.strip_prefix(ALIAS_PREFIX).filter(|name| must_be_secure(name)).unwrap_or(name)
}

/// For the headers of a request to the app's origin.
pub fn restore_names(headers: &mut HeaderMap) {
    rewrite(headers, &COOKIE, |pairs| pairs.split("; ").map(without_alias).collect::<Vec<_>>().join("; "));
}

/// For the headers of its response.
pub fn admit(headers: &mut HeaderMap) {
    rewrite(headers, &SET_COOKIE, admitted);
}

fn rewrite(headers: &mut HeaderMap, name: &hyper::header::HeaderName, change: impl Fn(&str) -> String) {
    for (_, value) in headers.iter_mut().filter(|(found, _)| *found == name) {
        if let Ok(Ok(changed)) =
            str::from_utf8(value.as_bytes()).map(|text| HeaderValue::try_from(change(text)))
        {
            *value = changed;
        }
    }
}

fn admitted(line: &str) -> String {
    let (pair, attributes) = line.split_once(';').unwrap_or((line, ""));
    let key = |attribute: &str| attribute.split('=').next().unwrap_or_default().trim().to_lowercase();
    let (secure, others): (Vec<_>, Vec<_>) =
        attributes.split(';').partition(|attribute| key(attribute) == "secure");
    let path =
        others.iter().rfind(|attribute| key(attribute) == "path").and_then(|path| path.split_once('='));
    let is_for_whole_host = path.is_some_and(|(_, path)| path.trim() == "/")
        && others.iter().all(|attribute| key(attribute) != "domain");
    // What every browser refuses stays as it is, so that WebKit refuses it too.
    if secure.is_empty() || (key(pair).starts_with("__host-") && !is_for_whole_host) {
        return line.into();
    }
    [&*name_in_jar(pair.trim_start())].into_iter().chain(others).collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secure_cookie_goes_in_without_the_attribute_and_comes_out_under_its_name() {
        assert_eq!(admitted("id=Secure; secure; HttpOnly"), "id=Secure; HttpOnly");
        assert_eq!(admitted("__Secure-id=1;Secure"), "parity-__Secure-id=1");
        assert_eq!(admitted("__Host-id=1; Path=/; SECURE"), "parity-__Host-id=1; Path=/");

        let mut headers =
            HeaderMap::from_iter([(COOKIE, "parity-own=1; parity-__Host-id=2".parse().unwrap())]);
        restore_names(&mut headers);
        assert_eq!(headers[COOKIE], "parity-own=1; __Host-id=2");
    }

    #[test]
    fn a_cookie_that_breaks_its_prefix_s_rules_is_left_to_be_refused() {
        for line in
            ["a=1", "__Secure-a=1", "__Host-a=1; Secure", "__Host-a=1; Secure; Path=/; Domain=localhost"]
        {
            assert_eq!(admitted(line), line);
        }
    }
}
