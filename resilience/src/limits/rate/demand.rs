//! What the waiters of a rate limit need.

use crate::limits::queue::{Id, Waiter};
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) cost: u32,
    pub(super) time_to_deadline: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Demand {
    by_waiter: BTreeMap<Id, Need>,
    total: u64,
}

impl Demand {
    pub(super) fn add(&mut self, waiter: &Waiter, cost: u32) {
        self.remove(waiter.id);
        self.by_waiter
            .insert(waiter.id, Need { cost, time_to_deadline: waiter.time_to_deadline() });
        self.total += u64::from(cost);
    }

    pub(super) fn remove(&mut self, id: Id) {
        self.total -= self.by_waiter.remove(&id).map_or(0, |need| need.cost.into());
    }

    pub(super) fn cost_of(&self, id: Id) -> u32 {
        self.by_waiter.get(&id).map_or(0, |need| need.cost)
    }

    pub(super) fn waiters(&self) -> impl Iterator<Item = Id> {
        self.by_waiter.keys().copied()
    }

    pub(super) fn total(&self) -> u64 {
        self.total
    }

    /// The need of `head`, and then the others from the oldest.
    pub(super) fn starting_with(&self, head: Option<Id>) -> impl Iterator<Item = Need> {
        let others = self.by_waiter.iter().filter(move |(id, _)| Some(**id) != head);
        let first = head.and_then(|head| self.by_waiter.get(&head));
        first.into_iter().chain(others.map(|(_, need)| need)).copied()
    }
}
