//! The numbers in a server's hints. One that is too large to represent is the largest there is.

#[cfg(feature = "http")]
use std::time::Duration;

/// Reads text that is nothing but digits.
pub(super) fn whole_number(text: &str) -> Option<u64> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(u64::MAX))
}

/// Reads `2` or `1.5`. RFC 9110 allows only whole seconds, but servers send fractions too.
#[cfg(feature = "http")]
pub(super) fn seconds(text: &str) -> Option<Duration> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    whole_number(fraction)?;
    let nanos = format!("{fraction:0<9.9}").parse().ok()?;
    Some(Duration::new(whole_number(whole)?, nanos))
}

#[cfg(feature = "http")]
pub(super) fn milliseconds(text: &str) -> Option<Duration> {
    Some(seconds(text)? / 1000)
}

/// Reads a duration as Go prints it, such as `6m0s`, `1.5s` or `20ms`.
#[cfg(feature = "http")]
pub(super) fn go_duration(mut text: &str) -> Option<Duration> {
    let mut total = Duration::ZERO;
    loop {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic)?);
        text = rest.trim_start_matches(char::is_alphabetic);
        let number = seconds(number)?;
        total = total.saturating_add(match &rest[..rest.len() - text.len()] {
            "h" => number.saturating_mul(3600),
            "m" => number.saturating_mul(60),
            "s" => number,
            "ms" => number / 1000,
            "us" | "µs" => number / 1_000_000,
            "ns" => number / 1_000_000_000,
            _ => return None,
        });
        if text.is_empty() {
            return Some(total);
        }
    }
}
