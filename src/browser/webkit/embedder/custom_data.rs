//! The clipboard format in which WebKit keeps what a page set under a media type of its own.
//!
//! It holds a version (4 bytes), the origin, a count (8 bytes), that many pairs of type and text,
//! and then the types' order. A string is its length (4 bytes), a byte that is 1 for Latin-1 and 0
//! for UTF-16, and its characters. The largest length stands alone, for no string. A type that
//! has a format of its own has none.

/// Each media type with its text. `None` if the bytes are not as described.
pub fn parse(mut bytes: &[u8]) -> Option<Vec<(String, String)>> {
    let bytes = &mut bytes;
    take::<4>(bytes)?;
    string(bytes)?;
    let mut pairs = Vec::new();
    for _ in 0..u64::from_ne_bytes(take(bytes)?) {
        pairs.extend(string(bytes)?.zip(string(bytes)?));
    }
    Some(pairs)
}

fn take<const LENGTH: usize>(bytes: &mut &[u8]) -> Option<[u8; LENGTH]> {
    bytes.split_off(..LENGTH)?.try_into().ok()
}

fn string(bytes: &mut &[u8]) -> Option<Option<String>> {
    let length = u32::from_ne_bytes(take(bytes)?);
    if length == u32::MAX {
        return Some(None);
    }
    let [is_latin_1] = take(bytes)?;
    let unit = |_| {
        if is_latin_1 == 1 {
            take(bytes).map(|[byte]| byte.into())
        } else {
            take(bytes).map(u16::from_ne_bytes)
        }
    };
    let units: Vec<u16> = (0..length).map(unit).collect::<Option<_>>()?;
    Some(Some(String::from_utf16_lossy(&units)))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn only_types_that_have_their_text_here_are_read() {
        let latin = |text: &str| [&(text.len() as u32).to_ne_bytes()[..], &[1], text.as_bytes()].concat();
        let euro = [&1_u32.to_ne_bytes()[..], &[0], &0x20ac_u16.to_ne_bytes()].concat();
        let head = [&1_u32.to_ne_bytes()[..], &latin("http://localhost"), &2_u64.to_ne_bytes()].concat();
        let bytes = [head, latin("text/plain"), vec![0xff; 4], latin("x/y"), euro].concat();
        assert_eq!(parse(&bytes), Some(vec![("x/y".into(), "€".into())]));
        assert_eq!(parse(&bytes[..bytes.len() - 1]), None);
    }
}
