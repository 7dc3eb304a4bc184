//! The waiters of one limit: the urgent ones, and behind them those in the background.

use super::lane::{Lane, TurnedAway};
use super::latency::Latency;
use super::signal::Signal;
use super::waiter::{Id, Waiter};
use crate::limits::tuning::GRANTS_PER_BACKGROUND_GRANT;
use crate::platform::clock::Instant;
use crate::platform::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Position is by `Id`, so a waiter can leave from anywhere, and keeps its position if it rejoins.
#[derive(Default)]
pub(crate) struct Queue {
    urgent: Lane,
    background: Lane,
    len: usize,
    /// How many urgent attempts have gone ahead of the next background waiter.
    overtakings: u32,
    /// Says whether a lane's order depends on a crowd, or on how long its waiters would wait.
    pub(crate) is_self_tuning: bool,
    /// Counts all the callers, where many of them are neither in the queue nor known to the limit.
    pub(crate) census: Option<Arc<AtomicUsize>>,
    pub(super) to_wake: Vec<Arc<Signal>>,
    pub(crate) latency: Latency,
}

impl Queue {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn urgent_len(&self) -> usize {
        self.urgent.len()
    }

    pub(crate) fn contains(&self, id: Id) -> bool {
        self.signal(id).is_some()
    }

    /// Does nothing if the waiter is in the queue already.
    pub(crate) fn join(&mut self, waiter: &Waiter, now: Instant) {
        if !self.contains(waiter.id) {
            let is_self_tuning = self.is_self_tuning;
            self.lane_for(waiter).join(waiter, is_self_tuning, now);
            self.len += 1;
        }
    }

    /// Whether the waiter is next, or would be if it joined.
    pub(crate) fn would_be_next(&mut self, waiter: &Waiter) -> bool {
        if self.contains(waiter.id) {
            return self.next() == Some(waiter.id);
        }
        let is_self_tuning = self.is_self_tuning;
        self.lane_for(waiter).insert(waiter, is_self_tuning);
        let is_next = self.next() == Some(waiter.id);
        self.lane_for(waiter).take_out(waiter.id);
        is_next
    }

    /// For a head that needs many tokens. Newer waiters would take them one by one as they come.
    pub(crate) fn keep_in_front(&mut self, waiter: &Waiter) {
        self.lane_for(waiter).keep_in_front(waiter.id);
    }

    /// In a self-tuning queue, turns away a waiter of a crowd, or gives the time to ask again. The
    /// callers are those in its lane and so many `others`.
    pub(crate) fn review(
        &mut self,
        waiter: &Waiter,
        others: usize,
        now: Instant,
    ) -> Result<Option<Instant>, TurnedAway> {
        if !self.is_self_tuning {
            return Ok(None);
        }
        // A batch in the background does not make a crowd of the urgent callers.
        let behind = if waiter.patience.is_background { 0 } else { self.background.len() };
        let census = self.census.as_ref().map(|all| all.load(Relaxed).saturating_sub(behind));
        let lane = self.lane_for(waiter);
        lane.review(waiter, census.unwrap_or(lane.len() + others), now)
    }

    /// Says whether the waiter was in the queue.
    pub(crate) fn leave(&mut self, id: Id) -> bool {
        let has_left = self.urgent.leave(id) || self.background.leave(id);
        self.len -= usize::from(has_left);
        if self.background.len() == 0 {
            self.overtakings = 0;
        }
        has_left
    }

    /// [`leave`](Self::leave) for a waiter that got what it waited for.
    pub(crate) fn serve(&mut self, id: Id) -> bool {
        if self.background.serve(id) {
            self.overtakings = 0;
        } else if self.urgent.serve(id) {
            self.count_overtaking();
        } else {
            return false;
        }
        self.len -= 1;
        true
    }

    /// An urgent attempt has started.
    pub(crate) fn count_overtaking(&mut self) {
        if self.background.len() > 0 {
            self.overtakings = self.overtakings.saturating_add(1);
        }
    }

    pub(crate) fn is_background_overdue(&self) -> bool {
        self.overtakings >= GRANTS_PER_BACKGROUND_GRANT - 1
    }

    /// Who is served next.
    pub(crate) fn next(&self) -> Option<Id> {
        let urgent =
            self.urgent.next(self.is_self_tuning).filter(|_| !self.is_background_overdue());
        urgent.or_else(|| self.background.next(self.is_self_tuning))
    }

    /// Wakes a waiter that is in the queue, once the lock is free.
    pub(crate) fn wake(&mut self, id: Id) {
        self.to_wake.extend(self.signal(id).cloned());
    }

    /// Raises any other signal, once the lock is free.
    pub(crate) fn raise(&mut self, signal: &Arc<Signal>) {
        self.to_wake.push(Arc::clone(signal));
    }

    fn lane_for(&mut self, waiter: &Waiter) -> &mut Lane {
        if waiter.patience.is_background { &mut self.background } else { &mut self.urgent }
    }

    fn signal(&self, id: Id) -> Option<&Arc<Signal>> {
        self.urgent.signal(id).or_else(|| self.background.signal(id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::queue::waiter::Patience;
    use crate::platform::clock::Clock;
    use std::time::Duration;

    const SECOND: Duration = Duration::from_secs(1);

    /// With a deadline of 15 s, so that the callers are counted each second.
    fn join(queue: &mut Queue, is_retry: bool, now: Instant) -> Waiter {
        join_as(queue, is_retry, false, now)
    }

    fn join_as(queue: &mut Queue, is_retry: bool, is_background: bool, now: Instant) -> Waiter {
        let (never, deadline) = (Duration::MAX, Some(now + 15 * SECOND));
        let waiter = Waiter::new(
            Patience { queue_timeout: never, deadline, timeout: never, is_retry, is_background },
            now,
        );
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

    #[test]
    fn background_waiters_get_one_grant_in_twenty_and_what_is_left() {
        let (mut queue, now) = (Queue::default(), Clock::System.now());
        let waiters =
            Vec::from_iter((0..44).map(|number| join_as(&mut queue, false, number < 4, now)));
        let served =
            Vec::from_iter(std::iter::from_fn(|| queue.next().inspect(|id| _ = queue.serve(*id))));
        let positions =
            waiters[..4].iter().map(|waiter| served.iter().position(|id| *id == waiter.id));
        assert_eq!(Vec::from_iter(positions.flatten()), [19, 39, 42, 43]);
    }
}
