//! tokio-postgres's errors, which are also those of the `postgres` crate.

use super::finding::Finding;
use super::link::{AnyError, chain, find};
use super::sqlstate;
use crate::policy::verdict::Verdict;
use tokio_postgres::error::{DbError, Error};

pub(super) fn examine(error: &AnyError) -> Option<Finding> {
    if let Some(reply) = find::<DbError>(error) {
        return Some(sqlstate::examine(reply.code().code()));
    }
    let error = find::<Error>(error)?;
    Some(error.code().map_or_else(|| by_kind(error), |code| sqlstate::examine(code.code())))
}

/// An error's kind is private, and shows only in the start of its text.
fn by_kind(error: &Error) -> Finding {
    let text = error.to_string();
    let says = |start| text.starts_with(start);
    if says("error connecting to server") {
        // Also a server that is read-only where `target_session_attrs` asks for writes.
        Finding::had_no_effect(Verdict::Retry)
    } else if says("error performing TLS handshake") {
        Finding::had_no_effect(retry_if_connection_is_lost(error))
    } else if says("error communicating with the server") {
        Finding::may_have_run(retry_if_connection_is_lost(error))
    } else if error.is_closed() || says("timeout waiting for server") {
        Finding::may_have_run(Verdict::Retry)
    } else if says("unexpected message from server") || says("error parsing response from server") {
        Finding::may_have_run(Verdict::Fail)
    } else {
        // A value, a setting or a password of the caller's, whatever error it failed with.
        Finding::may_have_run(Verdict::Stop)
    }
}

fn retry_if_connection_is_lost(error: &Error) -> Verdict {
    let cause = chain(error).find_map(super::io::examine);
    cause.map(|cause| cause.verdict).filter(|verdict| verdict.retries()).unwrap_or(Verdict::Fail)
}
