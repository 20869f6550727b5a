//! A script's text, and its offsets as V8 and source maps count them: in UTF-16 units.

/// Where something is in the text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl From<oxc_span::Span> for Span {
    fn from(span: oxc_span::Span) -> Self {
        Self { start: span.start, end: span.end }
    }
}

#[derive(Debug)]
pub struct Text {
    source: Box<str>,
    line_starts: Vec<u32>,
    /// After each character that isn't ASCII: the offset in bytes, and in UTF-16 units.
    wide: Vec<[u32; 2]>,
}

impl Text {
    pub fn new(source: &str) -> Self {
        let mut wide = Vec::new();
        let mut surplus = 0;
        for (at, character) in source.char_indices().filter(|(_, character)| !character.is_ascii()) {
            surplus += character.len_utf8() - character.len_utf16();
            let end = at + character.len_utf8();
            wide.push([end as u32, (end - surplus) as u32]);
        }
        let breaks = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at as u32 + 1);
        Self { source: source.into(), line_starts: [0].into_iter().chain(breaks).collect(), wide }
    }

    pub fn all(&self) -> &str {
        &self.source
    }

    pub fn at(&self, span: Span) -> &str {
        &self.source[span.start as usize..span.end as usize]
    }

    pub fn utf16(&self, offset: u32) -> u32 {
        let before = &self.wide[..self.wide.partition_point(|&[end, _]| end <= offset)];
        before.last().map_or(offset, |[bytes, units]| offset - bytes + units)
    }

    pub fn utf16_range(&self, span: Span) -> [u32; 2] {
        [span.start, span.end].map(|offset| self.utf16(offset))
    }

    /// The line and the column, from 0.
    pub fn position(&self, offset: u32) -> [u32; 2] {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        [line as u32, self.utf16(offset) - self.utf16(self.line_starts[line])]
    }
}
