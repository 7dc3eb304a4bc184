//! One attempt's way through the limits: pause, then a place, then a turn.
//!
//! Nothing here sleeps. A pass that cannot go on says when to ask again, and the caller waits for
//! that or for its signal. So the same code serves every executor and `blocking` threads.

use super::signal::Signal;
use super::waiter::{Patience, Waiter};
use crate::guard::concurrency::{ConcurrencyLimit, Place};
use crate::guard::protocol::{Ending, Refusal};
use crate::guard::rate::{Delay, RateLimit, Turn};
use crate::platform::clock::{Clock, Instant, earliest};
use crate::platform::sync::Arc;
use std::mem::ManuallyDrop;
use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub(crate) concurrency: Option<&'a ConcurrencyLimit>,
    pub(crate) rate: Option<&'a RateLimit>,
    pub(crate) clock: Clock,
}

/// Ask again when the signal is raised, and at this time at the latest.
pub struct Recheck {
    pub(crate) signal: Arc<Signal>,
    pub(crate) at: Option<Instant>,
}

/// What an attempt has from the limits. Dropping it, at any stage, gives back exactly that.
pub struct Pass {
    pub(crate) place: Place,
    /// Boxed, so that only an attempt that waits pays for it. `drop` takes it out itself, so that
    /// it stays small enough to be inlined.
    waiting: ManuallyDrop<Option<Box<Waiting>>>,
}

impl Default for Pass {
    #[inline(always)]
    fn default() -> Self {
        const { Self { place: Place::NONE, waiting: ManuallyDrop::new(None) } }
    }
}

impl Drop for Pass {
    #[inline(always)]
    fn drop(&mut self) {
        if self.has_waited() || !self.place.is_outside() {
            self.give_back();
        }
    }
}

struct Waiting {
    turn: Turn,
    // Declared last, so that its waker is never dropped under a limit's lock.
    waiter: Waiter,
}

impl Pass {
    #[inline]
    pub(crate) fn has_waited(&self) -> bool {
        self.waiting.is_some()
    }

    pub(crate) fn waited(&self, clock: Clock) -> Duration {
        self.waiting.as_ref().map_or(Duration::ZERO, |waiting| waiting.waiter.waited(clock.now()))
    }

    /// Goes as far as the limits allow. `None` means that the attempt may start.
    #[inline(always)]
    pub(crate) fn advance(
        &mut self,
        limits: Limits<'_>,
        patience: impl FnOnce() -> Patience,
    ) -> Result<Option<Recheck>, Refusal> {
        let passes_at_once = !self.has_waited() && self.try_pass(limits);
        if passes_at_once { Ok(None) } else { self.queue(limits.rate, limits.clock, patience()) }
    }

    /// Takes a place and a turn, if that needs no wait.
    #[inline(always)]
    pub(crate) fn try_pass(&mut self, limits: Limits<'_>) -> bool {
        limits.concurrency.is_none_or(|limit| self.place.try_take(limit))
            && limits.rate.is_none_or(|limit| limit.try_take(limits.clock))
    }

    #[cold]
    fn queue(
        &mut self,
        rate: Option<&RateLimit>,
        clock: Clock,
        patience: Patience,
    ) -> Result<Option<Recheck>, Refusal> {
        let (now, has_waited) = (clock.now(), self.has_waited());
        let place = &mut self.place;
        let Waiting { turn, waiter } = &mut **self.waiting.get_or_insert_with(|| {
            Box::new(Waiting { turn: Turn::new(rate), waiter: Waiter::new(patience, now) })
        });
        let too_late_at = waiter.too_late_at(place.usual_latency().max(turn.usual_latency()));
        let give_up_at = earliest(too_late_at, waiter.queue_timeout_at());
        let gives_up_by = |time| give_up_at.is_some_and(|give_up_at| give_up_at <= time);
        let refusal = Refusal::Limited { waited: waiter.waited(now) };
        if has_waited && too_late_at.is_some_and(|too_late_at| too_late_at <= now) {
            return Err(refusal);
        }

        let mut delay = turn.pause(waiter, clock);
        if delay.is_none() {
            if let Err(at) = place.ask(waiter, give_up_at, now) {
                // Without a place, this waiter would block the line for turns, where others have one.
                turn.leave();
                delay = Some(Delay::Queue { recheck_at: at });
            } else {
                delay = turn.ask(waiter, place.is_held(), clock);
                place.set_parked(delay.is_some());
            }
        }
        let recheck_at = match delay {
            None => return Ok(None),
            Some(Delay::Queue { recheck_at }) => recheck_at,
            Some(Delay::Pause { until, .. }) if give_up_at.is_some_and(|at| at < until) => {
                return Err(refusal);
            }
            Some(Delay::Pause { recheck_at, .. }) => {
                place.give_back();
                recheck_at
            }
        };
        if gives_up_by(now) {
            return Err(refusal);
        }
        Ok(Some(Recheck {
            signal: Arc::clone(&waiter.signal),
            at: earliest(recheck_at, give_up_at),
        }))
    }

    #[cold]
    #[inline(never)]
    fn give_back(&mut self) {
        self.place.abandon();
        *self.waiting = None;
    }

    /// The body is about to run. It is timed only if a limit has a use for that.
    #[inline(always)]
    pub(crate) fn begin(&mut self, clock: Clock, now: Option<Instant>) {
        if self.has_waited() || self.place.adapts() {
            self.place.start_timing(now.unwrap_or_else(|| clock.now()), clock);
        }
    }

    /// Tells the limits how the attempt ended, after [`Place::free`].
    #[inline(always)]
    pub(crate) fn record(&mut self, ending: Ending, timeout: impl FnOnce() -> Duration) {
        if self.place.is_worth_recording(ending) {
            self.record_timed(ending, timeout());
        }
    }

    fn record_timed(&mut self, ending: Ending, timeout: Duration) {
        if let (Some(ran_for), Some(waiting)) = (self.place.record(ending, timeout), &*self.waiting)
        {
            waiting.turn.record(ending, ran_for);
        }
    }
}
