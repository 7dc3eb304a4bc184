//! Statuses and `Retry-After`, as RFC 9110 defines them.

use super::finding::Finding;
use super::predicates::Classify;
use super::{grpc, hint};
use crate::platform::clock;
use crate::policy::verdict::Verdict;
use http::header::{DATE, RETRY_AFTER};
use http::{HeaderMap, Response, StatusCode};
use std::time::{Duration, SystemTime};

/// Needs the `http` feature. Unsent: 421, 425 and 429. Transient only: 408, and every status from
/// 500 up but those that will not pass, such as 501, which are [`Verdict::Fail`].
///
/// 429, 503 and 529 are [`Verdict::Busy`].
impl Classify for StatusCode {
    fn transient(&self) -> Verdict {
        examine_status(*self).verdict
    }

    fn unsent(&self) -> Verdict {
        examine_status(*self).unsent()
    }
}

/// Needs the `http` feature. Judges the status, and obeys `Retry-After` on one that is retried.
///
/// A gRPC error that is in the headers, as in a trailers-only response, is judged by its code.
impl<B> Classify for Response<B> {
    fn transient(&self) -> Verdict {
        examine_response(self.status(), self.headers()).verdict
    }

    fn unsent(&self) -> Verdict {
        examine_response(self.status(), self.headers()).unsent()
    }
}

pub(super) fn examine_status(status: StatusCode) -> Finding {
    match status.as_u16() {
        429 => Finding::had_no_effect(Verdict::Busy),
        // Misdirected, and too early (RFC 8470): the server declined to process the request.
        421 | 425 => Finding::had_no_effect(Verdict::Retry),
        // Timeout middleware sends this after the handler has started.
        408 => Finding::may_have_run(Verdict::Retry),
        503 | 529 => Finding::may_have_run(Verdict::Busy),
        // The server lacks a feature, is misconfigured or is full, or the network wants a login.
        501 | 505..=508 | 510 | 511 => Finding::may_have_run(Verdict::Fail),
        // Section 15 says to treat an unknown 5xx, and any status above 599, like 500.
        500.. => Finding::may_have_run(Verdict::Retry),
        _ => Finding::may_have_run(Verdict::Stop),
    }
}

pub(super) fn examine_response(status: StatusCode, headers: &HeaderMap) -> Finding {
    if let Some(verdict) = grpc_verdict(headers).filter(|_| status == StatusCode::OK) {
        return Finding::may_have_run(verdict);
    }
    let finding = examine_status(status);
    if finding.verdict.retries() {
        let verdict = retry_after(headers).map_or(finding.verdict, Verdict::After);
        Finding { verdict, ..finding }
    } else if status == StatusCode::PAYLOAD_TOO_LARGE {
        // Section 15.5.14: with a hint, the refusal is temporary.
        retry_after(headers).map_or(finding, |wait| Finding::had_no_effect(Verdict::After(wait)))
    } else {
        finding
    }
}

/// A gRPC call that fails before its first message is a 200 with the gRPC status in its headers.
fn grpc_verdict(headers: &HeaderMap) -> Option<Verdict> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let code = hint::whole_number(text("grpc-status")?)?;
    // The message is percent-encoded. A space is the only such character in those that matter.
    let message = text("grpc-message").unwrap_or_default().replace("%20", " ");
    Some(grpc::verdict(code, &message, headers.get(grpc::PUSHBACK).map(|value| value.as_bytes())))
}

/// Section 10.2.3: a number of seconds, or a date.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let read = |text: &str| {
        hint::seconds(text).or_else(|| {
            let date = httpdate::parse_http_date(text).ok()?;
            Some(date.duration_since(time_at_server(headers)).unwrap_or_default())
        })
    };
    // A proxy may have added a second header. The longest satisfies both.
    headers.get_all(RETRY_AFTER).iter().filter_map(|value| read(value.to_str().ok()?.trim())).max()
}

/// A date in a hint comes from the server's clock, which may be far from ours.
fn time_at_server(headers: &HeaderMap) -> SystemTime {
    let stated = headers.get(DATE).and_then(|value| value.to_str().ok());
    stated
        .and_then(|text| httpdate::parse_http_date(text).ok())
        .unwrap_or_else(clock::calendar_time)
}
