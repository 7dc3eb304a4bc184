use super::{Classify, without_retry};
use crate::Verdict;
use http::{HeaderMap, Response, StatusCode, header::RETRY_AFTER};
use std::time::{Duration, SystemTime};

/// Needs the `http` feature. Unsent: 408 and 429. Transient only: 500, 502, 503 and 504.
///
/// 429 and 503 are [`Verdict::Busy`].
impl Classify for StatusCode {
    fn transient(&self) -> Verdict {
        match self.as_u16() {
            429 | 503 => Verdict::Busy,
            408 | 500 | 502 | 504 => Verdict::Retry,
            _ => Verdict::Stop,
        }
    }

    fn unsent(&self) -> Verdict {
        match self.as_u16() {
            408 | 429 => self.transient(),
            _ => without_retry(self.transient()),
        }
    }
}

/// Needs the `http` feature. Judges the status, and on 429 and 503 obeys `Retry-After`.
impl<B> Classify for Response<B> {
    fn transient(&self) -> Verdict {
        with_hint(self.status().transient(), self.headers())
    }

    fn unsent(&self) -> Verdict {
        with_hint(self.status().unsent(), self.headers())
    }
}

pub(super) fn with_hint(verdict: Verdict, headers: &HeaderMap) -> Verdict {
    if verdict != Verdict::Busy {
        return verdict;
    }
    // A proxy may have added a second header. The longest satisfies both.
    let hints =
        headers.get_all(RETRY_AFTER).iter().filter_map(|value| parse_hint(value.to_str().ok()?));
    hints.max().map_or(verdict, Verdict::After)
}

/// RFC 9110, section 10.2.3: a number of seconds, or a date.
fn parse_hint(text: &str) -> Option<Duration> {
    let text = text.trim();
    if let Some(seconds) = super::digits(text) {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(text).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}
