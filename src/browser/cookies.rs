//! The rules of cookies that an engine leaves to us.

use serde_json::Value;

use super::json::{items, text};

/// Browsers refuse a cookie of such a name unless it is `Secure`.
pub fn must_be_secure(name: &str) -> bool {
    ["__secure-", "__host-", "__http-"].iter().any(|prefix| name.to_lowercase().starts_with(prefix))
}

/// Picks from a whole jar: names and values, the longest paths first. `value` points to a cookie's value.
pub fn sent_to(url: &str, jar: &Value, value: &str) -> Vec<(String, String)> {
    let Ok(url) = url::Url::parse(url) else { return Vec::new() };
    let fits = |cookie: &&Value| {
        let path = text(&cookie["path"]);
        let below = |rest: &str| rest.is_empty() || rest.starts_with('/') || path.ends_with('/');
        url.host_str() == Some(text(&cookie["domain"]).trim_start_matches('.'))
            && url.path().strip_prefix(path).is_some_and(below)
    };
    let mut cookies: Vec<_> = items(jar).iter().filter(fits).collect();
    cookies.sort_by_key(|cookie| std::cmp::Reverse(text(&cookie["path"]).len()));
    let pair = |cookie: &Value| Some((text(&cookie["name"]).into(), cookie.pointer(value)?.as_str()?.into()));
    cookies.into_iter().filter_map(pair).collect()
}
