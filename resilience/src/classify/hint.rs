//! The numbers in a server's hints.

use std::time::Duration;

/// Reads text that is nothing but digits. A number too large to represent is the largest there is.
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

pub(super) fn milliseconds(text: &str) -> Option<Duration> {
    whole_number(text).map(Duration::from_millis)
}
