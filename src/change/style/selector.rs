//! The names that a page must have had for a selector to match anything in it.

use std::collections::{BTreeSet, HashSet};

use cssparser::{ParseError, Parser, ParserInput, Token, match_ignore_ascii_case};

use crate::model::usage::StyleUse;

type Parsed<'i, T> = Result<T, ParseError<'i, ()>>;

/// Names are in lower case: in quirks mode even classes and ids match in any case.
#[derive(Debug)]
pub enum Need {
    Name(Name, Box<str>),
    /// What `&` stands for matches.
    Parent,
    All(Box<[Need]>),
    Any(Box<[Need]>),
}

#[derive(Clone, Copy, Debug)]
pub enum Name {
    Tag,
    Id,
    Class,
    Attribute,
    PartOfId,
    PartOfClass,
}

impl Need {
    /// `None` if the text is not shaped like a selector list. Its depth has been checked.
    pub fn of_rule(selectors: &str) -> Option<Self> {
        let relative = |input: &mut Parser<'_, '_>| {
            let start = input.position();
            let mut needs = complex(input).ok()?;
            // With an `&` of its own, as in `:not(&)`, a nested selector can match without its parent.
            if !input.slice_from(start).contains('&') {
                needs.push(Self::Parent);
            }
            Some(Self::all(needs))
        };
        let list: Parsed<_> = Parser::new(&mut ParserInput::new(selectors))
            .parse_comma_separated(|input| relative(input).ok_or_else(|| input.new_custom_error(())));
        list.ok().map(Self::any)
    }

    /// Of the root in the prelude of `@scope`.
    pub fn of_scope(prelude: &str) -> Self {
        let mut input = ParserInput::new(prelude);
        let mut input = Parser::new(&mut input);
        let root = input.expect_parenthesis_block().ok().and_then(|()| input.parse_nested_block(list).ok());
        root.unwrap_or_else(|| Self::all(Vec::new()))
    }

    pub fn is_met(&self, names: &Names, parent_matches: bool) -> bool {
        match self {
            Self::Name(kind, name) => names.may_have(*kind, name),
            Self::Parent => parent_matches,
            Self::All(needs) => needs.iter().all(|need| need.is_met(names, parent_matches)),
            Self::Any(needs) => needs.iter().any(|need| need.is_met(names, parent_matches)),
        }
    }

    fn all(needs: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(needs).map_or_else(|needs| Self::All(needs.into()), |[only]| only)
    }

    fn any(needs: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(needs).map_or_else(|needs| Self::Any(needs.into()), |[only]| only)
    }

    /// What a name beyond ASCII matches depends on the encoding in which the sheet is served.
    fn name(kind: Name, name: &str) -> Option<Self> {
        name.is_ascii().then(|| Self::Name(kind, name.to_ascii_lowercase().into()))
    }
}

fn list<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i, Need> {
    input.parse_comma_separated(|input| complex(input).map(Need::all)).map(Need::any)
}

/// Whatever its combinators, each compound of a selector must match some element.
fn complex<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i, Vec<Need>> {
    let mut needs = Vec::new();
    // What follows a pseudo-element may match the browser's own elements, which nobody records.
    let mut before_pseudo_element = None;
    while let Ok(token) = input.next_including_whitespace().cloned() {
        match token {
            Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~' | '*' | '|') => {}
            Token::Delim('&') => needs.push(Need::Parent),
            Token::Ident(_) if skip(input, &Token::Delim('|')) => {}
            Token::Ident(tag) => needs.extend(Need::name(Name::Tag, &tag)),
            Token::IDHash(id) => needs.extend(Need::name(Name::Id, &id)),
            Token::Delim('.') => match input.next_including_whitespace()? {
                Token::Ident(class) => needs.extend(Need::name(Name::Class, class)),
                _ => return Err(input.new_custom_error(())),
            },
            Token::SquareBracketBlock => {
                needs.extend(input.parse_nested_block(attribute).unwrap_or_default())
            }
            Token::Colon => {
                let is_element = skip(input, &Token::Colon);
                match input.next_including_whitespace()?.clone() {
                    Token::Ident(_) => {}
                    Token::Function(name) => {
                        needs.extend(input.parse_nested_block(|input| arguments(&name, input)))
                    }
                    _ => return Err(input.new_custom_error(())),
                }
                if is_element {
                    before_pseudo_element.get_or_insert(needs.len());
                }
            }
            _ => return Err(input.new_custom_error(())),
        }
    }
    needs.truncate(before_pseudo_element.unwrap_or(usize::MAX));
    Ok(needs)
}

