//! Numbers, durations and switches, as people carry them over from Rust, TOML and YAML.
//!
//! The text is already trimmed and in lower case.

use jiff::fmt::friendly::SpanParser;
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

/// A word that turns something off. `0` does not count, since it may be an amount.
pub(super) fn is_off(text: &str) -> bool {
    text == "none" || (switch(text) == Some(false) && text != "0")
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
    if text == "u32::max" {
        return Some(u32::MAX);
    }
    let is_count = |number: &f64| number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(number);
    number(text).filter(is_count).map(|number| number as u32)
}

/// Reads `10%`, `10 percent` and `0.1`. A bare `1` may mean all or a hundredth, so it is not read.
pub(super) fn share(text: &str) -> Option<f64> {
    let share = match text.strip_suffix('%').or(text.strip_suffix("percent")) {
        // Moving the point in the text, unlike dividing, gives exactly what `0.29` gives.
        Some(percent) => format!("{}e-2", number(percent.trim_end())?).parse().ok()?,
        None => number(text).filter(|share| *share != 1.0 || text.contains('.'))?,
    };
    (0.0..=1.0).contains(&share).then_some(share)
}

/// Reads `1m 30s`, `1_000ms`, `.5s`, `1e3ms`, `1d 12h`, `PT30S` and `Duration::from_secs(5)`.
pub(super) fn duration(text: &str) -> Option<Duration> {
    if let Some(constructor) = after_path(text, "duration") {
        return rust_duration(constructor);
    }
    // jiff takes a comma for a decimal point, which would make "1,000ms" one millisecond.
    if text.split(',').skip(1).any(|rest| !rest.starts_with(' ')) {
        return None;
    }
    if is_unlimited(text) {
        return Some(Duration::MAX);
    }
    let text = without_separators(text);
    let with_days = || {
        let span: jiff::Span = text.parse().ok()?;
        span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    let one_amount = || {
        let amount = text.trim_end_matches(char::is_alphabetic);
        in_unit(amount.trim_end().parse().ok()?, &text[amount.len()..])
    };
    up_to_hours(&text).or_else(with_days).or_else(one_amount)
}

/// Unlike a `Span`, this holds every value that a `Duration` can.
fn up_to_hours(text: &str) -> Option<Duration> {
    SpanParser::new().parse_unsigned_duration(text).ok()
}

/// jiff reads only plain decimals, and no fraction of a day.
fn in_unit(amount: f64, unit: &str) -> Option<Duration> {
    match unit {
        "d" | "day" | "days" => up_to_hours(&format!("{:.9}h", amount * 24.0)),
        _ => up_to_hours(&format!("{amount}{}", unit.replace('μ', "u"))),
    }
}

/// What follows `Duration::`.
fn rust_duration(constructor: &str) -> Option<Duration> {
    let Some((name, arguments)) =
        constructor.strip_suffix(')').and_then(|call| call.split_once('('))
    else {
        return [("max", Duration::MAX), ("zero", Duration::ZERO)]
            .into_iter()
            .find_map(|(name, value)| (name == constructor).then_some(value));
    };
    if let ("new", Some((seconds, nanos))) = (name, arguments.split_once(',')) {
        return Some(Duration::new(count(seconds.trim())?.into(), count(nanos.trim())?));
    }
    let unit = name.strip_prefix("from_")?.trim_end_matches("_f32").trim_end_matches("_f64");
    in_unit(number(arguments.trim())?, unit)
}

/// What follows `name::`, which may itself follow a path such as `std::time::`.
pub(super) fn after_path<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (path, rest) = text.split_once(&format!("{name}::"))?;
    let is_path = path.chars().all(|letter| letter.is_ascii_alphabetic() || letter == ':');
    (is_path && (path.is_empty() || path.ends_with("::"))).then_some(rest)
}

/// Removes each `_` that follows a digit.
fn without_separators(text: &str) -> String {
    let radix = if text.starts_with("0x") { 16 } else { 10 };
    let mut kept = String::new();
    for letter in text.chars() {
        if letter != '_' || !kept.ends_with(|last: char| last.is_digit(radix)) {
            kept.push(letter);
        }
    }
    kept
}
