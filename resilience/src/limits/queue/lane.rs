//! The waiters of one class, urgent or background, and the order in which they are served.

use super::crowd::Crowd;
use super::order::Order;
use super::signal::Signal;
use super::waiter::{Id, Waiter};
use crate::limits::tuning::{COUNTS_PER_DEADLINE, CROWD_PATIENCE};
use crate::platform::clock::{self, Instant};
use crate::platform::sync::Arc;
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Lane {
    /// The waiters that newer ones may overtake in an overload.
    hurried: BTreeMap<Id, Arc<Signal>>,
    /// Those without a deadline and, in a self-tuning queue, retries. While the newest go first, every
    /// other grant goes to the oldest of these.
    patient: BTreeMap<Id, Arc<Signal>>,
    last_served_was_hurried: bool,
    /// While the newest go first, this one stays in front of them.
    kept_in_front: Option<Id>,
    /// In a self-tuning queue the first of these decides the order, and otherwise the second.
    crowd: Crowd,
    order: Order,
}

/// The waiter is part of a crowd, and will not be served.
pub(crate) struct TurnedAway;

impl Lane {
    pub(super) fn len(&self) -> usize {
        self.hurried.len() + self.patient.len()
    }

    pub(super) fn join(&mut self, waiter: &Waiter, is_self_tuning: bool, now: Instant) {
        if let Some(time_left) = self.insert(waiter, is_self_tuning) {
            self.order.count_arrival(self.len(), time_left, now);
        }
    }

    /// Counts nothing. Gives the time to the deadline of a waiter that is hurried.
    pub(super) fn insert(&mut self, waiter: &Waiter, is_self_tuning: bool) -> Option<Duration> {
        let keeps_position = is_self_tuning && waiter.patience.is_retry;
        let time_left = waiter.time_to_deadline().filter(|_| !keeps_position);
        let waiters = if time_left.is_some() { &mut self.hurried } else { &mut self.patient };
        waiters.insert(waiter.id, Arc::clone(&waiter.signal));
        time_left
    }

    /// Undoes [`insert`](Self::insert), and says whether the waiter was there.
    pub(super) fn take_out(&mut self, id: Id) -> bool {
        self.hurried.remove(&id).or_else(|| self.patient.remove(&id)).is_some()
    }

    pub(super) fn keep_in_front(&mut self, id: Id) {
        if self.hurried.contains_key(&id) {
            self.kept_in_front = Some(id);
        }
    }

    pub(super) fn review(
        &mut self,
        waiter: &Waiter,
        callers: usize,
        now: Instant,
    ) -> Result<Option<Instant>, TurnedAway> {
        let time = waiter.time_to_deadline().filter(|_| self.hurried.contains_key(&waiter.id));
        let Some(time) = time else { return Ok(None) };
        let next_count = self.crowd.count(callers, time / COUNTS_PER_DEADLINE, now);
        // A written `queue_timeout` says how long to wait.
        if !self.crowd.is_refusing || clock::is_limit(waiter.patience.queue_timeout) {
            return Ok(Some(next_count));
        }
        let leaves_at = waiter.since + time / CROWD_PATIENCE;
        if leaves_at <= now { Err(TurnedAway) } else { Ok(Some(leaves_at.min(next_count))) }
    }

    pub(super) fn leave(&mut self, id: Id) -> bool {
        if self.hurried.contains_key(&id) {
            self.crowd.count_lost();
        }
        self.remove(id)
    }

    pub(super) fn serve(&mut self, id: Id) -> bool {
        if self.signal(id).is_some() {
            self.last_served_was_hurried = self.hurried.contains_key(&id);
            self.order.count_served();
        }
        self.remove(id)
    }

    fn remove(&mut self, id: Id) -> bool {
        let was_there = self.take_out(id);
        self.kept_in_front.take_if(|kept| *kept == id);
        if self.hurried.is_empty() {
            (self.crowd, self.order) = Default::default();
        }
        was_there
    }

    pub(super) fn next(&self, is_self_tuning: bool) -> Option<Id> {
        let patient = self.patient.keys().next();
        let is_newest_first = if is_self_tuning {
            self.crowd.is_newest_first()
        } else {
            self.order.is_newest_first()
        };
        let takes_turns = is_self_tuning || is_newest_first;
        let next = if takes_turns && self.last_served_was_hurried && patient.is_some() {
            patient
        } else if !is_newest_first {
            self.hurried.keys().next().into_iter().chain(patient).min()
        } else {
            self.kept_in_front.as_ref().or(self.hurried.keys().next_back())
        };
        next.copied()
    }

    pub(super) fn signal(&self, id: Id) -> Option<&Arc<Signal>> {
        self.hurried.get(&id).or_else(|| self.patient.get(&id))
    }
}
