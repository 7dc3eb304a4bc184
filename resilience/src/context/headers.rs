//! A context in HTTP headers. Times are rounded down, so that no limit grows on its way.

use super::call_context::CallContext;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue};
use std::time::Duration;

const TIMEOUT: &str = "resilience-timeout-ms";
const SINGLE_LAYER: &str = "resilience-single-layer";
const BACKGROUND: &str = "resilience-background";
const GRPC_TIMEOUT: &str = "grpc-timeout";

// From gRPC's PROTOCOL-HTTP2: a positive number of at most eight digits, and one of these units.
const GRPC_DIGITS: usize = 8;
const GRPC_UNITS: [(char, Duration); 6] = [
    ('n', Duration::from_nanos(1)),
    ('u', Duration::from_micros(1)),
    ('m', Duration::from_millis(1)),
    ('S', Duration::from_secs(1)),
    ('M', Duration::from_secs(60)),
    ('H', Duration::from_secs(3600)),
];

impl CallContext {
    /// Reads `resilience-timeout-ms`, `grpc-timeout`, `resilience-single-layer: 1` and
    /// `resilience-background: 1`. Needs the `http` feature.
    ///
    /// The shortest time counts. A value that is malformed, or 30 years or more, is no limit.
    ///
    /// A caller who sets these headers turns off the retries for its request, so do not read them
    /// at a public edge.
    #[must_use]
    pub fn from_headers(headers: &HeaderMap) -> Self {
        let times = values(headers, TIMEOUT).filter_map(read_milliseconds);
        let times = times.chain(values(headers, GRPC_TIMEOUT).filter_map(read_grpc));
        let context = times.min().map_or(Self::new(), |time| Self::new().deadline(time));
        let has_mark = |name| values(headers, name).any(|value| value == "1");
        let context = if has_mark(SINGLE_LAYER) { context.single_layer() } else { context };
        if has_mark(BACKGROUND) { context.background() } else { context }
    }

    /// Writes [`attempt_time_left`](Self::attempt_time_left) and the marks, for
    /// [`from_headers`](Self::from_headers) to read. Needs the `http` feature.
    ///
    /// If the `content-type` is gRPC's, it writes `grpc-timeout` too, but not for the limits of
    /// a [stream](crate::guide::context#streams). A shorter time that is already in the headers stays.
    /// Call it for each attempt.
    pub fn write_headers(&self, headers: &mut HeaderMap) {
        for (name, is_marked) in
            [(SINGLE_LAYER, self.is_single_layer()), (BACKGROUND, self.is_background())]
        {
            if is_marked {
                headers.insert(name, HeaderValue::from_static("1"));
            }
        }
        let Some(left) = self.attempt_time_left() else { return };
        let time = values(headers, TIMEOUT).filter_map(read_milliseconds).fold(left, Duration::min);
        headers.insert(TIMEOUT, HeaderValue::from(time.as_millis() as u64));

        let Some(left) = self.response_time_left() else { return };
        if values(headers, CONTENT_TYPE.as_str()).any(is_grpc) {
            let time =
                values(headers, GRPC_TIMEOUT).filter_map(read_grpc).fold(left, Duration::min);
            if let Some(value) = write_grpc(time) {
                headers.insert(GRPC_TIMEOUT, value);
            }
        }
    }
}

fn values<'a>(headers: &'a HeaderMap, name: &str) -> impl Iterator<Item = &'a str> {
    headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

fn is_grpc(content_type: &str) -> bool {
    content_type.to_ascii_lowercase().starts_with("application/grpc")
}

/// `parse` alone would accept a sign.
fn read_digits(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}

fn read_milliseconds(text: &str) -> Option<Duration> {
    read_digits(text).map(Duration::from_millis)
}

fn read_grpc(text: &str) -> Option<Duration> {
    GRPC_UNITS.iter().find_map(|(letter, unit)| {
        let digits = text.strip_suffix(*letter).filter(|digits| digits.len() <= GRPC_DIGITS)?;
        unit.checked_mul(read_digits(digits)?.try_into().ok()?)
    })
}

/// In the finest unit that fits.
fn write_grpc(time: Duration) -> Option<HeaderValue> {
    GRPC_UNITS.iter().find_map(|(letter, unit)| {
        let digits = (time.as_nanos() / unit.as_nanos()).max(1).to_string();
        format!("{digits}{letter}").try_into().ok().filter(|_| digits.len() <= GRPC_DIGITS)
    })
}
