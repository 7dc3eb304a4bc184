//! What one limit knows of its quota, and what Redis has yet to be told. It is told the time.
//!
//! Redis hears only of facts: what it said last, and what this process has taken since. The
//! [`Estimate`], which guesses at the other processes, never leaves this one.

use crate::estimate::Estimate;
use crate::script::{self, Belief, Quota, Reply, Request};
use crate::share::Share;
use resilience::store::{Delivery, Order};
use std::time::{Duration, Instant};

/// Unless the program says how many share the quota. Too high a guess only slows it down during an outage.
const PROCESSES_PRESUMED: u32 = 10;

pub(crate) struct Ledger {
    process: u64,
    pub(crate) processes: u32,
    /// From the last order.
    quota: Quota,
    estimate: Estimate,
    share: Share,
    last_seen: Seen,
    /// Tokens to give back, or below zero to take.
    unreported: f64,
    has_unreported_pause: bool,
    away: Option<Away>,
}

/// The key as Redis last showed it.
struct Seen {
    level: f64,
    taken: f64,
    connection: u64,
    at: Instant,
}

struct Away {
    /// The share is as it was then, however long the outage lasts.
    since: Instant,
    faded_at: Instant,
}

impl Ledger {
    pub(crate) fn new(now: Instant) -> Self {
        Self {
            process: script::random_process(),
            processes: PROCESSES_PRESUMED,
            quota: Quota::UNLIMITED,
            estimate: Estimate::new(now),
            share: Share::default(),
            last_seen: Seen { level: f64::MAX, taken: 0.0, connection: 0, at: now },
            unreported: 0.0,
            has_unreported_pause: false,
            away: None,
        }
    }

    pub(crate) fn share(&self, now: Instant) -> f64 {
        let at = self.away.as_ref().map_or(now, |away| away.since);
        self.share.recent(at).unwrap_or(1.0 / f64::from(self.processes))
    }

    pub(crate) fn paused_for(&self, now: Instant) -> Duration {
        self.estimate.paused_for(now)
    }

    pub(crate) fn has_news(&self) -> bool {
        self.unreported != 0.0 || self.has_unreported_pause
    }

    /// A server that has restarted would give out tokens that were spent.
    pub(crate) fn remembers_spending(&self, now: Instant) -> bool {
        self.remembered_level(now) < self.quota.burst
    }

    /// Takes the order's settings, refund and pause.
    pub(crate) fn note(&mut self, order: &Order, now: Instant) {
        self.quota = Quota::of(order);
        self.fade(now);
        self.estimate.note(order, self.share(now), now);
        self.unreported += order.refund as f64;
        self.has_unreported_pause |= !order.pause.is_zero();
    }

    /// Responds in the place of Redis, which is charged later.
    pub(crate) fn lend(&mut self, order: &Order, now: Instant) -> Delivery {
        let delivery = self.estimate.take(order, self.share(now), now);
        self.unreported -= sum(&order.costs, delivery.granted);
        delivery
    }

    pub(crate) fn give_back(&mut self, tokens: f64) {
        self.unreported += tokens;
    }

    /// The news now counts as reported.
    pub(crate) fn request(&mut self, costs: Vec<u32>, now: Instant) -> Request {
        let paused_for = self.paused_for(now);
        let has_pause = std::mem::take(&mut self.has_unreported_pause);
        Request {
            process: self.process,
            quota: self.quota,
            refund: std::mem::take(&mut self.unreported),
            pause: if has_pause { paused_for } else { Duration::ZERO },
            belief: Belief {
                level: self.remembered_level(now),
                taken: self.last_seen.taken,
                connection: self.last_seen.connection,
                paused_for,
            },
            costs,
        }
    }

    /// The request has failed, so its news is still to be reported.
    pub(crate) fn take_back(&mut self, request: &Request) {
        self.unreported += request.refund;
        self.has_unreported_pause |= !request.pause.is_zero();
    }

    pub(crate) fn follow(&mut self, request: &Request, reply: &Reply, now: Instant) {
        let own = sum(&request.costs, reply.delivery.granted) - request.refund.min(0.0);
        self.share.record(own, reply.taken, now);
        self.last_seen =
            Seen { level: reply.level, taken: reply.taken, connection: reply.connection, at: now };
        let own_pause =
            if self.has_unreported_pause { self.paused_for(now) } else { Duration::ZERO };
        self.estimate.follow(
            reply.level + self.unreported,
            reply.delivery.paused_for.max(own_pause),
            now,
        );
    }

    pub(crate) fn set_away(&mut self, is_away: bool, now: Instant) {
        self.fade(now);
        self.away = is_away.then_some(Away { since: now, faded_at: now });
    }

    /// During an outage, this process's share of what the quota earns makes up for what it takes. So it
    /// comes back owing no more than its share of the burst, and one cost.
    fn fade(&mut self, now: Instant) {
        let per_second = self.share(now) * self.quota.per_second;
        let Some(Away { faded_at, .. }) = &mut self.away else { return };
        let earned =
            per_second * now.duration_since(std::mem::replace(faded_at, now)).as_secs_f64();
        self.unreported -= self.unreported.clamp(-earned, earned);
    }

    fn remembered_level(&self, now: Instant) -> f64 {
        let earned = now.duration_since(self.last_seen.at).as_secs_f64() * self.quota.per_second;
        self.quota.burst.min(self.last_seen.level + earned)
    }
}

/// The total of the first `count` costs.
pub(crate) fn sum(costs: &[u32], count: usize) -> f64 {
    costs.iter().take(count).copied().map(f64::from).sum()
}
