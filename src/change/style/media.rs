//! Reads media query lists and container queries. What it doesn't know becomes `Query::Unknown`.

use cssparser::{ParseError, Parser, ParserInput, Token};

use super::quantity::{Quantity, Unit, quantity};

/// Together they bound the depth of recursion, and the work of meeting a condition.
const MAX_BYTES: usize = 4096;
const MAX_PARENTHESES: usize = 64;

type Parsed<'i, T = Query> = Result<T, ParseError<'i, ()>>;

#[derive(Clone, Debug)]
pub enum Query {
    Unknown,
    Always(bool),
    /// So in an ordinary page, though not in every frame, or in full screen.
    Usually(bool),
    Is(Setting),
    Compare(Measure, Comparison, f64),
    Not(Box<Query>),
    All(Vec<Query>),
    Any(Vec<Query>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Dark,
    ReducedMotion,
    MoreContrast,
    ForcedColors,
    Touch,
    Print,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Viewport(Extent),
    Device(Extent),
    Resolution,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Width,
    Height,
    /// Width to height, times this denominator.
    Ratio(f64),
    /// Width to height.
    Orientation,
}

/// For which values of a measure a comparison holds: below its bound, at it, and above it.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub below: bool,
    pub at: bool,
    pub above: bool,
}

impl Comparison {
    const AT_MOST: Self = Self { below: true, at: true, above: false };
    const AT_LEAST: Self = Self::AT_MOST.flipped();
    const EQUAL: Self = Self { below: false, at: true, above: false };

    const fn flipped(self) -> Self {
        Self { below: self.above, above: self.below, ..self }
    }
}

impl Query {
    pub fn media(list: &str) -> Self {
        if list.trim_ascii().is_empty() { Self::Always(true) } else { Self::list(list, media_query) }
    }

    /// The container's size stands in for the viewport's.
    pub fn container(prelude: &str) -> Self {
        let physical = prelude.to_ascii_lowercase().replace("inline-size", "width");
        Self::list(physical.trim().trim_start_matches("@container"), |input| {
            input
                .try_parse(|input| {
                    input.expect_ident().ok().filter(|name| **name != "not").map(drop).ok_or(())
                })
                .ok();
            condition(input, true)
        })
    }

    /// Every comparison and setting in it.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Not(query) => query.leaves(),
            Self::All(queries) | Self::Any(queries) => queries.iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    fn list(text: &str, one: impl for<'i> Fn(&mut Parser<'i, '_>) -> Parsed<'i>) -> Self {
        if text.len() > MAX_BYTES || text.matches('(').count() > MAX_PARENTHESES {
            return Self::Unknown;
        }
        let queries: Parsed<_> = Parser::new(&mut ParserInput::new(text))
            .parse_comma_separated(|input| Ok(or_unknown(input, &one)));
        queries.map_or(Self::Unknown, Self::Any)
    }

    fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

/// Reads all that is left.
fn or_unknown<'i>(input: &mut Parser<'i, '_>, read: impl FnOnce(&mut Parser<'i, '_>) -> Parsed<'i>) -> Query {
    let query = input.parse_entirely(|input| read(input));
    while input.next().is_ok() {}
    query.unwrap_or(Query::Unknown)
}

fn keyword(input: &mut Parser, word: &str) -> bool {
    input.try_parse(|input| input.expect_ident_matching(word)).is_ok()
}

fn media_query<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i> {
    if let Ok(query) = input.try_parse(|input| condition(input, true)) {
        return Ok(query);
    }
    let is_negated = !keyword(input, "only") && keyword(input, "not");
    let mut query = match input.expect_ident()?.to_ascii_lowercase().as_str() {
        "all" => Query::Always(true),
        "print" => Query::Is(Setting::Print),
        "screen" => Query::Is(Setting::Print).negated(),
        "tty" | "tv" | "projection" | "handheld" | "braille" | "embossed" | "aural" | "speech" => {
            Query::Always(false)
        }
        _ => Query::Unknown,
    };
    if keyword(input, "and") {
        query = Query::All(vec![query, condition(input, false)?]);
    }
    Ok(if is_negated { query.negated() } else { query })
}

fn condition<'i>(input: &mut Parser<'i, '_>, allows_or: bool) -> Parsed<'i> {
    if keyword(input, "not") {
        return in_parentheses(input).map(Query::negated);
    }
    let mut terms = vec![in_parentheses(input)?];
    while keyword(input, "and") {
        terms.push(in_parentheses(input)?);
    }
    if terms.len() > 1 || !allows_or {
        return Ok(Query::All(terms));
    }
    while keyword(input, "or") {
        terms.push(in_parentheses(input)?);
    }
    Ok(Query::Any(terms))
}

fn in_parentheses<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i> {
    match input.next()? {
        Token::Function(_) => Ok(Query::Unknown),
        Token::ParenthesisBlock => input.parse_nested_block(|input| {
            Ok(or_unknown(input, |input| {
                let feature = input.try_parse(|input| input.parse_entirely(feature));
                feature.or_else(|_| condition(input, true))
            }))
        }),
        _ => Err(input.new_custom_error(())),
    }
}

/// A value, and its denominator if it is a ratio.
type Bound = (Quantity, Option<Quantity>);

fn bound<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i, Bound> {
    let value = quantity(input)?;
    let is_ratio = input.try_parse(|input| input.expect_delim('/')).is_ok();
    Ok((value, is_ratio.then(|| quantity(input)).transpose()?))
}

