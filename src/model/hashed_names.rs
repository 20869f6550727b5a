//! Takes out of a text what a bundler changes with each build: the hashes in file names, and places in minified code.
//!
//! Nothing marks a hash as one, so this goes by how they look. `photo-2.png` and `/users/17` are left alone.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

const HASH: &str = "(hash)";
const CODE: [&str; 6] = ["js", "mjs", "cjs", "css", "wasm", "map"];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub fn without_hashes(text: &str) -> Cow<'_, str> {
    static FILE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x) (?<folders> (?:[\w.~-]*/)* ) (?<stem> [\w.~@%-]+ )
            \. (?<extension> [mc]?js|css|wasm|map|json|webmanifest|png|jpe?g|gif|webp|avif|svg|ico|woff2?|[to]tf|eot
                |mp[34]|webm|ogg|wav|vtt|pdf|zip|gz|csv|txt|ics|epub|docx?|xlsx?|pptx?|dmg|exe|apk ) (?-u:\b)
            (?: \? (?<query> [\w.~%=&+-]* ) )? (?<place> (?::\d+){0,2} )",
        )
    });
    static PLACE_IN_PAGE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(https?://\S*?/\S*?):\d+:\d+(?-u:\b)"));
    let plain = FILE.replace_all(text, |file: &Captures| {
        let extension = &file["extension"];
        let is_code = CODE.contains(&extension);
        let folders =
            file["folders"].split('/').map(|name| if is_build_id(name, is_code) { HASH } else { name });
        let query = file.name("query").map_or(String::new(), |query| without_cache_busters(query.as_str()));
        let place = if is_code { "" } else { &file["place"] };
        let (folders, stem) = (Vec::from_iter(folders).join("/"), plain_stem(&file["stem"], extension));
        format!("{folders}{stem}.{extension}{query}{place}")
    });
    match PLACE_IN_PAGE.replace_all(&plain, "$1") {
        Cow::Owned(shorter) => shorter.into(),
        Cow::Borrowed(_) => plain,
    }
}

/// The query with its `?`, if anything is left of it.
fn without_cache_busters(query: &str) -> String {
    static BUSTER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^((v|ver|version|rev|t|ts|h|hash|build|cb|dpl|_)=.*|[^=]*\d[^=]*|)$"));
    let kept = Vec::from_iter(query.split('&').filter(|part| !BUSTER.is_match(part)));
    if kept.is_empty() { String::new() } else { format!("?{}", kept.join("&")) }
}

fn is_build_id(folder: &str, holds_code: bool) -> bool {
    let capitals = folder.bytes().filter(u8::is_ascii_uppercase).count();
    let is_hex = folder.bytes().all(|byte| byte.is_ascii_hexdigit());
    (folder.len() >= 20 && capitals >= 4) || (holds_code && folder.len() >= 7 && is_hex)
}

fn plain_stem(stem: &str, extension: &str) -> String {
    // These two kinds of hash may have dashes in them.
    static OF_TURBOPACK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[.-])[0-3][a-z0-9_.~-]{12}$"));
    static OF_ROLLUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[.-])([A-Za-z0-9_-]{8})$"));
    static WORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([A-Z]?[a-z]{2,}[_-]?|\d+[_-]?)+$"));
    static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[._~-])([A-Za-z0-9]+)"));
    let is_code = CODE.contains(&extension);
    let is_words = |tail: &str| WORDS.is_match(tail) && !tail.chars().skip(1).any(char::is_uppercase);
    let of_turbopack = OF_TURBOPACK.captures(stem).filter(|tail| is_code || tail[1] == *".");
    let of_rollup = OF_ROLLUP.captures(stem).filter(|tail| {
        let has_name = !tail[1].is_empty() || (is_code && !WORDS.is_match(&tail[2]));
        has_name && tail[2].contains(char::is_uppercase) && !is_words(&tail[2])
    });
    let tail = of_turbopack.or(of_rollup);
    let name = tail.as_ref().map_or(stem, |tail| &stem[..stem.len() - tail[0].len()]);
    let name = PART.replace_all(name, |part: &Captures| {
        format!("{}{}", &part[1], if is_hash(&part[2], &part[1], extension) { HASH } else { &part[2] })
    });
    format!("{name}{}", tail.map_or(String::new(), |tail| format!("{}{HASH}", &tail[1])))
}