fn skip(input: &mut Parser, wanted: &Token) -> bool {
    input
        .try_parse(|input| {
            input.next_including_whitespace().ok().filter(|token| *token == wanted).map(drop).ok_or(())
        })
        .is_ok()
}

/// Fails for `:not()` and for whatever else needs nothing that is known.
fn arguments<'i>(pseudo: &str, input: &mut Parser<'i, '_>) -> Parsed<'i, Need> {
    match_ignore_ascii_case! { pseudo,
        "is" | "where" | "has" | "host" | "host-context" | "slotted" => list(input),
        "nth-child" | "nth-last-child" => {
            while !matches!(input.next()?, Token::Ident(word) if word.eq_ignore_ascii_case("of")) {}
            list(input)
        },
        _ => Err(input.new_custom_error(())),
    }
}

/// Fails for an attribute with a namespace, whose prefix in the page may be any.
fn attribute<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i, Vec<Need>> {
    let name = input.expect_ident()?.to_ascii_lowercase();
    let mut needs = Vec::from_iter(Need::name(Name::Attribute, &name));
    match input.next() {
        Err(_) => return Ok(needs),
        Ok(Token::Delim('|')) => return Err(input.new_custom_error(())),
        Ok(_) => {}
    }
    // With any operator, the value is a part of the attribute's.
    let value = input.expect_ident_or_string()?;
    let kind = [("class", Name::PartOfClass), ("id", Name::PartOfId)].into_iter().find(|(of, _)| *of == name);
    if let Some((_, kind)) = kind {
        needs.extend(value.split_ascii_whitespace().filter_map(|part| Need::name(kind, part)));
    }
    while input.next().is_ok() {}
    Ok(needs)
}

/// The names that a page had, in lower case. `None` is any.
#[derive(Default)]
pub struct Names {
    tags: Option<HashSet<String>>,
    ids: Option<HashSet<String>>,
    classes: Option<HashSet<String>>,
    attributes: Option<HashSet<String>>,
}

impl Names {
    pub fn of(used: &StyleUse) -> Self {
        let lower = |names: &BTreeSet<String>| names.iter().map(|name| name.to_ascii_lowercase()).collect();
        Self {
            tags: Some(lower(&used.tags)),
            ids: Some(lower(&used.ids)),
            classes: Some(lower(&used.classes)),
            attributes: Some(lower(&used.attributes)),
        }
    }

    /// SVG's `<set>` and `<animate>` can give an element a class that its attribute never shows.
    pub fn with_animated_classes(self) -> Self {
        let is_animated = ["set", "animate"].iter().any(|tag| self.may_have(Name::Tag, tag));
        Self { classes: self.classes.filter(|_| !is_animated), ..self }
    }

    fn may_have(&self, kind: Name, name: &str) -> bool {
        let had = match kind {
            Name::Tag => &self.tags,
            Name::Id | Name::PartOfId => &self.ids,
            Name::Class | Name::PartOfClass => &self.classes,
            Name::Attribute => &self.attributes,
        };
        had.as_ref().is_none_or(|had| match kind {
            Name::PartOfId | Name::PartOfClass => had.iter().any(|whole| whole.contains(name)),
            _ => had.contains(name),
        })
    }
}
