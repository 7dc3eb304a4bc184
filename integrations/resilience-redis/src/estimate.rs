//! This process's picture of the quota. It follows Redis, and carries on alone while Redis is away.
//!
//! Alone, it takes it that the other processes go on as before. So with a share of a third, each token that
//! this process takes counts as three.

use crate::script::{Quota, delivery, seconds};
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
}

impl Estimate {
    pub(crate) fn new(now: Instant) -> Self {
        Self { level: f64::MAX, at: now, pause_ends: now, has_waiter: false }
    }

    pub(crate) fn follow(&mut self, level: f64, paused_for: Duration, now: Instant) {
        *self = Self { level, pause_ends: now + paused_for, ..Self::new(now) };
    }

    /// Applies the order's refund and pause.
    pub(crate) fn note(&mut self, order: &Order, share: f64, now: Instant) {
        let quota = Quota::of(order);
        self.catch_up(quota, now);
        self.level = (self.level + order.refund as f64 / share).min(self.level.max(quota.burst));
        self.pause_ends = self.pause_ends.max(now + order.pause);
    }

    /// Takes the order's costs in the place of Redis.
    pub(crate) fn take(&mut self, order: &Order, share: f64, now: Instant) -> Delivery {
        let quota = Quota::of(order);
        self.catch_up(quota, now);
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

    pub(crate) fn paused_for(&self, now: Instant) -> Duration {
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
