//! One waiter's dealings with its rate limits.
//!
//! It pays them all at the moment that it starts. Tokens that were paid while it still waited for another
//! limit would be used later than they were taken, and many attempts could then start at once.
//!
//! Until then it waits in the queue of the limit that holds it up most, so that the others serve their
//! other callers. A waiter's position in a queue is by its age, so it loses nothing by joining late.

use super::rate_limit::Cost;
use super::tokens::{Standing, Tokens};
use crate::call::outcome::Ending;
use crate::limits::queue::{Delay, Id, Shared, Waiter};
use crate::platform::clock::Clock;
use crate::platform::sync::Arc;
use std::time::Duration;

/// After this often, a waiter keeps its position at every limit. Otherwise the callers of two busy limits
/// could take turns at keeping it waiting.
const MOST_STEPS_ASIDE: u8 = 2;

/// What an attempt owes to each of its limits.
pub(crate) trait Costs<'a>: Iterator<Item = Cost<'a>> + Clone {}

impl<'a, T: Iterator<Item = Cost<'a>> + Clone> Costs<'a> for T {}

/// Without a limit, it never delays. Dropping it leaves the queues.
pub(crate) struct Token {
    claims: Vec<Claim>,
    steps_aside: u8,
}

struct Claim {
    limit: Arc<Shared<Tokens>>,
    cost: u32,
    in_queue_as: Option<Id>,
}

impl Token {
    /// Pays every limit if that needs no wait, and otherwise none.
    #[inline(always)]
    pub(crate) fn try_take<'a>(costs: impl Costs<'a>, clock: Clock) -> bool {
        for (paid, cost) in costs.clone().enumerate() {
            if !cost.limit.try_take(cost.tokens, clock) {
                costs.take(paid).for_each(|paid| paid.limit.settle_on(clock, paid.tokens, 0));
                return false;
            }
        }
        true
    }

    pub(crate) fn new<'a>(costs: impl Costs<'a>) -> Self {
        let mut claims = Vec::<Claim>::new();
        for Cost { limit, tokens: cost } in costs {
            limit.open_stock.iter().for_each(|stock| stock.notice_fork());
            // A limit that is listed twice would wait for itself.
            match claims.iter_mut().find(|claim| Arc::ptr_eq(&claim.limit, limit.shared())) {
                Some(claim) => claim.cost = claim.cost.saturating_add(cost),
                None => {
                    claims.push(Claim {
                        limit: Arc::clone(limit.shared()),
                        cost,
                        in_queue_as: None,
                    });
                }
            }
        }
        Self { claims, steps_aside: 0 }
    }

    /// If any limit is paused or closed, waits in the queue of the one that stays so for longest.
    pub(crate) fn pause(&mut self, waiter: &Waiter, clock: Clock) -> Option<Delay> {
        self.claims.sort_by_cached_key(|claim| {
            let mut tokens = claim.limit.lock();
            (tokens.rate.is_closed(), tokens.pause_left(clock.now()))
        });
        let (longest, others) = self.claims.split_last_mut()?;
        let delay =
            longest.limit.update(|tokens| tokens.heed_pause(waiter, longest.cost, clock.now()))?;
        longest.in_queue_as = Some(waiter.id);
        others.iter_mut().for_each(Claim::leave);
        Some(delay)
    }

    /// Pays every limit, or waits in a queue.
    pub(crate) fn ask(
        &mut self,
        waiter: &Waiter,
        holds_permit: bool,
        clock: Clock,
    ) -> Option<Delay> {
        if self.claims.len() > 1 {
            self.put_greatest_obstacle_first(waiter, clock);
        }
        let ask = |(index, claim): (usize, &mut Claim)| {
            let delay = claim
                .limit
                .update(|tokens| tokens.ask(waiter, claim.cost, holds_permit, clock.now()));
            claim.in_queue_as = delay.is_some().then_some(waiter.id);
            Some((index, delay?))
        };
        let (unpaid, delay) = self.claims.iter_mut().enumerate().find_map(ask)?;
        // Another thread has taken tokens that were there a moment ago.
        for paid in &self.claims[..unpaid] {
            paid.limit.update(|tokens| tokens.settle(paid.cost, 0, clock.now()));
        }
        Some(delay)
    }

    /// Also leaves the other queues, unless it is first there and the wait is too short to be worth that.
    fn put_greatest_obstacle_first(&mut self, waiter: &Waiter, clock: Clock) {
        let standings = self.claims.iter().enumerate().map(|(index, claim)| {
            let standing = claim.limit.lock().standing(waiter, claim.cost, clock.now());
            (standing, claim.in_queue_as.is_some(), index)
        });
        let Some((obstacle, _, index)) = standings.max() else { return };
        self.claims.swap(0, index);
        for claim in self.claims[1..].iter_mut().filter(|claim| claim.in_queue_as.is_some()) {
            match obstacle {
                Standing::Ready => {}
                Standing::Behind | Standing::Closed => claim.leave(),
                Standing::First(wait) => {
                    let mut tokens = claim.limit.lock();
                    if self.steps_aside == MOST_STEPS_ASIDE
                        || tokens.takes_to_earn(claim.cost, wait)
                    {
                        tokens.excuse_head(wait);
                    } else {
                        drop(tokens);
                        claim.leave();
                        self.steps_aside += 1;
                    }
                }
            }
        }
    }

    /// Whether all that it waits for is a store's response, or the waiters in front to take theirs.
    pub(crate) fn awaits_store(&self) -> bool {
        let waited_for = self.claims.first().filter(|claim| claim.in_queue_as.is_some());
        waited_for.is_some_and(|claim| claim.limit.lock().awaits_store())
    }

    /// How long until every limit could admit the waiter. `None` if none is in its way, or one never will.
    pub(crate) fn due_in(&self, waiter: &Waiter, clock: Clock) -> Option<Duration> {
        let later = |longest: Duration, claim: &Claim| {
            Some(longest.max(claim.limit.lock().due_in(waiter, claim.cost, clock.now())?))
        };
        self.claims.iter().try_fold(Duration::ZERO, later).filter(|wait| !wait.is_zero())
    }

    pub(crate) fn leave(&mut self) {
        self.claims.iter_mut().for_each(Claim::leave);
    }

    pub(crate) fn usual_latency(&self) -> Duration {
        let latencies = self.claims.iter().map(|claim| claim.limit.lock().queue.latency.enough());
        latencies.max().unwrap_or_default()
    }

    pub(crate) fn record(&self, ending: Ending, ran_for: Duration) {
        for claim in &self.claims {
            claim.limit.lock().queue.latency.record(ending, ran_for);
        }
    }
}

impl Claim {
    fn leave(&mut self) {
        if let Some(id) = self.in_queue_as.take() {
            self.limit.update(|tokens| tokens.leave(id));
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.leave();
    }
}