/// `after` is the character before this part of the name, or nothing at its start.
fn is_hash(part: &str, after: &str, extension: &str) -> bool {
    static MEASURE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(v\d+|es\d+|\d+(x\d*|px|p|w|k|dpi)|[A-Za-z][a-z]{3,}\d{1,4})$"));
    let is_hex = part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let has_digits = part.contains(|letter: char| letter.is_ascii_digit());
    let has_letters = part.contains(char::is_alphabetic);
    let is_mixed = has_digits && has_letters && ((is_hex && part.len() >= 6) || !MEASURE.is_match(part));
    let is_code = CODE.contains(&extension);
    match after {
        // A record's id is often the whole name of its data.
        "" if extension == "json" => false,
        "" => (is_mixed || is_hex) && part.len() >= if is_code { 6 } else { 16 },
        "." => is_mixed || (is_hex && part.len() >= if is_code { 3 } else { 6 }),
        _ => {
            (is_mixed || (is_hex && (is_code || has_letters)))
                && part.len() >= if is_code && is_mixed { 2 } else { 6 }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::without_hashes;

    #[test]
    fn what_a_build_renames_is_the_same() {
        for [old, new] in [
            ["at /assets/index-Dddh6Ypc.js:1:2345", "at /assets/index-D-E_WDsx.js:12:7"],
            ["/assets/logo-menu-DpVSfKFn.png", "/assets/logo-menu-D82UfJhg.png"],
            ["/assets/index-DiwrgTda.css", "/assets/index-a1b2c3d4.css"],
            ["/_nuxt/DxE6WDs6.js", "/_nuxt/BqzPxuRk.js"],
            ["/static/js/main.20481936.chunk.js", "/static/js/main.deadbeef.chunk.js"],
            ["chunks/2-ue40fbvxqhl.js", "chunks/0cz1d0mv5g_q7.js"],
            ["media/icon.3q17jid-k51on.png", "media/icon.2n6n8ofhtlv1p.png"],
            ["/LMkwAx6iJtLuY5wiYcKGH/_buildManifest.js", "/x-Qp0ZZrTa_B81kLmNbVc/_buildManifest.js"],
            ["chunk-5KD2QW7B.js failed", "chunk-XBCZQWPA.js failed"],
            ["logo.a1.svg and app-abc123.js", "logo.b2.svg and app-xyz789.js"],
            ["GET /app.css?v=17&theme=dark", "GET /app.css?theme=dark&v=18"],
            ["f@http://localhost:4173/:3:19", "f@http://localhost:4173/:4:2"],
        ] {
            assert_eq!(without_hashes(old), without_hashes(new));
        }
    }

    #[test]
    fn what_a_person_named_is_not() {
        for [old, new] in [
            ["/api/users/17", "/api/users/18"],
            ["/api/orders/5f3a9c1b77aa01c2.json", "/api/orders/5f3a9c1b77aa01c3.json"],
            ["hero-banner-1.png", "hero-banner-2.png"],
            ["slide-photo1.png", "slide-photo2.png"],
            ["report-20240101.pdf", "report-20240102.pdf"],
            ["icon-192x192.png", "icon-512x512.png"],
            ["locale.en.js", "locale.de.js"],
            ["chunk-1.js", "chunk-2.js"],
            ["app-Settings.js", "app-Checkout.js"],
            ["cart-Dddh6Ypc.js", "menu-Dddh6Ypc.js"],
            ["/a/index-Dddh6Ypc.js", "/b/index-Dddh6Ypc.js"],
            ["items.json?page=1", "items.json?page=2"],
            ["failed at 10:30:15", "failed at 10:31:15"],
            ["http://localhost:8080/", "http://localhost:8081/"],
        ] {
            assert_ne!(without_hashes(old), without_hashes(new));
        }
    }
}