fn feature<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i> {
    let left =
        input.try_parse(|input| -> Parsed<_> { Ok((bound(input)?, comparison(input)?.flipped())) }).ok();
    let name = input.expect_ident()?.to_ascii_lowercase();
    if left.is_none() && input.is_exhausted() {
        return Ok(discrete(&name, None));
    }
    if left.is_none() && input.try_parse(Parser::expect_colon).is_ok() {
        if let Ok(value) = input.try_parse(Parser::expect_ident_cloned) {
            return Ok(discrete(&name, Some(&value.to_ascii_lowercase())));
        }
        let (name, comparison) = without_limit(&name);
        return Ok(compare(&name, comparison, bound(input)?));
    }
    let right = if input.is_exhausted() { None } else { Some((comparison(input)?, bound(input)?)) };
    let left = left.map(|(bound, comparison)| (comparison, bound));
    if let (Some((first, _)), Some((second, _))) = (left, right)
        && !(first.above && second.below || first.below && second.above)
    {
        return Ok(Query::Unknown);
    }
    Ok(Query::All(left.into_iter().chain(right).map(|(how, bound)| compare(&name, how, bound)).collect()))
}

fn comparison<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i, Comparison> {
    let below = match input.next()? {
        Token::Delim('=') => return Ok(Comparison::EQUAL),
        Token::Delim('<') => true,
        Token::Delim('>') => false,
        _ => return Err(input.new_custom_error(())),
    };
    let at = input.try_parse(|input| match input.next_including_whitespace() {
        Ok(Token::Delim('=')) => Ok(()),
        _ => Err(()),
    });
    Ok(Comparison { below, at: at.is_ok(), above: !below })
}

/// Takes `min-` or `max-` off a feature's name.
fn without_limit(name: &str) -> (String, Comparison) {
    let (vendor, rest) = name.strip_prefix("-webkit-").map_or(("", name), |rest| ("-webkit-", rest));
    match rest.split_once('-') {
        Some(("min", rest)) if !rest.starts_with('-') => (format!("{vendor}{rest}"), Comparison::AT_LEAST),
        Some(("max", rest)) if !rest.starts_with('-') => (format!("{vendor}{rest}"), Comparison::AT_MOST),
        _ => (name.into(), Comparison::EQUAL),
    }
}

fn compare(name: &str, comparison: Comparison, (Quantity { value, unit }, denominator): Bound) -> Query {
    let (of, extent): (fn(Extent) -> Measure, _) = match name.strip_prefix("device-") {
        Some(extent) => (Measure::Device, extent),
        None => (Measure::Viewport, name),
    };
    let is_length = unit == Unit::Pixels || unit == Unit::None && value == 0.0;
    let measure = match (extent, unit, denominator) {
        _ if value < 0.0 => return Query::Unknown,
        ("width", _, None) if is_length => of(Extent::Width),
        ("height", _, None) if is_length => of(Extent::Height),
        ("aspect-ratio", ..) if value == 0.0 => return Query::Unknown,
        ("aspect-ratio", Unit::None, None) => of(Extent::Ratio(1.0)),
        ("aspect-ratio", Unit::None, Some(under)) if under.unit == Unit::None && under.value > 0.0 => {
            of(Extent::Ratio(under.value))
        }
        ("resolution", Unit::DevicePixelsPerPixel, None)
        | ("-webkit-device-pixel-ratio", Unit::None, None)
            if extent == name =>
        {
            Measure::Resolution
        }
        _ => return Query::Unknown,
    };
    Query::Compare(measure, comparison, value)
}

/// A feature whose values are words, or one that is named with no value.
fn discrete(name: &str, value: Option<&str>) -> Query {
    use {Query::*, Setting::*};
    let portrait = Compare(Measure::Viewport(Extent::Orientation), Comparison::AT_MOST, 1.0);
    match (name, value) {
        ("orientation", Some("portrait")) => portrait,
        ("orientation", Some("landscape")) => portrait.negated(),
        ("prefers-color-scheme", Some("dark")) => Is(Dark),
        ("prefers-color-scheme", Some("light")) => Is(Dark).negated(),
        ("prefers-reduced-motion", Some("reduce") | None) => Is(ReducedMotion),
        ("prefers-reduced-motion", Some("no-preference")) => Is(ReducedMotion).negated(),
        ("prefers-contrast", Some("more") | None) => Is(MoreContrast),
        ("prefers-contrast", Some("no-preference")) => Is(MoreContrast).negated(),
        ("prefers-contrast", Some("less" | "custom")) => All(vec![Is(ForcedColors), Unknown]),
        ("forced-colors", Some("active") | None) => Is(ForcedColors),
        ("forced-colors", Some("none")) => Is(ForcedColors).negated(),
        ("hover" | "any-hover", Some("none")) | ("pointer" | "any-pointer", Some("coarse")) => Is(Touch),
        ("hover" | "any-hover", Some("hover") | None) | ("pointer" | "any-pointer", Some("fine")) => {
            Is(Touch).negated()
        }
        ("width" | "height" | "color" | "pointer" | "any-pointer" | "orientation" | "scripting", None)
        | ("scripting", Some("enabled"))
        | ("display-mode", Some("browser"))
        | ("color-gamut", Some("srgb")) => Usually(true),
        ("scripting" | "pointer" | "any-pointer", Some("none"))
        | ("display-mode", Some("standalone" | "fullscreen" | "minimal-ui")) => Usually(false),
        _ => Unknown,
    }
}
