//! The breakers' probes, in a table of fixed size. There is no allocator, and no thread-local.
//!
//! A probe that finds the table full still tests its breaker. But the calls inside it do not pass that
//! breaker, and if it is dropped, the next probe comes only after `open_for`.

use crate::platform::sync::{Mutex, locked};

const MOST_AT_ONCE: usize = 8;

static RUNNING: Mutex<[Option<State>; MOST_AT_ONCE]> = Mutex::new([None; MOST_AT_ONCE]);

#[derive(Clone, Copy)]
struct State {
    id: u64,
    generation: u64,
    met_refusal: bool,
    is_being_polled: bool,
}

/// It has no id if the table was full.
pub(crate) struct Probe(Option<u64>);

pub(crate) struct Watcher(Option<u64>);

pub(crate) fn next_generation() -> u64 {
    static LAST: Mutex<u64> = Mutex::new(0);
    locked(&LAST, |last| {
        *last += 1;
        *last
    })
}

fn with_entry<T>(id: Option<u64>, work: impl FnOnce(&mut Option<State>) -> T) -> Option<T> {
    let has_id = |entry: &&mut Option<State>| entry.is_some_and(|state| Some(state.id) == id);
    locked(&RUNNING, |table| table.iter_mut().find(has_id).map(work))
}

fn with_enclosing<T>(work: impl FnOnce(&mut dyn Iterator<Item = &mut State>) -> T) -> T {
    locked(&RUNNING, |table| {
        work(&mut table.iter_mut().flatten().filter(|state| state.is_being_polled))
    })
}

impl Probe {
    pub(crate) fn start(generation: u64) -> (Self, Watcher) {
        let state =
            State { id: next_generation(), generation, met_refusal: false, is_being_polled: false };
        let id = locked(&RUNNING, |table| {
            Some(table.iter_mut().find(|entry| entry.is_none())?.insert(state).id)
        });
        (Self(id), Watcher(id))
    }

    pub(crate) fn met_refusal(&self) -> bool {
        with_entry(self.0, |entry| entry.is_some_and(|state| state.met_refusal)) == Some(true)
    }

    /// The running code is inside this probe until the returned value is dropped.
    pub(crate) fn enter(&self) -> Inside<'_> {
        self.set_polled(true);
        Inside(self)
    }

    fn set_polled(&self, is_being_polled: bool) {
        with_entry(self.0, |entry| {
            entry.iter_mut().for_each(|state| state.is_being_polled = is_being_polled)
        });
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        with_entry(self.0, Option::take);
    }
}

impl Watcher {
    pub(crate) fn is_running(&self) -> bool {
        self.0.is_none() || with_entry(self.0, |_| ()).is_some()
    }
}

pub(crate) struct Inside<'a>(&'a Probe);

impl Drop for Inside<'_> {
    fn drop(&mut self) {
        self.0.set_polled(false);
    }
}

pub(crate) fn is_inside(generation: u64) -> bool {
    with_enclosing(|probes| probes.map(|state| state.generation).any(|other| other == generation))
}

pub(crate) fn is_inside_any() -> bool {
    with_enclosing(|probes| probes.next().is_some())
}

pub(crate) fn note_refusal() {
    with_enclosing(|probes| probes.for_each(|state| state.met_refusal = true));
}
