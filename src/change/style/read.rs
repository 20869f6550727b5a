//! Reads a style sheet into its rules.
//!
//! cssparser finds the tokens and blocks. Its rule parsers drop what is invalid, but what is valid depends on
//! the browser. So here nothing is dropped: what isn't understood becomes a statement, which always counts.

use std::{collections::HashSet, sync::Arc};

use cssparser::{Delimiter, Delimiters, Parser, ParserInput, ParserState, Token};

use super::{
    media::Query,
    selector::Need,
    sheet::{Contents, Head, HeadKind, Rule, RuleKind, Sheet},
    text::{Parsed, Syntax, Text, descend, is_at_block_rule, is_at_custom_property, is_name_character},
};

pub const MAX_BYTES: usize = 32 << 20;

impl Sheet {
    /// What isn't UTF-8, or is too large or too deeply nested, is compared by its bytes alone.
    pub fn read(bytes: &[u8]) -> Self {
        let digest = Some(blake3::hash(bytes));
        let contents = match decode(bytes).and_then(Reader::read) {
            Some(contents) => Contents { digest, ..contents },
            None => Contents::opaque(digest),
        };
        Self(Arc::new(contents))
    }
}

fn decode(bytes: &[u8]) -> Option<&str> {
    let source = (bytes.len() <= MAX_BYTES).then(|| str::from_utf8(bytes).ok())??;
    let charset = source.strip_prefix("@charset \"").and_then(|rest| rest.split('"').next());
    let is_legacy = charset.is_some_and(|name| !name.eq_ignore_ascii_case("utf-8")) && !source.is_ascii();
    // UTF-16 can pass for UTF-8 with zeros in it.
    (!is_legacy && !bytes.contains(&0)).then_some(source)
}

/// The block that is being read.
#[derive(Clone, Copy, Default)]
struct Place {
    head: Option<usize>,
    /// Of that head.
    position: [u32; 2],
    depth: u32,
    takes_declarations: bool,
    is_in_layer: bool,
}

#[derive(Default)]
struct Reader {
    contents: Contents,
    outline: blake3::Hasher,
    /// The top-level heads so far. Even a rule that matches nothing disables an `@import` after it, if valid.
    top_heads: blake3::Hasher,
    /// The layers that surely have their place in the order.
    layers: HashSet<String>,
}

impl Reader {
    fn read(source: &str) -> Option<Contents> {
        let mut reader = Self::default();
        let unmarked = source.strip_prefix('\u{feff}');
        // Both choose the encoding, but only as the very first bytes.
        if unmarked.is_some() {
            reader.add(None, RuleKind::Statement, "the byte order mark".into(), [0, 0]);
        } else if source.starts_with("@charset") {
            reader.add(None, RuleKind::Statement, "@charset".into(), [0, 0]);
        }
        let mut input = ParserInput::new(unmarked.unwrap_or(source));
        reader.block(&mut Parser::new(&mut input), Place::default()).ok()?;
        Some(Contents { outline: reader.outline.finalize().into(), ..reader.contents })
    }

    fn block<'i>(&mut self, input: &mut Parser<'i, '_>, place: Place) -> Parsed<'i> {
        let (mut follows_rule, mut is_in_declarations) = (false, false);
        loop {
            input.skip_whitespace();
            let start = input.state();
            let at_keyword = match input.next() {
                Err(_) => return Ok(()),
                Ok(Token::CDO | Token::CDC) if place.head.is_none() => continue,
                Ok(Token::Semicolon) if place.takes_declarations => continue,
                Ok(Token::AtKeyword(name)) => Some(name.to_ascii_lowercase()),
                Ok(_) => None,
            };
            input.reset(&start);
            if at_keyword.is_none() && place.takes_declarations && !is_at_block_rule(input) {
                if !is_in_declarations {
                    let position = if follows_rule { position(&start) } else { place.position };
                    self.add(place.head, RuleKind::Declarations { follows_rule }, Text::default(), position);
                }
                is_in_declarations = true;
                self.write_body(input, |body, input| body.declaration(input, place.depth))?;
                continue;
            }
            (follows_rule, is_in_declarations) = (true, false);
            match at_keyword {
                Some(name) => self.at_rule(input, &name, place)?,
                None => self.style_rule(input, place)?,
            }
        }
    }

