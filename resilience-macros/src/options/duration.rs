//! Durations: `100ms`, `1.5s` or an expression.

use super::units::{NANOS_PER_SECOND, UNITS, intended_unit, numeric, unquoted};
use super::value::{Key, Value, literal, setting};
use crate::paths::Paths;
use proc_macro2::TokenStream;
use std::time::Duration;
use syn::parse::ParseStream;
use syn::{Expr, Lit};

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
pub struct TimeLimit(pub DurationValue);

impl Value for TimeLimit {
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

pub fn to_code(paths: &Paths, duration: Duration) -> TokenStream {
    let (private, seconds, nanos) = (&paths.private, duration.as_secs(), duration.subsec_nanos());
    code!(#private::Duration::new(#seconds, #nanos))
}
