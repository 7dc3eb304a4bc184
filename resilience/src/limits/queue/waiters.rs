//! The waiters of one limit, and the lock around a limit's state.

use super::crowd::Crowd;
use super::latency::Latency;
use super::order::Order;
use super::signal::Signal;
use super::waiter::{Id, Waiter};
use crate::limits::tuning::{COUNTS_PER_DEADLINE, CROWD_PATIENCE};
use crate::platform::clock::{self, Instant};
use crate::platform::sync::{Arc, Mutex, MutexGuard, lock};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// Position is by `Id`, so a waiter can leave from anywhere, and keeps its position if it rejoins.
#[derive(Default)]
pub(crate) struct Queue {
    /// The waiters that newer ones may overtake in an overload.
    hurried: BTreeMap<Id, Arc<Signal>>,
    /// Those without a deadline and, in a self-tuning queue, retries. While the newest go first, every
    /// other grant goes to the oldest of these.
    patient: BTreeMap<Id, Arc<Signal>>,
    last_served_was_hurried: bool,
    /// While the newest go first, this one stays in front of them.
    kept_in_front: Option<Id>,
    /// Says whether `crowd` or `order` decides who is next.
    pub(crate) is_self_tuning: bool,
    /// Counts all the callers, where many of them are neither in the queue nor known to the limit.
    pub(crate) census: Option<Arc<AtomicUsize>>,
    crowd: Crowd,
    order: Order,
    to_wake: Vec<Arc<Signal>>,
    pub(crate) latency: Latency,
}

/// The waiter is part of a crowd, and will not be served.
pub(crate) struct TurnedAway;

