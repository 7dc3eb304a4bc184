//! This process's picture of the quota. It follows Redis, and carries on alone while Redis is away.
//!
//! Alone, it takes it that the other processes go on as before. So with a share of a third, each token that
//! this process takes counts as three.

use crate::script::{Belief, Quota, Reply, delivery, seconds};
use resilience::store::{Delivery, Order};
use std::time::{Duration, Instant};

/// As in `exchange.lua`: the seconds by which a waiter's timer may be late without loss.
const SLACK: f64 = 0.02;

pub(crate) struct Estimate {
    /// It starts above any burst, so the quota is full.
    level: f64,
    at: Instant,
    pause_ends: Instant,
    has_waiter: bool,
    has_been_away: bool,
}

impl Estimate {
    pub(crate) fn new(now: Instant) -> Self {
        Self { level: f64::MAX, at: now, pause_ends: now, has_waiter: false, has_been_away: false }
    }

    pub(crate) fn follow(&mut self, reply: &Reply, now: Instant) {
        let pause_ends = now + reply.delivery.paused_for;
        *self = Self { level: reply.level, pause_ends, ..Self::new(now) };
    }

    pub(crate) fn belief(&mut self, quota: Quota, share: f64, now: Instant) -> Belief {
        self.catch_up(quota, now);
        // Of a debt that it has run up alone, only its own part is certain.
        let level =
            if self.has_been_away { self.level.max(self.level * share) } else { self.level };
        Belief { level, paused_for: self.paused_for(now), has_been_away: self.has_been_away }
    }

    /// Responds in the place of Redis.
    pub(crate) fn exchange(&mut self, order: &Order, share: f64, now: Instant) -> Delivery {
        let quota = Quota::of(order);
        self.catch_up(quota, now);
        self.level = (self.level + order.refund as f64 / share).min(self.level.max(quota.burst));
        self.pause_ends = self.pause_ends.max(now + order.pause);
        self.has_been_away = true;

        let (paused_for, mut granted, mut next_in) = (self.paused_for(now), 0, Duration::ZERO);
        for cost in order.costs.iter().map(|cost| f64::from(*cost) / share) {
            let lack = cost.min(quota.burst) - self.level;
            next_in = seconds(lack / quota.per_second).max(paused_for);
            if !next_in.is_zero() {
                break;
            }
            self.level -= cost;
            granted += 1;
        }
        self.has_waiter = granted < order.costs.len();
        delivery(granted, next_in, paused_for)
    }

    fn paused_for(&self, now: Instant) -> Duration {
        self.pause_ends.saturating_duration_since(now)
    }

    /// A pause empties the quota, and it earns nothing until the end of that.
    fn catch_up(&mut self, quota: Quota, now: Instant) {
        if self.pause_ends > self.at {
            self.level = self.level.min(1.0);
        }
        let elapsed = now.saturating_duration_since(self.at.max(self.pause_ends)).as_secs_f64();
        let capacity = quota.burst + if self.has_waiter { SLACK * quota.per_second } else { 0.0 };
        (self.level, self.at) = (capacity.min(self.level + elapsed * quota.per_second), now);
    }
}
