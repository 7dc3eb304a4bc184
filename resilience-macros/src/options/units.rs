//! Numbers with a unit of time, and the ways people mistype them.

use crate::syntax::{is_punct, leaves};
use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;

pub const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// Each unit, its nanoseconds, and its other spellings, which get a hint.
pub const UNITS: &[(&str, u128, &[&str])] = &[
    ("ns", 1, &["nsec", "nanos", "nanosecond", "nanoseconds"]),
    ("us", 1_000, &["µs", "μs", "usec", "micros", "microsecond", "microseconds"]),
    ("ms", 1_000_000, &["msec", "msecs", "milli", "millis", "millisecond", "milliseconds"]),
    ("s", NANOS_PER_SECOND, &["sec", "secs", "second", "seconds"]),
    ("m", 60 * NANOS_PER_SECOND, &[]),
    ("min", 60 * NANOS_PER_SECOND, &["mins", "minute", "minutes"]),
    ("h", 3600 * NANOS_PER_SECOND, &["hr", "hrs", "hour", "hours"]),
];

/// The digits and the suffix of a number.
pub fn numeric(lit: &Lit) -> Option<(&str, &str)> {
    match lit {
        Lit::Int(int) => Some((int.base10_digits(), int.suffix())),
        Lit::Float(float) => Some((float.base10_digits(), float.suffix())),
        _ => None,
    }
}

pub fn intended_unit(written: &str) -> Option<&'static str> {
    let written = written.to_lowercase();
    let found =
        UNITS.iter().find(|(unit, _, others)| *unit == written || others.contains(&&*written));
    found.map(|(unit, ..)| *unit)
}

/// The literal that the text of a string stands for.
pub fn unquoted(text: &str) -> Option<String> {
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
        let in_macro = index > 0 && is_punct(&tokens[index - 1], '!');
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
