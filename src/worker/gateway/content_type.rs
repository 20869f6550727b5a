//! The `Content-Type` of a file that the gateway serves.

use camino::Utf8Path;

/// Where mime_guess has no type, or another than web hosts send today.
const CORRECTIONS: [(&str, &str); 10] = [
    ("cjs", "text/javascript"),
    ("cur", "image/x-icon"),
    ("m3u8", "application/vnd.apple.mpegurl"),
    ("m4a", "audio/mp4"),
    ("m4s", "video/iso.segment"),
    ("m4v", "video/mp4"),
    ("map", "application/json"),
    ("mjs", "text/javascript"),
    ("otf", "font/otf"),
    ("woff", "font/woff"),
];

/// Text is declared as UTF-8 only if it is that. A file in another encoding must name it itself.
pub fn content_type(name: &str, bytes: &[u8]) -> String {
    let extension = Utf8Path::new(name).extension().unwrap_or_default();
    let corrected = CORRECTIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension));
    let kind = corrected.map(|(_, kind)| *kind).or_else(|| mime_guess::from_ext(extension).first_raw());
    let kind = kind.unwrap_or("application/octet-stream");
    let is_utf8 = kind.starts_with("text/") && str::from_utf8(bytes).is_ok();
    format!("{kind}{}", if is_utf8 { "; charset=utf-8" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::content_type;

    #[test]
    fn files_get_the_types_that_browsers_insist_on() {
        for (name, kind) in [
            ("a.js", "text/javascript; charset=utf-8"),
            ("a.cjs", "text/javascript; charset=utf-8"),
            ("lib.v2/A.MJS", "text/javascript; charset=utf-8"),
            ("a.xhtml", "application/xhtml+xml"),
            ("a.wasm", "application/wasm"),
            ("a.m4a", "audio/mp4"),
            ("lib.js/LICENSE", "application/octet-stream"),
        ] {
            assert_eq!(content_type(name, b"text"), kind, "{name}");
        }
        assert_eq!(content_type("latin1.html", b"caf\xe9"), "text/html");
    }
}
