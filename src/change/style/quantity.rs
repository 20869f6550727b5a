//! The numbers, lengths and resolutions of a condition, with `calc()` worked out.

use cssparser::{ParseError, Parser, Token, match_ignore_ascii_case};

/// A condition's `em` is the browser's default font size, whatever the page sets.
const EM: f64 = 16.0;

type Parsed<'i> = Result<Quantity, ParseError<'i, ()>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    None,
    Pixels,
    DevicePixelsPerPixel,
}

#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    pub value: f64,
    pub unit: Unit,
}

/// Fails for a unit that depends on a font or on the viewport.
pub fn quantity<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i> {
    let found = match input.next()?.clone() {
        Token::Number { value, .. } => Some(Quantity { value: decimal(value), unit: Unit::None }),
        Token::Dimension { value, unit, .. } => dimension(decimal(value), &unit),
        Token::Function(name) => {
            function(&name, &input.parse_nested_block(|input| input.parse_comma_separated(sum))?)
        }
        _ => None,
    };
    found.filter(|found| found.value.is_finite()).ok_or_else(|| input.new_custom_error(()))
}

/// The number as it was written: a plain cast turns 1.3 into 1.2999999523.
fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

fn dimension(value: f64, unit: &str) -> Option<Quantity> {
    let (value, unit) = match_ignore_ascii_case! { unit,
        "px" => (value, Unit::Pixels),
        "em" | "rem" => (value * EM, Unit::Pixels),
        "in" => (value * 96.0, Unit::Pixels),
        "cm" => (value * 96.0 / 2.54, Unit::Pixels),
        "mm" => (value * 96.0 / 25.4, Unit::Pixels),
        "pt" => (value * 96.0 / 72.0, Unit::Pixels),
        "pc" => (value * 16.0, Unit::Pixels),
        "dppx" | "x" => (value, Unit::DevicePixelsPerPixel),
        "dpi" => (value / 96.0, Unit::DevicePixelsPerPixel),
        "dpcm" => (value * 2.54 / 96.0, Unit::DevicePixelsPerPixel),
        _ => return None,
    };
    Some(Quantity { value, unit })
}

fn function(name: &str, arguments: &[Quantity]) -> Option<Quantity> {
    let unit = arguments.first()?.unit;
    let values: Option<Vec<_>> =
        arguments.iter().map(|one| (one.unit == unit).then_some(one.value)).collect();
    let value = match (name.to_ascii_lowercase().as_str(), values?.as_slice()) {
        ("calc", &[value]) => value,
        ("min", values) => values.iter().copied().reduce(f64::min)?,
        ("max", values) => values.iter().copied().reduce(f64::max)?,
        ("clamp", &[least, value, most]) => value.min(most).max(least),
        _ => return None,
    };
    Some(Quantity { value, unit })
}

fn sum<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i> {
    let mut total = product(input)?;
    while let Some(operator) = operator(input, ['+', '-']) {
        let term = product(input)?;
        if term.unit != total.unit {
            return Err(input.new_custom_error(()));
        }
        total.value += if operator == '+' { term.value } else { -term.value };
    }
    Ok(total)
}

fn product<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i> {
    let mut total = factor(input)?;
    while let Some(operator) = operator(input, ['*', '/']) {
        let Quantity { value, unit } = factor(input)?;
        total = match (operator, total.unit, unit) {
            ('*', unit, Unit::None) | ('*', Unit::None, unit) => {
                Quantity { value: total.value * value, unit }
            }
            ('/', unit, Unit::None) if value != 0.0 => Quantity { value: total.value / value, unit },
            _ => return Err(input.new_custom_error(())),
        };
    }
    Ok(total)
}

fn factor<'i>(input: &mut Parser<'i, '_>) -> Parsed<'i> {
    match input.try_parse(Parser::expect_parenthesis_block) {
        Ok(()) => input.parse_nested_block(sum),
        Err(_) => quantity(input),
    }
}

fn operator(input: &mut Parser, wanted: [char; 2]) -> Option<char> {
    wanted.into_iter().find(|&operator| input.try_parse(|input| input.expect_delim(operator)).is_ok())
}