impl Queue {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.hurried.len() + self.patient.len()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.hurried.len() | self.patient.len() == 0
    }

    pub(crate) fn contains(&self, id: Id) -> bool {
        self.signal(id).is_some()
    }

    /// Does nothing if the waiter is in the queue already.
    pub(crate) fn join(&mut self, waiter: &Waiter, now: Instant) {
        if !self.contains(waiter.id) {
            if let Some(time_left) = self.insert(waiter) {
                self.order.count_arrival(self.len(), time_left, now);
            }
        }
    }

    /// Gives the time to the deadline of a waiter that is hurried.
    fn insert(&mut self, waiter: &Waiter) -> Option<Duration> {
        let keeps_position = self.is_self_tuning && waiter.patience.is_retry;
        let time_left = waiter.time_to_deadline().filter(|_| !keeps_position);
        let waiters = if time_left.is_some() { &mut self.hurried } else { &mut self.patient };
        waiters.insert(waiter.id, Arc::clone(&waiter.signal));
        time_left
    }

    /// Whether the waiter is next, or would be if it joined.
    pub(crate) fn would_be_next(&mut self, waiter: &Waiter) -> bool {
        if self.contains(waiter.id) {
            return self.next() == Some(waiter.id);
        }
        self.insert(waiter);
        let is_next = self.next() == Some(waiter.id);
        self.hurried.remove(&waiter.id).or_else(|| self.patient.remove(&waiter.id));
        is_next
    }

    /// For a head that needs many tokens. Newer waiters would take them one by one as they come.
    pub(crate) fn keep_in_front(&mut self, id: Id) {
        if self.hurried.contains_key(&id) {
            self.kept_in_front = Some(id);
        }
    }

    /// In a self-tuning queue, turns away a waiter of a crowd, or gives the time to ask again. The
    /// callers are those in the queue and so many `others`.
    pub(crate) fn review(
        &mut self,
        waiter: &Waiter,
        others: usize,
        now: Instant,
    ) -> Result<Option<Instant>, TurnedAway> {
        let time = waiter.time_to_deadline().filter(|_| self.is_self_tuning);
        let Some(time) = time.filter(|_| self.hurried.contains_key(&waiter.id)) else {
            return Ok(None);
        };
        let callers = self.census.as_ref().map_or(self.len() + others, |all| all.load(Relaxed));
        let next_count = self.crowd.count(callers, time / COUNTS_PER_DEADLINE, now);
        // A written `queue_timeout` says how long to wait.
        if !self.crowd.is_refusing || clock::is_limit(waiter.patience.queue_timeout) {
            return Ok(Some(next_count));
        }
        let leaves_at = waiter.since + time / CROWD_PATIENCE;
        if leaves_at <= now { Err(TurnedAway) } else { Ok(Some(leaves_at.min(next_count))) }
    }

    /// Says whether the waiter was in the queue.
    pub(crate) fn leave(&mut self, id: Id) -> bool {
        if self.hurried.contains_key(&id) {
            self.crowd.count_lost();
        }
        self.remove(id)
    }

    /// [`leave`](Self::leave) for a waiter that got what it waited for.
    pub(crate) fn serve(&mut self, id: Id) -> bool {
        self.last_served_was_hurried = self.hurried.contains_key(&id);
        self.order.count_served();
        self.remove(id)
    }

    fn remove(&mut self, id: Id) -> bool {
        let left = self.hurried.remove(&id).or_else(|| self.patient.remove(&id));
        self.kept_in_front.take_if(|kept| *kept == id);
        if self.hurried.is_empty() {
            (self.crowd, self.order) = Default::default();
        }
        left.is_some()
    }

    /// Who is served next.
    pub(crate) fn next(&self) -> Option<Id> {
        let patient = self.patient.keys().next();
        let is_newest_first = if self.is_self_tuning {
            self.crowd.is_newest_first()
        } else {
            self.order.is_newest_first()
        };
        let takes_turns = self.is_self_tuning || is_newest_first;
        let next = if takes_turns && self.last_served_was_hurried && patient.is_some() {
            patient
        } else if !is_newest_first {
            self.hurried.keys().next().into_iter().chain(patient).min()
        } else {
            self.kept_in_front.as_ref().or(self.hurried.keys().next_back())
        };
        next.copied()
    }

    /// Wakes a waiter that is in the queue, once the lock is free.
    pub(crate) fn wake(&mut self, id: Id) {
        self.to_wake.extend(self.signal(id).cloned());
    }

    /// Raises any other signal, once the lock is free.
    pub(crate) fn raise(&mut self, signal: &Arc<Signal>) {
        self.to_wake.push(Arc::clone(signal));
    }

    fn signal(&self, id: Id) -> Option<&Arc<Signal>> {
        self.hurried.get(&id).or_else(|| self.patient.get(&id))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::queue::waiter::Patience;
    use crate::platform::clock::Clock;

    const SECOND: Duration = Duration::from_secs(1);

    /// With a deadline of 15 s, so that the callers are counted each second.
    fn join(queue: &mut Queue, is_retry: bool, now: Instant) -> Waiter {
        let (never, deadline) = (Duration::MAX, Some(now + 15 * SECOND));
        let waiter =
            Waiter::new(Patience { queue_timeout: never, deadline, timeout: never, is_retry }, now);
        queue.join(&waiter, now);
        waiter
    }

    #[test]
    fn retries_get_every_other_grant_of_a_self_tuning_queue() {
        for (is_self_tuning, order) in [(true, [0, 3, 1, 4, 2]), (false, [0, 1, 2, 3, 4])] {
            let (mut queue, now) =
                (Queue { is_self_tuning, ..Queue::default() }, Clock::System.now());
            let waiters =
                [false, false, false, true, true].map(|is_retry| join(&mut queue, is_retry, now));
            for expected in order.map(|index| waiters[index].id) {
                assert!(queue.next() == Some(expected) && queue.serve(expected));
            }
        }
    }

    #[test]
    fn the_old_waiters_of_a_crowd_are_refused_unless_the_census_shows_a_batch() {
        for (census, is_refused) in [(None, true), (Some(Arc::new(500.into())), false)] {
            let mut queue = Queue { is_self_tuning: true, census, ..Queue::default() };
            let start = Clock::System.now();
            let oldest = join(&mut queue, false, start);
            let refusals = [0, 1, 3].map(|second| {
                let now = start + second * SECOND;
                (0..10).for_each(|_| _ = join(&mut queue, false, now));
                queue.review(&oldest, 0, now).is_err()
            });
            assert_eq!(refusals, [false, false, is_refused]);
        }
    }
}
