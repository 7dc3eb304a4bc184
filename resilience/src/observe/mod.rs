//! Reports what calls do to `tracing`, to `metrics` and to a test. Without those features it does nothing.

mod call_name;
#[cfg(feature = "metrics")]
mod counters;
#[cfg(all(feature = "metrics", feature = "limits"))]
mod dependency_counters;
#[doc(hidden)]
mod error_text;
#[cfg(all(feature = "metrics", feature = "limits"))]
pub(crate) mod gauges;
#[cfg(feature = "tracing")]
mod logs;
#[doc(hidden)]
mod method;
#[cfg(feature = "test-util")]
pub(crate) mod recording;
#[cfg(feature = "tracing")]
mod redact;
#[doc(hidden)]
mod refusal_log;
#[cfg_attr(not(feature = "limits"), path = "no_subject.rs")]
mod subject;

pub(crate) use call_name::CallName;
pub use error_text::ErrorText;
pub use method::Method;
pub(crate) use refusal_log::Loudness;
pub use refusal_log::RefusalLog;
#[cfg(feature = "limits")]
pub(crate) use subject::Family;
pub use subject::Subject;

use crate::circuit_state::CircuitState;
use crate::event::{Circuit, GiveUp, Retry};

/// Runs a statement under its feature, and otherwise only marks its variables as used.
macro_rules! under {
    ($feature:literal, $module:ident::$function:ident($($argument:expr),*)) => {
        #[cfg(feature = $feature)]
        $module::$function($($argument),*);
        #[cfg(not(feature = $feature))]
        let _ = ($(&$argument,)*);
    };
}

#[cold]
pub(crate) fn retry(
    event: &Retry,
    method: Method,
    subject: Option<&Subject>,
    error: ErrorText<'_>,
) {
    under!("tracing", logs::retry(event, subject, error));
    under!("metrics", counters::retry(event, method));
    under!("test-util", recording::retry(event));
}

#[cold]
pub(crate) fn give_up(
    event: &GiveUp,
    method: Method,
    subject: Option<&Subject>,
    error: ErrorText<'_>,
    loudness: Loudness,
) {
    under!("tracing", logs::give_up(event, subject, error, loudness));
    under!("metrics", counters::give_up(event, method));
    under!("test-util", recording::give_up(event));
}

#[cfg(feature = "limits")]
#[cold]
pub(crate) fn hedge(name: &'static str, method: Method, subject: Option<&Subject>) {
    under!("tracing", logs::hedge(name, subject));
    under!("metrics", dependency_counters::hedge(name, method));
}

#[cfg(feature = "limits")]
#[cold]
pub(crate) fn dependency_made_anew(name: &'static str, subject: &Subject) {
    under!("tracing", logs::dependency_made_anew(name, subject));
}

#[cfg(feature = "limits")]
#[cold]
pub(crate) fn waits_at_zero_rate(name: &'static str) {
    under!("tracing", logs::waits_at_zero_rate(name));
}

#[cfg(feature = "limits")]
#[cold]
pub(crate) fn store_stopped(cause: &str) {
    under!("tracing", logs::store_stopped(cause));
}

/// Reports a change, if there was one, and returns its event.
#[inline]
pub(crate) fn circuit(
    name: &'static str,
    method: Method,
    subject: Option<&Subject>,
    change: Option<CircuitState>,
) -> Option<Circuit> {
    change.map(|state| circuit_changed(Circuit { name, state }, method, subject))
}

#[cold]
fn circuit_changed(event: Circuit, method: Method, subject: Option<&Subject>) -> Circuit {
    under!("tracing", logs::circuit(&event, subject));
    under!("metrics", counters::circuit(&event, method));
    event
}

#[cfg(feature = "limits")]
pub(crate) fn call_ended(subject: &Subject, outcome: &'static str) {
    under!("metrics", dependency_counters::call_ended(subject, outcome));
}

#[cfg(feature = "limits")]
pub(crate) fn attempt_ended(subject: &Subject, ran_for: core::time::Duration) {
    under!("metrics", dependency_counters::attempt_ended(subject, ran_for));
}

#[cfg(feature = "limits")]
pub(crate) fn queue_left(subject: &Subject, waited: core::time::Duration) {
    under!("metrics", dependency_counters::queue_left(subject, waited));
}
