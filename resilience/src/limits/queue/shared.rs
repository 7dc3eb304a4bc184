//! The lock around a limit's state.

use super::waiters::Queue;
use crate::platform::sync::{Arc, Mutex, MutexGuard, lock};

/// The state of a limit.
pub(crate) trait Queued {
    fn queue(&mut self) -> &mut Queue;
}

/// A limit's state behind its lock. Attempts keep it in an `Arc`, since they cannot borrow the
/// limit and must give back what they took when they are dropped.
pub(crate) struct Shared<State>(Mutex<State>);

impl<State: Queued> Shared<State> {
    pub(crate) fn new(state: State) -> Arc<Self> {
        Arc::new(Self(Mutex::new(state)))
    }

    /// For work that wakes nobody.
    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// Waking runs the executor's code, which may poll or drop a waiter. So it follows the unlock.
    #[inline(always)]
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        let outcome = change(&mut state);
        if !state.queue().to_wake.is_empty() {
            unlock_and_wake(state);
        }
        outcome
    }
}

#[cold]
fn unlock_and_wake(mut state: MutexGuard<'_, impl Queued>) {
    let signals = std::mem::take(&mut state.queue().to_wake);
    drop(state);
    signals.iter().for_each(|signal| signal.raise());
}
