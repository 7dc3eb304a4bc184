//! The headers in which an HTTP server says how long to wait.
//!
//! A malformed value is ignored. Where a header comes twice, or several quotas are used up, the longest
//! wait satisfies them all.

use super::numbers;
use crate::platform::clock;
use http::HeaderMap;
use std::time::{Duration, SystemTime};

/// A count that is left, and the header that says when it is renewed.
type Quota = (&'static str, &'static str);

/// The first drafts of the IETF's RateLimit fields.
const IETF_QUOTA: [Quota; 1] = [("ratelimit-remaining", "ratelimit-reset")];
/// GitHub's, and OpenAI's two.
const VENDOR_QUOTAS: [Quota; 3] = [
    ("x-ratelimit-remaining", "x-ratelimit-reset"),
    ("x-ratelimit-remaining-requests", "x-ratelimit-reset-requests"),
    ("x-ratelimit-remaining-tokens", "x-ratelimit-reset-tokens"),
];

/// Under one name, some servers send a wait and others a time since 1970. A number above this is a time:
/// as a wait it would be 31 years.
const LEAST_TIMESTAMP: Duration = Duration::from_secs(1_000_000_000);

/// The hint of the first kind of header that has one.
pub(super) fn first(headers: &HeaderMap) -> Option<Duration> {
    retry_after(headers)
        .or_else(|| values(headers, "ratelimit").filter_map(rate_limit_field).max())
        .or_else(|| until_renewed(headers, &IETF_QUOTA))
        .or_else(|| until_renewed(headers, &VENDOR_QUOTAS))
}

/// `retry-after-ms`, or else `Retry-After`, which by RFC 9110, section 10.2.3, is seconds or a date.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds_or_date = |text| numbers::seconds(text).or_else(|| until_date(headers, text));
    let precise = values(headers, "retry-after-ms").filter_map(numbers::milliseconds).max();
    precise.or_else(|| values(headers, "retry-after").filter_map(seconds_or_date).max())
}

/// Draft 7 of the IETF's field is `limit=9, remaining=0, reset=5`. From draft 8 it is a list of
/// policies, such as `"minute";r=0;t=5, "day";r=20;t=900`.
fn rate_limit_field(field: &str) -> Option<Duration> {
    fn wait(pairs: &str, separator: char, [count, reset]: [&str; 2]) -> Option<Duration> {
        let value = |key: &str| {
            pairs.split(separator).find_map(|pair| pair.trim().strip_prefix(key)?.strip_prefix('='))
        };
        numbers::seconds(value(reset)?).filter(|_| value(count).is_some_and(is_zero))
    }
    // A policy's name is any text in quotes, so it may hold a separator.
    let unescaped = field.replace("\\\\", "").replace("\\\"", "");
    let field: String = unescaped.split('"').step_by(2).collect();
    wait(&field, ',', ["remaining", "reset"])
        .or_else(|| field.split(',').filter_map(|policy| wait(policy, ';', ["r", "t"])).max())
}

fn until_renewed(headers: &HeaderMap, quotas: &[Quota]) -> Option<Duration> {
    let used_up = quotas.iter().filter(|(count, _)| values(headers, count).any(is_zero));
    let resets = used_up.flat_map(|(_, reset)| values(headers, reset));
    resets.filter_map(|reset| until_reset(headers, reset)).max()
}

fn until_reset(headers: &HeaderMap, text: &str) -> Option<Duration> {
    let Some(number) = numbers::seconds(text) else {
        return numbers::go_duration(text).or_else(|| until_date(headers, text));
    };
    if number < LEAST_TIMESTAMP {
        return Some(number);
    }
    // Servers in JavaScript may count milliseconds.
    let timestamp = if number < LEAST_TIMESTAMP * 1000 { number } else { number / 1000 };
    let now = time_at_server(headers).duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Some(timestamp.saturating_sub(now))
}

fn until_date(headers: &HeaderMap, text: &str) -> Option<Duration> {
    let date = httpdate::parse_http_date(text).ok()?;
    Some(date.duration_since(time_at_server(headers)).unwrap_or_default())
}

/// A time in a hint comes from the server's clock, which may be far from ours.
fn time_at_server(headers: &HeaderMap) -> SystemTime {
    let stated = values(headers, "date").find_map(|text| httpdate::parse_http_date(text).ok());
    stated.unwrap_or_else(clock::calendar_time)
}

fn is_zero(count: &str) -> bool {
    numbers::seconds(count) == Some(Duration::ZERO)
}

fn values<'a>(headers: &'a HeaderMap, name: &'a str) -> impl Iterator<Item = &'a str> {
    let texts = headers.get_all(name).iter().map(|value| std::str::from_utf8(value.as_bytes()));
    texts.flatten().map(str::trim)
}
