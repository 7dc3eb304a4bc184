//! Durations: `100ms`, `1.5s` or an expression, and the ways people mistype them.

use super::value::{Key, Value, literal, numeric, setting};
use crate::syntax::leaves;
use proc_macro2::{TokenStream, TokenTree};
use std::time::Duration;
use syn::parse::ParseStream;
use syn::{Expr, Lit};

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// Each unit, its nanoseconds, and its other spellings, which get a hint.
const UNITS: &[(&str, u128, &[&str])] = &[
    ("ns", 1, &["nsec", "nanos", "nanosecond", "nanoseconds"]),
    ("us", 1_000, &["µs", "μs", "usec", "micros", "microsecond", "microseconds"]),
    ("ms", 1_000_000, &["msec", "msecs", "milli", "millis", "millisecond", "milliseconds"]),
    ("s", NANOS_PER_SECOND, &["sec", "secs", "second", "seconds"]),
    ("m", 60 * NANOS_PER_SECOND, &[]),
    ("min", 60 * NANOS_PER_SECOND, &["mins", "minute", "minutes"]),
    ("h", 3600 * NANOS_PER_SECOND, &["hr", "hrs", "hour", "hours"]),
];

pub enum DurationValue {
    Literal(Duration),
    Expr(Box<Expr>),
}

impl DurationValue {
    pub fn read(expr: &Expr) -> syn::Result<Self> {
        match literal(expr) {
            None => Ok(Self::Expr(setting(expr)?.into())),
            Some((_, true)) => bail!(expr, "a duration cannot be negative"),
            Some((lit, false)) => from_literal(lit).map(Self::Literal),
        }
    }
}

impl Value for DurationValue {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        Self::read(&key.expression(input)?)
    }
}

/// A limit that drops an attempt.
pub struct Cutoff(pub DurationValue);

impl Value for Cutoff {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let expr = key.expression(input)?;
        match DurationValue::read(&expr)? {
            DurationValue::Literal(Duration::ZERO) => {
                bail!(
                    expr,
                    "a `{}` of zero would cut every attempt off; leave it out for no limit",
                    key.ident
                )
            }
            limit => Ok(Self(limit)),
        }
    }
}

fn from_literal(lit: &Lit) -> syn::Result<Duration> {
    let (digits, suffix) = match (lit, numeric(lit)) {
        (_, Some(number)) => number,
        (Lit::Str(text), _) => {
            let example = unquoted(&text.value()).unwrap_or_else(|| "100ms".to_owned());
            bail!(lit, "a duration is written without quotes, as in `{example}`")
        }
        _ => bail!(lit, "expected a duration, such as `100ms` or `1.5s`"),
    };
    let Some(&(_, unit_nanos, _)) = UNITS.iter().find(|(unit, ..)| *unit == suffix) else {
        match intended_unit(suffix) {
            Some(unit) => bail!(lit, "unknown unit `{suffix}`; write `{digits}{unit}`"),
            None if suffix.is_empty() => {
                bail!(lit, "this duration has no unit; write `{digits}ms` or `{digits}s`")
            }
            None => bail!(
                lit,
                "unknown unit `{suffix}`; use one of `ns`, `us`, `ms`, `s`, `m`, `min` and `h`"
            ),
        }
    };
    if digits.contains(['e', 'E']) {
        bail!(lit, "a duration has no exponent; write its digits out, or use a larger unit");
    }

    // In integers, so that `0.1s` is exact.
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let scaled = format!("{whole}{fraction}")
        .parse::<u128>()
        .ok()
        .and_then(|value| value.checked_mul(unit_nanos));
    let scale = u32::try_from(fraction.len()).ok().and_then(|places| 10_u128.checked_pow(places));
    let nanos = match (scaled, scale) {
        (Some(scaled), Some(scale)) if scaled % scale == 0 => scaled / scale,
        (None, _) if fraction.is_empty() => u128::MAX,
        _ => bail!(lit, "this duration is finer than a nanosecond; round it"),
    };
    match u64::try_from(nanos / NANOS_PER_SECOND) {
        Ok(seconds) => Ok(Duration::new(seconds, (nanos % NANOS_PER_SECOND) as u32)),
        Err(_) => bail!(lit, "this duration is too long; write `Duration::MAX` for no limit"),
    }
}

fn intended_unit(written: &str) -> Option<&'static str> {
    let written = written.to_lowercase();
    let found =
        UNITS.iter().find(|(unit, _, others)| *unit == written || others.contains(&&*written));
    found.map(|(unit, ..)| *unit)
}

/// The literal that the text of a string stands for.
fn unquoted(text: &str) -> Option<String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    number.trim().parse::<f64>().ok()?;
    Some(format!("{}{}", number.trim(), intended_unit(unit.trim())?))
}

fn as_number(token: &TokenTree) -> Option<Lit> {
    let TokenTree::Literal(literal) = token else { return None };
    Some(Lit::new(literal.clone())).filter(|lit| numeric(lit).is_some())
}

/// Catches `100 ms`, for which a parser could only ask for a comma.
pub fn reject_detached_units(tokens: TokenStream) -> syn::Result<()> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        let in_macro = index > 0 && crate::syntax::is_punct(&tokens[index - 1], '!');
        match (token, tokens.get(index + 1)) {
            (TokenTree::Group(group), _) if !in_macro => reject_detached_units(group.stream())?,
            (TokenTree::Literal(number), Some(TokenTree::Ident(word)))
                if as_number(token).is_some() =>
            {
                if let Some(unit) = intended_unit(&word.to_string()) {
                    bail!(
                        quote::quote!(#number #word),
                        "the unit goes right after the number: `{number}{unit}`"
                    );
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The first literal in `tokens` that has a unit of time.
pub fn find_literal(tokens: TokenStream) -> Option<Lit> {
    leaves(tokens).iter().filter_map(as_number).find(|lit| intended_unit(lit.suffix()).is_some())
}

/// Catches `Some(5s)` and `2 * 5s`, which rustc would call an invalid suffix.
pub fn reject_nested_literals(tokens: TokenStream) -> syn::Result<()> {
    match find_literal(tokens) {
        Some(lit) => bail!(
            lit,
            "a duration literal must stand alone; inside an expression, use \
             `Duration::from_millis` or `Duration::from_secs`"
        ),
        None => Ok(()),
    }
}
