//! Writes CSS in one spelling, so that comments and white space that mean nothing are no change.
//!
//! Two texts that come out equal must mean the same. So tokens keep their source text, and punctuation is
//! padded rather than squeezed, which could join two tokens into one.

use std::{borrow::Cow, ops::Range};

use cssparser::{Delimiter, ParseError, Parser, Token};

use crate::change::renames::Renames;

/// How many brackets of any kind may be open at once.
pub const MAX_DEPTH: u32 = 64;

#[derive(Debug)]
pub struct TooDeep;
pub type Parsed<'i, T = ()> = Result<T, ParseError<'i, TooDeep>>;

/// Reads the block whose opening token was the last one, and tells `read` its depth.
pub fn descend<'i, T>(
    input: &mut Parser<'i, '_>,
    depth: u32,
    read: impl FnOnce(&mut Parser<'i, '_>, u32) -> Parsed<'i, T>,
) -> Parsed<'i, T> {
    if depth >= MAX_DEPTH {
        return Err(input.new_custom_error(TooDeep));
    }
    input.parse_nested_block(|input| read(input, depth + 1))
}

pub fn is_at_custom_property(input: &mut Parser) -> bool {
    let start = input.state();
    let is_there =
        input.expect_ident().is_ok_and(|name| name.starts_with("--")) && input.expect_colon().is_ok();
    input.reset(&start);
    is_there
}

/// Whether what comes next ends with a `{}` block, and not with a semicolon.
pub fn is_at_block_rule(input: &mut Parser) -> bool {
    let start = input.state();
    let has_block = !is_at_custom_property(input)
        && loop {
            match input.next() {
                Ok(Token::CurlyBracketBlock) => break true,
                Ok(Token::Semicolon) | Err(_) => break false,
                Ok(_) => {}
            }
        };
    input.reset(&start);
    has_block
}

/// What the tokens are, which decides where white space counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Selector,
    /// The prelude of `@media`, `@supports` or `@container`.
    Condition,
    /// What is in a condition's parentheses, up to its colon.
    Feature,
    Value,
    /// A value in which a string is the address of a file.
    Addresses,
    /// Anything in which white space counts, except beside a comma.
    Plain,
    /// Every character counts.
    Verbatim,
}

impl Syntax {
    /// The spelling of a token beside which white space means nothing.
    fn padded(self, token: &Token) -> Option<&'static str> {
        Some(match (self, token) {
            (Self::Verbatim, _) => return None,
            (_, Token::Comma) => ", ",
            (Self::Selector, Token::Delim('>')) => " > ",
            (Self::Selector, Token::Delim('+')) => " + ",
            (Self::Selector, Token::Delim('~')) => " ~ ",
            (Self::Feature, Token::Colon) => ": ",
            (Self::Value, Token::Delim('/')) => " / ",
            (Self::Value, Token::Delim('!')) => " !",
            _ => return None,
        })
    }

    fn inside(self, opening: &Token) -> Self {
        match (self, opening) {
            // A style query compares a custom property's text.
            _ if self == Self::Verbatim || calls(opening, &["style"]) => Self::Verbatim,
            (Self::Selector, _) if calls(opening, &["is", "where", "not", "has"]) => Self::Selector,
            (Self::Condition | Self::Feature, Token::ParenthesisBlock) => Self::Feature,
            (Self::Value, _) => Self::Value,
            _ => Self::Plain,
        }
    }
}

fn calls(token: &Token, functions: &[&str]) -> bool {
    matches!(token, Token::Function(name) if functions.iter().any(|known| name.eq_ignore_ascii_case(known)))
}

fn opens_block(token: &Token) -> bool {
    use Token::*;
    matches!(token, Function(_) | ParenthesisBlock | SquareBracketBlock | CurlyBracketBlock)
}

