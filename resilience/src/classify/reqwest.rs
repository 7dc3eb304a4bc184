use super::{Classify, chain::chain, http::with_hint, without_retry};
use crate::Verdict;
use reqwest::{Error, Response};
use std::io;

/// Needs the `reqwest-013` feature. Judges the status, and on 429 and 503 obeys `Retry-After`.
impl Classify for Response {
    fn transient(&self) -> Verdict {
        with_hint(self.status().transient(), self.headers())
    }

    fn unsent(&self) -> Verdict {
        with_hint(self.status().unsent(), self.headers())
    }
}

/// Needs the `reqwest-013` feature. Unsent: a failed connect. Transient only: a timeout, or a
/// connection lost mid-request or mid-body.
///
/// An error from `error_for_status()` is judged by its status. It has lost `Retry-After`, so
/// prefer to judge the response, with `retry_if`.
impl Classify for Error {
    fn transient(&self) -> Verdict {
        match self.status() {
            Some(status) => status.transient(),
            None => (self.is_connect() || self.is_timeout() || lost_connection(self)).into(),
        }
    }

    fn unsent(&self) -> Verdict {
        match self.status() {
            Some(status) => status.unsent(),
            None if self.is_connect() => Verdict::Retry,
            None => without_retry(self.transient()),
        }
    }
}

/// Only the sources tell: a body that was cut short is a "decode" error, just as bad JSON is.
fn lost_connection(error: &Error) -> bool {
    chain(error).any(|cause| match cause.downcast_ref::<hyper::Error>() {
        Some(hyper) => hyper.is_incomplete_message() || hyper.is_canceled() || hyper.is_closed(),
        None => cause.downcast_ref::<io::Error>().is_some_and(|io| io.transient().retries()),
    })
}
