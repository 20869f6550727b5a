//! Finds values in text, also where they are escaped for an address or a string, or cut short.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    ops::Range,
};

/// A shorter value, such as the id 7, would be found in any text.
const SHORTEST: usize = 4;

/// A value shorter than this counts only as a whole word. A piece of a value counts only from this length.
const DISTINCTIVE: usize = 8;

/// What stands where a message has left text out.
const ELLIPSIS: &str = "…";

#[derive(Default)]
pub struct Search {
    /// By their first bytes, the longest first.
    values: HashMap<[u8; SHORTEST], Vec<Sought>>,
}

struct Sought {
    name: String,
    plain: Vec<u8>,
}

impl Search {
    /// Takes names and their values.
    pub fn new(named: Vec<(String, String)>) -> Self {
        let mut values = HashMap::<_, Vec<_>>::new();
        for (name, value) in named {
            // A value may hold what looks like an escape. It reads otherwise as it is, in a string and in an address.
            let [raw, quoted] = [&value, &value.replace('\\', r"\\")].map(|text| Unescaped::new(text).plain);
            for plain in BTreeSet::from([raw, quoted, value.bytes().filter_map(fold).collect()]) {
                if let Some(start) = plain.first_chunk() {
                    values.entry(*start).or_default().push(Sought { name: name.clone(), plain });
                }
            }
        }
        values.values_mut().for_each(|values| values.sort_by_key(|value| Reverse(value.plain.len())));
        Self { values }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The text with `{name}` for each value.
    pub fn replace(&self, text: &str) -> String {
        let Unescaped { plain, sources } = Unescaped::new(text);
        let (mut replaced, mut copied, mut at) = (String::new(), 0, 0);
        while at < plain.len() {
            let Some((name, length)) = self.value_at(&plain, at).or_else(|| self.end_of_value_at(&plain, at))
            else {
                at += 1;
                continue;
            };
            let start = text.floor_char_boundary(sources[at].start).max(copied);
            replaced.extend([&text[copied..start], "{", name, "}"]);
            at += length;
            copied = text.ceil_char_boundary(sources[at - 1].end);
        }
        replaced + &text[copied..]
    }

    /// The name and length of a value that starts here.
    fn value_at(&self, plain: &[u8], at: usize) -> Option<(&str, usize)> {
        let rest = &plain[at..];
        let is_in_word = |index: Option<usize>| {
            index.and_then(|index| plain.get(index)).is_some_and(u8::is_ascii_alphanumeric)
        };
        self.values.get(rest.first_chunk()?)?.iter().find_map(|value| {
            let length = length_shown(&value.plain, rest)?;
            let stands_alone = !is_in_word(at.checked_sub(1)) && !is_in_word(Some(at + length));
            (length >= DISTINCTIVE || (stands_alone && length == value.plain.len()))
                .then_some((&*value.name, length))
        })
    }

    /// The same for a value whose start was left out.
    fn end_of_value_at(&self, plain: &[u8], at: usize) -> Option<(&str, usize)> {
        if !plain[..at].ends_with(ELLIPSIS.as_bytes()) {
            return None;
        }
        let ends = self.values.values().flatten().flat_map(|value| {
            (1..value.plain.len()).filter_map(move |skipped| {
                Some((&*value.name, length_shown(&value.plain[skipped..], &plain[at..])?))
            })
        });
        ends.filter(|(_, length)| *length >= DISTINCTIVE).max_by_key(|(name, length)| (*length, *name))
    }
}

/// How much of a value the text starts with, if that is all of it or an ellipsis follows.
fn length_shown(value: &[u8], text: &[u8]) -> Option<usize> {
    let length = value.iter().zip(text).take_while(|(one, other)| one == other).count();
    let after = text[length..].strip_prefix(b"\"").unwrap_or(&text[length..]);
    (length == value.len() || after.starts_with(ELLIPSIS.as_bytes())).then_some(length)
}

/// Text with its escapes undone.
struct Unescaped {
    plain: Vec<u8>,
    /// Where in the text each of those bytes came from.
    sources: Vec<Range<usize>>,
}

impl Unescaped {
    fn new(text: &str) -> Self {
        let (mut plain, mut sources, mut at) = (Vec::new(), Vec::new(), 0);
        while at < text.len() {
            let (byte, length) = first_byte(&text.as_bytes()[at..]);
            if let Some(byte) = fold(byte) {
                plain.push(byte);
                sources.push(at..at + length);
            }
            at += length;
        }
        Self { plain, sources }
    }
}

/// The byte that some text starts with, and the length of its spelling.
fn first_byte(text: &[u8]) -> (u8, usize) {
    const SPELLINGS: [(&str, u8); 9] = [
        (r"\\", b'\\'),
        (r"\n", b'\n'),
        (r"\r", b'\r'),
        (r"\t", b'\t'),
        (r"'\''", b'\''),
        ("&amp;", b'&'),
        ("&quot;", b'"'),
        ("&lt;", b'<'),
        ("&gt;", b'>'),
    ];
    if !b"%\\'&".contains(&text[0]) {
        return (text[0], 1);
    }
    let hex_after = |prefix: &str| {
        let digits = text.strip_prefix(prefix.as_bytes())?.get(..2)?;
        Some((hex::decode(digits).ok()?[0], prefix.len() + 2))
    };
    let spelled = SPELLINGS.iter().find(|(spelling, _)| text.starts_with(spelling.as_bytes()));
    let spelled = spelled.map(|(spelling, byte)| (*byte, spelling.len()));
    spelled.or_else(|| hex_after("%")).or_else(|| hex_after(r"\u00")).unwrap_or((text[0], 1))
}

/// Forms write a space as `+`, and strings and patterns put `\` before what they please.
fn fold(byte: u8) -> Option<u8> {
    match byte {
        b'\\' => None,
        b'+' => Some(b' '),
        _ => Some(byte),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn replaced(value: &str, text: &str) -> String {
        Search::new(vec![("x".into(), value.into())]).replace(text)
    }

    #[test]
    fn a_value_is_found_however_it_is_escaped() {
        for spelling in [
            r#"it's "é" 1+%41&"#,
            r#"it's \"é\" 1+%41&"#,
            r#"it'\''s "é" 1+%41&"#,
            r"it\u0027s \u0022é\u0022 1+%41&",
            "it's &quot;é&quot; 1+%41&amp;",
            "it%27s%20%22%C3%A9%22%201%2B%2541%26",
            "it%27s+%22%c3%a9%22+1%2b%2541%26",
        ] {
            assert_eq!(replaced(r#"it's "é" 1+%41&"#, &format!("at /a%20b?{spelling}!")), "at /a%20b?{x}!");
        }
    }

    #[test]
    fn a_value_that_was_cut_short_is_found() {
        let token = "0123456789abcdefghij";
        assert_eq!(replaced(token, r#""to 0123456789a"…"#), r#""to {x}"…"#);
        assert_eq!(replaced(token, "0123456789a… …9abcdefghij …3456789ab…"), "{x}… …{x} …{x}…");
        assert_eq!(replaced(token, "0123456789 0123…"), "0123456789 0123…");
    }

    #[test]
    fn a_short_value_is_found_only_as_a_word() {
        assert_eq!(replaced("4821", "pin=4821, 148210 px"), "pin={x}, 148210 px");
        assert_eq!(replaced("1", "step 1"), "step 1");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_value_is_hidden_in_any_text(value in "[a-z]{8}[%\\\\é…'&+ nu0-9]{0,8}", around in "[%é…'&+ G-Z]{0,8}") {
            let encoded = percent_encoding::utf8_percent_encode(&value, percent_encoding::NON_ALPHANUMERIC);
            let text = replaced(&value, &format!("{around} {value} {value:?} {encoded} {around}"));
            prop_assert_eq!(text.matches("{x}").count(), 3, "{}", text);
        }
    }
}
