//! The counters of `metrics` for every call.

use crate::event::{Circuit, GiveUp, Retry};
use metrics::counter;

pub(super) fn retry(event: &Retry) {
    counter!("resilience_retries_total", "name" => event.name).increment(1);
}

pub(super) fn give_up(event: &GiveUp) {
    counter!("resilience_give_ups_total", "name" => event.name, "reason" => event.reason.label())
        .increment(1);
}

pub(super) fn circuit(event: &Circuit) {
    counter!("resilience_circuit_changes_total", "name" => event.name, "state" => event.state.label())
        .increment(1);
}
