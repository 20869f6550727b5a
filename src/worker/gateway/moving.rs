//! Finds the images that move, and holds those still that the browser won't.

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

/// No script reaches into an SVG that is shown as an image, so its CSS animations are held by a
/// style: those that end have ended, and the others stand at a fixed point.
pub fn with_animations_held(svg: &[u8]) -> Option<Vec<u8>> {
    const HOLD: &[u8] = b"<style>*, ::before, ::after { animation-play-state: paused !important; \
                          animation-delay: -600.37s !important }</style>";
    find(svg, b"@keyframes")?;
    let end = memchr::memmem::rfind(svg, b"</svg")?;
    Some([&svg[..end], HOLD, &svg[end..]].concat())
}

/// As a PNG.
pub fn first_frame(animated: &[u8]) -> Option<Vec<u8>> {
    let frame = image::load_from_memory(animated).ok()?.into_rgba8();
    Some(crate::compare::Image::new(frame.width(), frame.height(), frame.into_raw()).encode())
}
