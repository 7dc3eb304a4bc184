//! The gauges of `metrics`. Each is a sum over a family, so that keys never become labels.

use super::{Family, counters};
use crate::circuit_state::CircuitState;
use metrics::{Unit, describe_gauge, gauge};
use std::sync::{Arc, Mutex, Once, PoisonError};

const COUNTS: [(&str, &str); 3] = [
    (
        "resilience_dependency_concurrency_limit",
        "How many attempts may run at once. 0 if there is no limit.",
    ),
    ("resilience_dependency_in_flight", "Attempts that are running."),
    (
        "resilience_dependency_waiting",
        "Attempts that wait for a permit, a token or the end of a pause.",
    ),
];
const CIRCUIT: &str = "resilience_dependency_circuit";
const STATES: [CircuitState; 3] =
    [CircuitState::Closed, CircuitState::Open, CircuitState::HalfOpen];

/// The values for [`COUNTS`], then a count of breakers for each of [`STATES`].
type Values = [u64; 6];

pub(super) struct Totals {
    values: Mutex<Values>,
    described: Once,
}

impl Default for Totals {
    fn default() -> Self {
        Self { values: Mutex::default(), described: Once::new() }
    }
}

pub(crate) struct Reading {
    pub(crate) limit: usize,
    pub(crate) in_flight: usize,
    pub(crate) waiting: usize,
    pub(crate) circuit: CircuitState,
}

/// What one dependency adds to its family's gauges, until it is dropped.
pub(crate) struct Share {
    family: Arc<Family>,
    values: Mutex<Values>,
}

impl Share {
    pub(crate) fn new(family: &Arc<Family>) -> Self {
        Self { family: Arc::clone(family), values: Mutex::default() }
    }

    /// Describes the metrics at the first use, since a recorder may be installed after `new`.
    pub(crate) fn publish(&self, read: impl FnOnce() -> Reading) {
        self.family.totals.described.call_once(describe);
        self.replace(|| {
            let Reading { limit, in_flight, waiting, circuit } = read();
            let [closed, open, half_open] = STATES.map(|state| usize::from(state == circuit));
            [limit, in_flight, waiting, closed, open, half_open].map(|value| value as u64)
        });
    }

    /// Reads and sets under the family's lock, so that an older value never overwrites a newer one.
    fn replace(&self, read: impl FnOnce() -> Values) {
        let mut totals = self.family.totals.values.lock().unwrap_or_else(PoisonError::into_inner);
        let new = read();
        let old = std::mem::replace(
            &mut *self.values.lock().unwrap_or_else(PoisonError::into_inner),
            new,
        );
        for (index, total) in totals.iter_mut().enumerate() {
            *total = *total - old[index] + new[index];
        }
        let dependency = || self.family.name.clone();
        for ((name, _), total) in COUNTS.iter().zip(*totals) {
            gauge!(*name, "dependency" => dependency()).set(total as f64);
        }
        for (state, total) in STATES.iter().zip(&totals[COUNTS.len()..]) {
            gauge!(CIRCUIT, "dependency" => dependency(), "state" => state.label())
                .set(*total as f64);
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if *self.values.get_mut().unwrap_or_else(PoisonError::into_inner) != Values::default() {
            self.replace(Values::default);
        }
    }
}

fn describe() {
    counters::describe();
    for (name, description) in COUNTS {
        describe_gauge!(name, Unit::Count, description);
    }
    describe_gauge!(CIRCUIT, Unit::Count, "How many of a dependency's breakers are in each state.");
}
