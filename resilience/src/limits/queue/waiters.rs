//! The waiters of one limit, and the lock around a limit's state.

use super::latency::Latency;
use super::order::Order;
use super::signal::Signal;
use super::waiter::{Id, Waiter};
use crate::platform::clock::Instant;
use crate::platform::sync::{Arc, Mutex, MutexGuard, lock};
use std::collections::BTreeMap;

/// Position is by `Id`, so a waiter can leave from anywhere, and keeps its position if it rejoins.
#[derive(Default)]
pub(crate) struct Queue {
    with_deadline: BTreeMap<Id, Arc<Signal>>,
    without_deadline: BTreeMap<Id, Arc<Signal>>,
    order: Order,
    /// While the newest go first, every other grant goes to the oldest caller without a deadline.
    last_served_had_deadline: bool,
    to_wake: Vec<Arc<Signal>>,
    pub(crate) latency: Latency,
}

impl Queue {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.with_deadline.len() + self.without_deadline.len()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.with_deadline.len() | self.without_deadline.len() == 0
    }

    pub(crate) fn contains(&self, id: Id) -> bool {
        self.signal(id).is_some()
    }

    /// Does nothing if the waiter is in the queue already.
    pub(crate) fn join(&mut self, waiter: &Waiter, now: Instant) {
        let signal = Arc::clone(&waiter.signal);
        let Some(time_left) = waiter.time_to_deadline() else {
            self.without_deadline.insert(waiter.id, signal);
            return;
        };
        if self.with_deadline.insert(waiter.id, signal).is_none() {
            self.order.count_arrival(self.len(), time_left, now);
        }
    }

    /// Says whether the waiter was in the queue.
    pub(crate) fn leave(&mut self, id: Id) -> bool {
        let left = self.with_deadline.remove(&id).or_else(|| self.without_deadline.remove(&id));
        if self.with_deadline.is_empty() {
            self.order = Order::default();
        }
        left.is_some()
    }

    /// [`leave`](Self::leave) for a waiter that got what it waited for.
    pub(crate) fn serve(&mut self, id: Id) -> bool {
        self.last_served_had_deadline = self.with_deadline.contains_key(&id);
        self.order.count_served();
        self.leave(id)
    }

    /// Who is served next.
    pub(crate) fn next(&self) -> Option<Id> {
        let without_deadline = self.without_deadline.keys().next();
        let next = if !self.order.is_newest_first() {
            self.with_deadline.keys().next().into_iter().chain(without_deadline).min()
        } else if self.last_served_had_deadline && without_deadline.is_some() {
            without_deadline
        } else {
            self.with_deadline.keys().next_back()
        };
        next.copied()
    }

    /// Wakes a waiter that is in the queue, once the lock is free.
    pub(crate) fn wake(&mut self, id: Id) {
        self.to_wake.extend(self.signal(id).cloned());
    }

    fn signal(&self, id: Id) -> Option<&Arc<Signal>> {
        self.with_deadline.get(&id).or_else(|| self.without_deadline.get(&id))
    }
}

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
    #[inline]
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
