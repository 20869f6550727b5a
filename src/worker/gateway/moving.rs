//! Signs in a body that a shot or the page scripts won't show all of it.

use memchr::memmem::find;

pub fn is_animated_image(content_type: &str, bytes: &[u8]) -> bool {
    let holds = |part: &[u8], signs: &[&str]| signs.iter().any(|sign| find(part, sign.as_bytes()).is_some());
    let head = &bytes[..bytes.len().min(64)];
    match bytes {
        // Each frame has a control block of its own.
        [b'G', b'I', b'F', ..] => memchr::memmem::find_iter(bytes, b"\x21\xf9\x04").nth(1).is_some(),
        [0x89, b'P', b'N', b'G', ..] => holds(&bytes[..find(bytes, b"IDAT").unwrap_or(0)], &["acTL"]),
        _ if content_type.contains("svg") => holds(bytes, &["<animate", "<set ", "@keyframes"]),
        _ => holds(head, &["ANIM", "avis"]),
    }
}

pub fn mentions_parsed_roots(html: &[u8]) -> bool {
    ["shadowrootmode", "shadowRootMode", "SHADOWROOTMODE"]
        .iter()
        .any(|name| find(html, name.as_bytes()).is_some())
}
