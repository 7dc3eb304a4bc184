//! Reports retries, give-ups and breaker changes to `tracing` and `metrics`.

// Each feature reads only some of the arguments.
#![cfg_attr(not(feature = "tracing"), expect(unused_variables))]

use crate::event::{Circuit, GiveUp, Retry};
use crate::guard::circuit_state::CircuitState;
use std::fmt::Display;

/// The text of the failure, if it is an error that has one.
pub type ErrorText<'a> = Option<&'a dyn Display>;

/// Records the error as a string, which subscribers quote and escape. Through `Display`, a line
/// break in a server's message could forge a log entry.
#[cfg(feature = "tracing")]
macro_rules! trace {
    ($level:ident, $event:ident, $error:ident, $field:ident = $value:expr, $message:literal) => {
        tracing::$level!(
            target: "resilience",
            name = $event.name,
            attempt = $event.attempt,
            $field = $value,
            error = $error.map(ToString::to_string),
            $message
        )
    };
}

#[cold]
pub(crate) fn retry(event: &Retry, error: ErrorText<'_>) {
    #[cfg(feature = "tracing")]
    trace!(info, event, error, delay = tracing::field::debug(event.delay), "retrying");
    #[cfg(feature = "metrics")]
    metrics::counter!("resilience_retries_total", "name" => event.name).increment(1);
}

#[cold]
pub(crate) fn give_up(event: &GiveUp, error: ErrorText<'_>) {
    #[cfg(feature = "tracing")]
    if event.reason == crate::policy::reason::Reason::NotRetryable {
        // An everyday answer, such as "not found", is no cause for alarm.
        trace!(info, event, error, reason = event.reason.label(), "giving up");
    } else {
        trace!(warn, event, error, reason = event.reason.label(), "giving up");
    }
    #[cfg(feature = "metrics")]
    metrics::counter!(
        "resilience_give_ups_total", "name" => event.name, "reason" => event.reason.label()
    )
    .increment(1);
}

/// Reports a change, if there was one, and returns its event.
#[inline]
pub(crate) fn circuit(name: &'static str, change: Option<CircuitState>) -> Option<Circuit> {
    change.map(|state| circuit_changed(Circuit { name, state }))
}

#[cold]
fn circuit_changed(event: Circuit) -> Circuit {
    #[cfg(feature = "tracing")]
    tracing::warn!(
        target: "resilience",
        name = event.name,
        state = event.state.label(),
        "circuit breaker changed state"
    );
    #[cfg(feature = "metrics")]
    metrics::counter!(
        "resilience_circuit_changes_total", "name" => event.name, "state" => event.state.label()
    )
    .increment(1);
    event
}