    fn style_rule<'i>(&mut self, input: &mut Parser<'i, '_>, place: Place) -> Parsed<'i> {
        let (start, is_custom_property) = (input.state(), is_at_custom_property(input));
        let mut head = Text::default();
        input.parse_until_before(Delimiter::CurlyBracketBlock, |input| {
            head.tokens(input, Syntax::Selector, place.depth)
        })?;
        let head = head.as_str();
        if !is_custom_property
            && let Some(need) = Need::of_rule(head)
            && input.expect_curly_bracket_block().is_ok()
        {
            let inner = self.enter(input, &start, head, HeadKind::Selector(need), place);
            return self.inner_block(input, Place { takes_declarations: true, ..inner });
        }
        input.reset(&start);
        // An engine that takes it for a declaration finds the next rules elsewhere.
        let may_be_declaration = is_custom_property || head.contains(';') || head.ends_with(':');
        let end = if may_be_declaration && place.head.is_some() {
            Delimiter::None
        } else {
            Delimiter::CurlyBracketBlock
        };
        self.verbatim(input, end, place)
    }

    fn at_rule<'i>(&mut self, input: &mut Parser<'i, '_>, name: &str, place: Place) -> Parsed<'i> {
        let (start, has_block) = (input.state(), is_at_block_rule(input));
        let end = Delimiter::Semicolon | Delimiter::CurlyBracketBlock;
        let is_keyframes =
            matches!(name, "keyframes" | "-webkit-keyframes" | "-moz-keyframes" | "-o-keyframes");
        let has_descriptors =
            is_keyframes || matches!(name, "font-face" | "property" | "counter-style" | "page");
        let syntax = match (name, has_block) {
            ("media" | "supports" | "container", true) => Syntax::Condition,
            ("scope" | "starting-style", true) | ("layer", _) | ("namespace", false) => Syntax::Plain,
            ("import", false) => Syntax::Addresses,
            _ if has_block && has_descriptors => Syntax::Plain,
            _ => return self.verbatim(input, end, place),
        };
        let mut text = Text::from(format!("@{name} ").as_str());
        input.next()?;
        input.parse_until_before(end, |input| text.tokens(input, syntax, place.depth))?;
        input.next().ok();
        if !has_block {
            self.statement(name, text, position(&start), place);
            return Ok(());
        }

        let (head, prelude) = (text.as_str(), &text.as_str()[name.len() + 2..]);
        if name == "layer" && (prelude.contains(',') || !self.knows_layers(prelude, place)) {
            self.add(place.head, RuleKind::Statement, format!("{head}{{").as_str().into(), position(&start));
        }
        let kind = match name {
            "media" => HeadKind::Media(Query::media(prelude)),
            "scope" => HeadKind::Scope(Need::of_scope(prelude)),
            _ => HeadKind::Other,
        };
        let inner = self.enter(input, &start, head, kind, place);
        if has_descriptors {
            let kind = if is_keyframes { RuleKind::Keyframes(prelude.into()) } else { RuleKind::Descriptors };
            self.add(inner.head, kind, Text::default(), inner.position);
            return descend(input, place.depth, |input, depth| {
                self.write_body(input, |body, input| body.descriptors(input, depth))
            });
        }
        // Engines disagree on declarations that stand directly in `@scope`.
        let takes_declarations = place.takes_declarations && name != "scope";
        let is_in_layer = place.is_in_layer || name == "layer";
        self.inner_block(input, Place { takes_declarations, is_in_layer, ..inner })
    }

