//! The waiters of one limit: the urgent ones, and behind them those in the background.

use super::lane::{Lane, Place};
use super::latency::Latency;
use super::signal::Signal;
use super::terms::Terms;
use super::waiter::{Id, Waiter};
use crate::platform::clock::Instant;
use crate::platform::sync::Arc;

/// Background waiters get at least one permit or token in so many.
const GRANTS_PER_BACKGROUND_GRANT: u64 = 20;

/// Position is by `Id`, so a waiter can leave from anywhere, and keeps its position if it rejoins.
#[derive(Default)]
pub(crate) struct Queue {
    urgent: Lane,
    background: Lane,
    len: usize,
    /// How many permits or tokens have gone to urgent attempts ahead of the next background waiter.
    overtakings: u64,
    /// An adaptive limit is finding out what the service can take. Until it knows, no crowd is
    /// turned away.
    pub(crate) is_searching: bool,
    /// Probes go to the newest, whose callers will wait longest for the response.
    pub(crate) is_newest_first: bool,
    pub(super) to_wake: Vec<Arc<Signal>>,
    pub(crate) latency: Latency,
}

impl Queue {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn urgent_len(&self) -> usize {
        self.urgent.len()
    }

    pub(crate) fn contains(&self, id: Id) -> bool {
        self.place(id).is_some()
    }

    pub(crate) fn is_turned_away(&self, id: Id) -> bool {
        self.place(id).is_some_and(|place| place.is_turned_away)
    }

    pub(crate) fn turn_away(&mut self, waiter: &Waiter) {
        self.lane_for(waiter).mark_turned_away(waiter.id);
    }

    pub(crate) fn is_in_crowd(&mut self, waiter: &Waiter) -> bool {
        self.lane_for(waiter).crowd.is_there()
    }

    /// Does nothing if the waiter is in the queue already. So many `others` are being served.
    pub(crate) fn join(&mut self, waiter: &Waiter, terms: Terms, others: usize, now: Instant) {
        if self.contains(waiter.id) {
            return;
        }
        self.len += 1;
        let lane =
            if waiter.patience.is_background { &mut self.background } else { &mut self.urgent };
        lane.insert(waiter, terms);
        if lane.crowd.count(lane.len() + others, terms.period, now) && !self.is_searching {
            self.to_wake.extend(lane.turn_away(now));
        }
    }

    /// Whether the waiter is next, or would be if it joined.
    pub(crate) fn would_be_next(&mut self, waiter: &Waiter, terms: Terms) -> bool {
        if self.contains(waiter.id) {
            return self.next() == Some(waiter.id);
        }
        self.lane_for(waiter).insert(waiter, terms);
        let is_next = self.next() == Some(waiter.id);
        self.lane_for(waiter).take_out(waiter.id);
        is_next
    }

    /// For a head that needs many tokens. Newer waiters would take them one by one as they come.
    pub(crate) fn keep_in_front(&mut self, waiter: &Waiter) {
        self.lane_for(waiter).keep_in_front(waiter.id);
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
        let cost = self.place(id).map_or(0, |place| place.cost);
        if self.background.serve(id) {
            let left = self.overtakings.saturating_sub(overtakings_before(cost));
            self.overtakings = if self.background.len() == 0 { 0 } else { left };
        } else if self.urgent.serve(id) {
            self.count_overtaking(cost);
        } else {
            return false;
        }
        self.len -= 1;
        true
    }

    /// An urgent attempt has started.
    pub(crate) fn count_overtaking(&mut self, cost: u32) {
        if self.background.len() > 0 && !self.is_background_overdue() {
            self.overtakings = self.overtakings.saturating_add(cost.into());
        }
    }

    pub(crate) fn is_background_overdue(&self) -> bool {
        let next =
            self.background.next(self.is_newest_first).and_then(|id| self.background.place(id));
        next.is_some_and(|next| self.overtakings >= overtakings_before(next.cost))
    }

    /// Who is served next.
    pub(crate) fn next(&self) -> Option<Id> {
        let urgent =
            self.urgent.next(self.is_newest_first).filter(|_| !self.is_background_overdue());
        urgent.or_else(|| self.background.next(self.is_newest_first))
    }

    /// Wakes a waiter that is in the queue, once the lock is free.
    pub(crate) fn wake(&mut self, id: Id) {
        self.to_wake.extend(self.place(id).map(|place| Arc::clone(&place.signal)));
    }

    /// Raises any other signal, once the lock is free.
    pub(crate) fn raise(&mut self, signal: &Arc<Signal>) {
        self.to_wake.push(Arc::clone(signal));
    }

    fn lane_for(&mut self, waiter: &Waiter) -> &mut Lane {
        if waiter.patience.is_background { &mut self.background } else { &mut self.urgent }
    }

    fn place(&self, id: Id) -> Option<&Place> {
        self.urgent.place(id).or_else(|| self.background.place(id))
    }
}

/// How much the urgent attempts get before a background one of this cost is overdue.
fn overtakings_before(cost: u32) -> u64 {
    (GRANTS_PER_BACKGROUND_GRANT - 1) * u64::from(cost)
}
