//! Numbers, durations and switches, as people carry them over from Rust, TOML and YAML.
//!
//! The text is already trimmed and in lower case.

use jiff::fmt::{friendly, temporal};
use std::time::Duration;

const TYPE_SUFFIXES: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

pub(super) fn switch(text: &str) -> Option<bool> {
    match text {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

pub(super) fn is_unlimited(text: &str) -> bool {
    let word = text.strip_prefix('+').unwrap_or(text);
    matches!(word, "unlimited" | "forever" | "infinite" | "infinity" | "inf" | ".inf")
}

/// Reads `1.5`, `1e3`, `1_000`, `5u32`, `1.5_f64`, `0x10`, `0o17` and `0b11`.
pub(super) fn number(text: &str) -> Option<f64> {
    let text = without_separators(text);
    let text = TYPE_SUFFIXES.iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(&text);
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return u32::from_str_radix(digits, radix).ok().map(f64::from);
        }
    }
    let text = text.strip_suffix("f32").or(text.strip_suffix("f64")).unwrap_or(text);
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

pub(super) fn count(text: &str) -> Option<u32> {
    let is_count = |number: &f64| number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(number);
    number(text).filter(is_count).map(|number| number as u32)
}

/// Reads `1m 30s`, `1_000ms`, `.5s`, `1e3ms`, `2d`, `PT30S` and `Duration::from_secs(5)`.
pub(super) fn duration(text: &str) -> Option<Duration> {
    // jiff takes a comma for a decimal point, which would make "1,000ms" one millisecond.
    if text.split(',').skip(1).any(|rest| !rest.starts_with(' ')) {
        return None;
    }
    if let Some((_, constructor)) = text.split_once("duration::") {
        return rust_duration(constructor);
    }
    if is_unlimited(text) {
        return Some(Duration::MAX);
    }
    let text = without_separators(text);
    let friendly = |text: &str| friendly::SpanParser::new().parse_unsigned_duration(text).ok();
    let iso_8601 = || temporal::SpanParser::new().parse_unsigned_duration(&text).ok();
    // jiff refuses days, whose length varies in a calendar, and reads only plain decimals.
    let one_number_and_unit = || {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let (number, unit) = (digits.trim_end().parse::<f64>().ok()?, &text[digits.len()..]);
        match unit {
            "d" | "day" | "days" => friendly(&format!("{:.9}h", number * 24.0)),
            _ => friendly(&format!("{number}{}", unit.replace('μ', "u"))),
        }
    };
    friendly(&text).or_else(iso_8601).or_else(one_number_and_unit)
}

/// What follows `Duration::`.
fn rust_duration(constructor: &str) -> Option<Duration> {
    match constructor {
        "max" => Some(Duration::MAX),
        "zero" => Some(Duration::ZERO),
        _ => {
            let (unit, amount) = constructor.strip_prefix("from_")?.split_once('(')?;
            let unit = unit.trim_end_matches("_f32").trim_end_matches("_f64");
            let amount = number(amount.strip_suffix(')')?.trim())?;
            friendly::SpanParser::new().parse_unsigned_duration(format!("{amount}{unit}")).ok()
        }
    }
}

/// Removes each `_` that follows a digit.
fn without_separators(text: &str) -> String {
    let mut kept = String::new();
    for letter in text.chars() {
        if letter != '_' || !kept.ends_with(|last: char| last.is_ascii_digit()) {
            kept.push(letter);
        }
    }
    kept
}
