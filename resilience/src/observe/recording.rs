//! The events that a test collects from the calls that it runs.

use crate::event::{GiveUp, Retry};
use std::cell::RefCell;

#[derive(Default)]
pub(crate) struct Recording {
    pub(crate) retries: Vec<Retry>,
    pub(crate) give_ups: Vec<GiveUp>,
}

thread_local! {
    static CURRENT: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

impl Recording {
    /// Exchanges `other` with the one that this thread adds to.
    pub(crate) fn swap(other: &mut Option<Self>) {
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, other));
    }
}

pub(super) fn retry(event: &Retry) {
    add(|recording| recording.retries.push(*event));
}

pub(super) fn give_up(event: &GiveUp) {
    add(|recording| recording.give_ups.push(*event));
}

fn add(event: impl FnOnce(&mut Recording)) {
    // A blocking call may run in another thread-local's destructor, after ours.
    _ = CURRENT.try_with(|current| current.borrow_mut().as_mut().map(event));
}
