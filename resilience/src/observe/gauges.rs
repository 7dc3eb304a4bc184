//! The gauges of `metrics`. Each is a sum over the dependencies of one name, so that keys never
//! become labels, and two of one name do not overwrite each other.

use super::dependency_counters;
use crate::circuit_state::CircuitState;
use crate::platform::sync::{Arc, Mutex, lock};
use metrics::{Unit, describe_gauge, gauge};
use std::collections::BTreeMap;
use std::sync::Weak;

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

/// A dependency's name, and the address of a recorder. Threads may have recorders of their own.
type Series = (Arc<str>, usize);

/// The sums of every series that a live dependency adds to.
static SUMS: Mutex<BTreeMap<Series, Weak<Mutex<Values>>>> = Mutex::new(BTreeMap::new());

pub(crate) struct Reading {
    pub(crate) limit: usize,
    pub(crate) in_flight: usize,
    pub(crate) waiting: usize,
    pub(crate) circuit: CircuitState,
}

/// What one dependency adds to the gauges, until it is dropped.
pub(crate) struct Share {
    name: Arc<str>,
    /// `None` until the first use, since a recorder may be installed after the dependency is made.
    part: Mutex<Option<Part>>,
}

struct Part {
    recorder: usize,
    sums: Arc<Mutex<Values>>,
    values: Values,
}

impl Share {
    pub(crate) fn new(name: &Arc<str>) -> Self {
        Self { name: Arc::clone(name), part: Mutex::new(None) }
    }

    pub(crate) fn shows_open_circuit(&self) -> bool {
        let counts = lock(&self.part).as_ref().map(|part| part.values).unwrap_or_default();
        STATES.iter().zip(&counts[COUNTS.len()..]).any(|shown| shown == (&CircuitState::Open, &1))
    }

    /// Reads under the lock, so that an older value never overwrites a newer one.
    pub(crate) fn publish(&self, read: impl FnOnce() -> Reading) {
        let (mut part, recorder) = (lock(&self.part), current_recorder());
        if let Some(mut stale) = part.take_if(|part| part.recorder != recorder) {
            stale.replace(&self.name, Values::default());
        }
        let Reading { limit, in_flight, waiting, circuit } = read();
        let [closed, open, half_open] = STATES.map(|state| usize::from(state == circuit));
        let values = [limit, in_flight, waiting, closed, open, half_open].map(|value| value as u64);
        part.get_or_insert_with(|| Part::of(&self.name, recorder)).replace(&self.name, values);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if let Some(mut part) = lock(&self.part).take() {
            part.replace(&self.name, Values::default());
        }
    }
}

impl Part {
    fn of(name: &Arc<str>, recorder: usize) -> Self {
        let (mut all, series) = (lock(&SUMS), (Arc::clone(name), recorder));
        let sums = all.get(&series).and_then(Weak::upgrade).unwrap_or_else(|| {
            describe();
            let sums = Arc::default();
            all.retain(|_, sums| sums.strong_count() > 0);
            all.insert(series, Arc::downgrade(&sums));
            sums
        });
        Self { recorder, sums, values: Values::default() }
    }

    fn replace(&mut self, name: &Arc<str>, new: Values) {
        let (mut sums, old) = (lock(&self.sums), std::mem::replace(&mut self.values, new));
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum = *sum - old[index] + new[index];
        }
        if self.recorder != current_recorder() {
            return;
        }
        for ((metric, _), sum) in COUNTS.iter().zip(*sums) {
            gauge!(*metric, "dependency" => name.clone()).set(sum as f64);
        }
        for (state, sum) in STATES.iter().zip(&sums[COUNTS.len()..]) {
            gauge!(CIRCUIT, "dependency" => name.clone(), "state" => state.label())
                .set(*sum as f64);
        }
    }
}

fn current_recorder() -> usize {
    metrics::with_recorder(|recorder| std::ptr::from_ref(recorder).addr())
}

fn describe() {
    dependency_counters::describe();
    for (name, description) in COUNTS {
        describe_gauge!(name, Unit::Count, description);
    }
    describe_gauge!(CIRCUIT, Unit::Count, "How many of a dependency's breakers are in each state.");
}
