//! The counters of `metrics` for every call.

use super::Method;
use crate::event::{Circuit, GiveUp, Retry};
use metrics::counter;

pub(super) fn retry(event: &Retry, method: Method) {
    counter!("resilience_retries_total", "name" => method.label(event.name)).increment(1);
}

pub(super) fn give_up(event: &GiveUp, method: Method) {
    counter!("resilience_give_ups_total", "name" => method.label(event.name), "reason" => event.reason.label())
        .increment(1);
}

pub(super) fn circuit(event: &Circuit, method: Method) {
    counter!("resilience_circuit_changes_total", "name" => method.label(event.name), "state" => event.state.label())
        .increment(1);
}
