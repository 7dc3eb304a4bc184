//! The `tracing` events.
//!
//! Errors, names and keys are recorded as strings, which subscribers quote and escape. Through
//! `Display`, a line break in a server's message could forge a log entry. They lose their secrets too.

use super::redact::{without_secrets, without_url_secrets};
use super::{ErrorText, Loudness, Subject};
use crate::circuit_state::CircuitState;
use crate::context::enclosing::Enclosing;
use crate::event::{Circuit, GiveUp, Retry};
use crate::policy::reason::Reason;

macro_rules! log {
    ($level:ident, $event:ident, $subject:ident, $message:literal, $($fields:tt)*) => {
        tracing::$level!(
            target: "resilience",
            name = $event.name,
            $($fields)*,
            dependency = $subject.map(|subject| subject.names().0),
            key = key($subject),
            operation = operation($subject),
            $message
        )
    };
}

macro_rules! log_failure {
    ($level:ident, $event:ident, $subject:ident, $error:ident, $message:literal, $($fields:tt)*) => {
        log!(
            $level, $event, $subject, $message,
            attempt = $event.attempt,
            $($fields)*,
            error = without_secrets($error.message.iter().map(ToString::to_string)).next(),
            causes = causes($error)
        )
    };
}

pub(super) fn retry(event: &Retry, subject: Option<&Subject>, error: ErrorText<'_>) {
    log_failure!(
        info,
        event,
        subject,
        error,
        "retrying",
        delay = tracing::field::debug(event.delay)
    );
}

#[cfg(feature = "limits")]
pub(super) fn hedge(name: &'static str, subject: Option<&Subject>) {
    let dependency = subject.map(|subject| &*subject.family.name);
    let (key, operation) = (key(subject), operation(subject));
    tracing::debug!(target: "resilience", name, dependency, key, operation, "hedging");
}

#[cfg(feature = "limits")]
pub(super) fn dependency_made_anew(name: &'static str, subject: &Subject) {
    tracing::warn!(
        target: "resilience",
        name,
        dependency = &*subject.family.name,
        "this call is the only owner of its Dependency, so no guard can act; keep the dependency in a field or a static LazyLock"
    );
}

#[cfg(feature = "limits")]
pub(super) fn waits_at_zero_rate(name: &'static str) {
    tracing::warn!(
        target: "resilience",
        name,
        "the rate is 0, so this call waits for a new one; with a `queue_timeout` it would be refused"
    );
}

#[cfg(feature = "limits")]
pub(super) fn store_stopped(cause: &str) {
    tracing::warn!(
        target: "resilience",
        cause,
        "a store has stopped working, so its limit goes on at a tenth of the quota"
    );
}

pub(super) fn give_up(
    event: &GiveUp,
    subject: Option<&Subject>,
    error: ErrorText<'_>,
    loudness: Loudness,
) {
    let reason = event.reason.label();
    match loudness {
        // An everyday response, such as "not found", is no cause for alarm. Nor is a failure that
        // another candidate can make good.
        Loudness::Usual
            if event.reason == Reason::NotRetryable || Enclosing::current().has_alternative =>
        {
            log_failure!(info, event, subject, error, "giving up", reason);
        }
        Loudness::Usual => log_failure!(warn, event, subject, error, "giving up", reason),
        Loudness::Refusals(refused) => {
            log_failure!(warn, event, subject, error, "giving up", reason, refused)
        }
        Loudness::Quiet => log_failure!(debug, event, subject, error, "giving up", reason),
    }
}

/// A dependency's breaker probes often, so only the start and the end of an outage are warnings.
pub(super) fn circuit(event: &Circuit, subject: Option<&Subject>) {
    let (state, is_down) = (event.state.label(), event.state != CircuitState::Closed);
    if subject.is_none_or(|subject| subject.is_news(is_down)) {
        log!(warn, event, subject, "circuit breaker changed state", state);
    } else {
        log!(debug, event, subject, "circuit breaker changed state", state);
    }
}

fn key(subject: Option<&Subject>) -> Option<String> {
    subject?.names().1.map(without_url_secrets)
}

fn operation(subject: Option<&Subject>) -> Option<String> {
    subject?.names().2.map(without_url_secrets)
}

fn causes(error: ErrorText<'_>) -> Option<String> {
    // Nothing keeps a chain from being a cycle.
    const MOST: usize = 32;
    let chain = std::iter::successors(Some(error.source?), |cause| cause.source());
    // The error's own text shows whether its causes come from a database.
    let own = error.message.map(ToString::to_string).unwrap_or_default();
    let texts =
        without_secrets([own].into_iter().chain(chain.take(MOST).map(ToString::to_string))).skip(1);
    Some(texts.collect::<Vec<_>>().join(": "))
}
