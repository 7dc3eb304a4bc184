//! One attempt's way through the limits: pause, then a permit, then a token.
//!
//! Nothing here sleeps. An attempt that cannot go on is told when to ask again, and its caller waits
//! for that or for the signal. So the same code serves every executor and `blocking` threads.

use super::concurrency::{ConcurrencyLimit, Permit, PermitTicket};
use super::queue::{Delay, Patience, Waiter};
use super::rate::{Costs, Token};
use crate::call::admission::Candidate;
use crate::call::guard::Ticket;
use crate::call::outcome::Ending;
use crate::call::settings::Settings;
use crate::context::upward;
use crate::observe;
use crate::platform::clock::{Instant, Now, TIMER_SLACK, earliest};
use std::task::{Context, Poll};
use std::time::Duration;

/// What an attempt has from the limits. Dropping it, at any stage, gives back exactly that.
#[derive(Default)]
pub struct Admission {
    permit: PermitTicket,
    /// It has all that it needs. A later guard may still make the attempt wait, and ask again.
    pub(super) is_complete: bool,
    /// The permit is a dependency's. Endless streams that held those would shut out its other calls.
    pub(super) covers_only_opening: bool,
    /// Boxed, so that only an attempt that waits pays for it.
    waiting: Option<Box<Waiting>>,
}

/// Why an attempt cannot start.
pub(super) enum Blocked {
    Until(Option<Instant>),
    Refused {
        waited: Duration,
    },
    /// The service is silent, and the call would rather fail than wait.
    Silence {
        probe_in: Duration,
    },
}

struct Waiting {
    token: Token,
    /// It has waited for a silent service.
    has_met_silence: bool,
    has_met_zero_rate: bool,
    // Declared last, so that its waker is never dropped under a limit's lock.
    waiter: Waiter,
}

impl Admission {
    /// Takes a permit and the tokens, if that needs no wait.
    #[inline(always)]
    pub(super) fn try_enter<'a>(
        &mut self,
        concurrency: Option<&ConcurrencyLimit>,
        rates: impl Costs<'a>,
        who: &Candidate<'_>,
    ) -> bool {
        concurrency.is_none_or(|limit| self.permit.try_take(limit, who))
            && Token::try_take(rates, who.settings.clock())
    }

    /// Goes as far as the limits allow, after [`try_enter`](Self::try_enter) has failed.
    #[cold]
    pub(super) fn queue<'a>(
        &mut self,
        rates: impl Costs<'a>,
        settings: &Settings<'_>,
        patience: Patience,
    ) -> Result<(), Blocked> {
        let clock = settings.clock();
        let (now, has_waited) = (clock.now(), self.has_waited());
        let permit = &mut self.permit;
        let Waiting { token, has_met_silence, has_met_zero_rate, waiter } =
            &mut **self.waiting.get_or_insert_with(|| {
                Box::new(Waiting {
                    token: Token::new(rates),
                    has_met_silence: false,
                    has_met_zero_rate: false,
                    waiter: Waiter::new(patience, now),
                })
            });
        let too_late_at = waiter.too_late_at(permit.usual_latency().max(token.usual_latency()));
        let give_up_at = earliest(too_late_at, waiter.queue_timeout_at());
        let gives_up_by = |time| give_up_at.is_some_and(|give_up_at| give_up_at <= time);
        let refusal = Blocked::Refused { waited: waiter.waited(now) };
        if has_waited && too_late_at.is_some_and(|at| at <= now) {
            return Err(refusal);
        }

        let mut delay = token.pause(waiter, clock);
        if delay.is_none() {
            if let Some(for_permit) = permit.ask(waiter, settings.operation_id(), now) {
                // Without a permit, this waiter would block the queue for tokens, where others have one.
                token.leave();
                *has_met_silence |= permit.is_silent();
                delay = Some(for_permit);
            } else {
                delay = token.ask(waiter, permit.is_held(), clock);
                permit.set_parked(delay.is_some());
            }
        }
        let recheck_at = match delay {
            None => return Ok(()),
            Some(Delay::TurnedAway) => return Err(refusal),
            Some(Delay::Silence { until }) => {
                return Err(Blocked::Silence { probe_in: until.saturating_duration_since(now) });
            }
            Some(Delay::Queue { recheck_at }) => recheck_at,
            Some(Delay::Closed) => {
                if !std::mem::replace(has_met_zero_rate, true) {
                    observe::waits_at_zero_rate(settings.name);
                }
                permit.give_back();
                None
            }
            Some(Delay::Pause { until, .. }) if give_up_at.is_some_and(|at| at < until) => {
                return Err(refusal);
            }
            Some(Delay::Pause { recheck_at, .. }) => {
                permit.give_back();
                recheck_at
            }
        };
        if !gives_up_by(now) {
            Err(Blocked::Until(earliest(recheck_at, give_up_at)))
        } else if token.awaits_store() && too_late_at.is_none_or(|at| now < at) {
            // `queue_timeout` limits the wait for a quota, and not for the news that there is room in it.
            Err(Blocked::Until(Some(now + TIMER_SLACK)))
        } else {
            Err(refusal)
        }
    }

    /// After a refusal: how long until the rate limits could admit the attempt, if they are in its way.
    pub(super) fn retry_in(&self, settings: &Settings<'_>) -> Option<Duration> {
        let Waiting { token, waiter, .. } = self.waiting.as_deref()?;
        token.due_in(waiter, settings.clock())
    }

    pub(super) fn into_permit(mut self, limit: &ConcurrencyLimit) -> Permit {
        limit.permit_for(&mut self.permit)
    }

    /// How many attempts would have timed out while this one waited for a silent service.
    #[cold]
    pub(super) fn attempts_waited_out(&self, settings: &Settings<'_>) -> u32 {
        let waiting = self.waiting.as_ref().filter(|waiting| waiting.has_met_silence);
        let waited =
            waiting.zip(self.permit.sent()).map(|(waiting, sent)| waiting.waiter.waited(sent));
        waited.map_or(0, |waited| waited.div_duration_f64(settings.timeout).round() as u32)
    }

    /// Tells the limits how the attempt ended, if it was timed and they have not been told yet.
    #[inline(always)]
    pub(super) fn record(&mut self, ending: Ending) {
        if !self.permit.was_timed() {
            return;
        }
        let ran_for = self.permit.record(ending);
        if let (Some(ran_for), Some(waiting)) = (ran_for, &self.waiting) {
            waiting.token.record(ending, ran_for);
        }
    }
}

impl Ticket for Admission {
    fn has_waited(&self) -> bool {
        self.waiting.is_some()
    }

    fn poll_woken(&self, context: &mut Context<'_>) -> Poll<()> {
        self.waiting.as_ref().map_or(Poll::Pending, |waiting| waiting.waiter.signal.poll(context))
    }

    /// The body is timed only if a limit has a use for that.
    #[inline(always)]
    fn begin(&mut self, now: &mut Now) {
        if self.has_waited() || self.permit.adapts() {
            self.permit.start_timing(now);
        }
    }

    #[inline]
    fn enter(&self) -> impl Sized {
        upward::forget_failover();
        self.permit.enter()
    }

    #[inline(always)]
    fn end(&mut self, now: &mut Now) {
        self.permit.free(now);
    }

    /// The limits time only the opening of a stream.
    fn opened(&mut self, now: &mut Now) {
        if self.covers_only_opening {
            self.permit.free(now);
        } else {
            self.permit.stop_timing(now);
        }
        self.record(Ending::Response);
    }

    fn disregard(&mut self) {
        self.permit.disregard();
    }
}
