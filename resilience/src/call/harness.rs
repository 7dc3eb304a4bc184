//! The one place where `testing::Harness` reaches into a call's steps.

use crate::event::{GiveUp, Retry};
use std::cell::RefCell;
use std::time::Duration;

/// A harness's rules, and what it has seen so far.
#[derive(Default)]
pub(crate) struct Active {
    pub(crate) skip_waits: bool,
    pub(crate) max_retries: Option<u32>,
    pub(crate) retries: Vec<Retry>,
    pub(crate) give_ups: Vec<GiveUp>,
}

thread_local! {
    /// Set while a harness polls its future.
    pub(crate) static ACTIVE: RefCell<Option<Active>> = const { RefCell::new(None) };
}

/// `None` outside every harness.
#[inline]
fn with_active<T>(work: impl FnOnce(&mut Active) -> T) -> Option<T> {
    // A blocking call may run in another thread-local's destructor, after ours.
    ACTIVE.try_with(|active| active.borrow_mut().as_mut().map(work)).ok().flatten()
}

#[inline]
pub(super) fn forbids_retry_after(attempts: u32) -> bool {
    with_active(|active| active.max_retries).flatten().is_some_and(|limit| attempts > limit)
}

/// Reports a retry, and returns its delay if the harness skips it.
#[inline]
pub(super) fn retry(event: &Retry) -> Option<Duration> {
    with_active(|active| {
        active.retries.push(*event);
        active.skip_waits.then_some(event.delay)
    })?
}

/// A wait that other calls would share, or zero if the harness skips waits.
#[inline]
pub(super) fn shortened(wait: Duration) -> Duration {
    if with_active(|active| active.skip_waits) == Some(true) { Duration::ZERO } else { wait }
}

#[inline]
pub(super) fn give_up(event: &GiveUp) {
    with_active(|active| active.give_ups.push(*event));
}