/// Script reads these values as they are written.
fn keeps_its_text(property: &str) -> bool {
    property.starts_with("--") || property.eq_ignore_ascii_case("initial-value")
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

#[derive(Debug, Default)]
pub struct Text {
    text: String,
    /// Where it names files.
    addresses: Vec<Range<usize>>,
    /// The values of its names and strings that are written with escapes.
    unescaped: Vec<String>,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn address_count(&self) -> usize {
        self.addresses.len()
    }

    /// Only addresses are renamed: a hash in `content` is something that people see.
    pub fn renamed(&self, renames: &Renames) -> Cow<'_, str> {
        if self.addresses.is_empty() {
            return self.as_str().into();
        }
        let (mut renamed, mut done) = (String::new(), 0);
        for address in &self.addresses {
            renamed += &self.text[done..address.start];
            renamed += &renames.apply(&self.text[address.clone()]);
            done = address.end;
        }
        (renamed + &self.text[done..]).into()
    }

    /// Every name and string of ASCII name characters that it holds is among these.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let plain = self.text.split(|character| !is_name_character(character));
        plain.chain(self.unescaped.iter().map(String::as_str))
    }

    pub fn push(&mut self, text: &str) {
        self.text += text;
    }

    /// Writes all that is left of `input`.
    pub fn tokens<'i>(&mut self, input: &mut Parser<'i, '_>, syntax: Syntax, depth: u32) -> Parsed<'i> {
        self.write(input, syntax, syntax == Syntax::Addresses, depth).map(drop)
    }

    /// Writes a declaration, or whatever else stands before the next semicolon.
    pub fn declaration<'i>(&mut self, input: &mut Parser<'i, '_>, depth: u32) -> Parsed<'i> {
        input.parse_until_after(Delimiter::Semicolon, |input| {
            let start = input.position();
            let property = input.try_parse(|input| {
                let name = input.expect_ident_cloned()?;
                let written = input.slice_from(start);
                input.expect_colon().map(|()| (name, written))
            });
            let Ok((name, written)) = property else { return self.tokens(input, Syntax::Plain, depth) };
            self.text.extend([written, ":"]);
            if keeps_its_text(&name) {
                self.trimmed(input, depth)
            } else {
                self.tokens(input, Syntax::Value, depth)
            }
        })?;
        self.push(";");
        Ok(())
    }

    /// Writes the inside of an at-rule that holds declarations and blocks of them, but no selectors.
    pub fn descriptors<'i>(&mut self, input: &mut Parser<'i, '_>, depth: u32) -> Parsed<'i> {
        while !input.is_exhausted() {
            input.skip_whitespace();
            if !is_at_block_rule(input) {
                self.declaration(input, depth)?;
                continue;
            }
            input.parse_until_before(Delimiter::CurlyBracketBlock, |input| {
                self.tokens(input, Syntax::Plain, depth)
            })?;
            input.expect_curly_bracket_block()?;
            self.push("{");
            descend(input, depth, |input, depth| self.descriptors(input, depth))?;
            self.push("}");
        }
        Ok(())
    }

    /// Writes a value as it stands, but for the white space at its ends, which browsers drop.
    fn trimmed<'i>(&mut self, input: &mut Parser<'i, '_>, depth: u32) -> Parsed<'i> {
        let start = input.position();
        while input.try_parse(skip_space).is_ok() {}
        let (length, is_spaced) = (self.text.len(), input.position() != start);
        self.tokens(input, Syntax::Verbatim, depth)?;
        // Engines disagree on whether `--a: ;` is `--a:;`.
        if is_spaced && self.text.len() == length {
            self.push(" ");
        }
        Ok(())
    }

    /// Gives the white space at the end, which it leaves out.
    fn write<'i>(
        &mut self,
        input: &mut Parser<'i, '_>,
        mut syntax: Syntax,
        has_addresses: bool,
        depth: u32,
    ) -> Parsed<'i, &'i str> {
        let is_verbatim = syntax == Syntax::Verbatim;
        // What stands between the last token and the next, and whether it can be left out.
        let (mut gap, mut is_padded) = ("", !is_verbatim);
        let mut last = "";
        loop {
            let start = input.position();
            let Ok(token) = input.next_including_whitespace_and_comments().cloned() else { return Ok(gap) };
            let written = input.slice_from(start);
            match token {
                Token::WhiteSpace(_) => gap = if is_verbatim { written } else { " " },
                // The end of an escape would swallow a space.
                Token::Comment(_) if !is_verbatim && last.contains('\\') => self.push("/**/"),
                Token::Comment(_) if !is_verbatim => gap = if gap.is_empty() { "/**/" } else { gap },
                _ => {
                    let padded = syntax.padded(&token);
                    if padded.is_none() && !is_padded {
                        self.push(gap);
                    }
                    self.token(&token, padded.unwrap_or(written), has_addresses);
                    (gap, is_padded, last) = ("", padded.is_some(), written);
                    if syntax == Syntax::Feature && token == Token::Colon {
                        syntax = Syntax::Plain;
                    }
                }
            }
            if opens_block(&token) {
                self.block(input, &token, syntax.inside(&token), depth)?;
            }
        }
    }

    fn token(&mut self, token: &Token, written: &str, has_addresses: bool) {
        let start = self.text.len();
        self.push(written);
        let is_data = |url: &str| url.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
        match token {
            Token::UnquotedUrl(url) if !is_data(url) => self.addresses.push(start..self.text.len()),
            Token::QuotedString(url) if has_addresses && !is_data(url) => {
                self.addresses.push(start..self.text.len());
            }
            Token::Ident(value) | Token::QuotedString(value) if written.contains('\\') => {
                self.unescaped.push(value.to_string());
            }
            // It is the line break that makes these what they are.
            Token::BadString(_) | Token::Delim('\\') => self.push("\n"),
            _ => {}
        }
    }

    fn block<'i>(
        &mut self,
        input: &mut Parser<'i, '_>,
        opening: &Token,
        syntax: Syntax,
        depth: u32,
    ) -> Parsed<'i> {
        let has_addresses = calls(opening, &["url", "src", "image-set", "-webkit-image-set"]);
        let (gap, end) = descend(input, depth, |input, depth| {
            self.write(input, syntax, has_addresses, depth).map(|gap| (gap, input.position()))
        })?;
        if syntax == Syntax::Verbatim {
            self.push(gap);
        }
        self.push(input.slice_from(end));
        Ok(())
    }
}

fn skip_space(input: &mut Parser) -> Result<(), ()> {
    matches!(input.next_including_whitespace_and_comments(), Ok(Token::WhiteSpace(_))).then_some(()).ok_or(())
}