    /// `@import`, `@namespace`, or `@layer` without a block.
    fn statement(&mut self, name: &str, mut text: Text, position: [u32; 2], place: Place) {
        if name == "layer" {
            note(&mut self.outline, text.as_str());
            if place.head.is_none() && self.knows_layers(&text.as_str()["@layer ".len()..], place) {
                return note(&mut self.top_heads, text.as_str());
            }
        } else if self.top_heads.count() > 0 {
            text.push(&format!("\n{}", self.top_heads.finalize()));
        }
        self.add(place.head, RuleKind::Statement, text, position);
    }

    /// Whether all these layers had their places already, so that naming them again changes no order.
    fn knows_layers(&mut self, list: &str, place: Place) -> bool {
        if place.is_in_layer || !list.split(", ").all(is_valid_layer_name) {
            return false;
        }
        let were_known = list.split(", ").all(|name| self.layers.contains(name));
        if place.head.is_none() {
            self.layers.extend(list.split(", ").map(String::from));
        }
        were_known
    }

    /// Keeps everything up to `end`, and the block that begins there, as one statement.
    fn verbatim<'i>(&mut self, input: &mut Parser<'i, '_>, end: Delimiters, place: Place) -> Parsed<'i> {
        self.add(place.head, RuleKind::Statement, Text::default(), position(&input.state()));
        self.write_body(input, |body, input| {
            input.parse_until_before(end, |input| body.tokens(input, Syntax::Verbatim, place.depth))?;
            if input.expect_curly_bracket_block().is_ok() {
                body.push("{");
                descend(input, place.depth, |input, depth| body.tokens(input, Syntax::Verbatim, depth))?;
            }
            Ok(())
        })
    }

    /// Adds the head that began at `start` and has just been read.
    fn enter(
        &mut self,
        input: &Parser,
        start: &ParserState,
        text: &str,
        kind: HeadKind,
        place: Place,
    ) -> Place {
        note(&mut self.outline, input.slice_from(start.position()));
        if place.head.is_none() {
            note(&mut self.top_heads, text);
        }
        self.contents.heads.push(Head { parent: place.head, text: text.into(), kind });
        Place { head: Some(self.contents.heads.len() - 1), position: position(start), ..place }
    }

    fn inner_block<'i>(&mut self, input: &mut Parser<'i, '_>, place: Place) -> Parsed<'i> {
        descend(input, place.depth, |input, depth| self.block(input, Place { depth, ..place }))?;
        note(&mut self.outline, "}");
        Ok(())
    }

    fn add(&mut self, head: Option<usize>, kind: RuleKind, body: Text, position: [u32; 2]) {
        note(&mut self.outline, "");
        self.contents.rules.push(Rule { head, kind, body, position });
    }

    /// Writes more of the last rule.
    fn write_body<'i, 't>(
        &mut self,
        input: &mut Parser<'i, 't>,
        write: impl FnOnce(&mut Text, &mut Parser<'i, 't>) -> Parsed<'i>,
    ) -> Parsed<'i> {
        let body = &mut self.contents.rules.last_mut().expect("a rule has been added").body;
        let (start, addresses) = (input.position(), body.address_count());
        write(body, input)?;
        // An address may be renamed, so only the body can say whether it changed.
        if body.address_count() == addresses {
            note(&mut self.outline, input.slice_from(start));
        }
        Ok(())
    }
}

fn note(hasher: &mut blake3::Hasher, text: &str) {
    hasher.update(text.as_bytes()).update(&[0]);
}

fn position(state: &ParserState) -> [u32; 2] {
    let location = state.source_location();
    [location.line, location.column - 1]
}

fn is_valid_layer_name(name: &str) -> bool {
    const RESERVED: [&str; 6] = ["initial", "inherit", "unset", "revert", "revert-layer", "default"];
    name.split('.').all(|part| {
        part.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && part.chars().all(is_name_character)
            && !RESERVED.iter().any(|word| part.eq_ignore_ascii_case(word))
    })
}
