//! The steps that only a stream takes, in place of a plain body's `end`.
//!
//! ```text
//! begin -> (open) -> opened -> (next item) -> end_outage -> (on_item, yield) -> (next item) ...
//!                                          \-> close -> end -> (predicate) ...
//! ```
//!
//! An *outage* lasts from the start or a break until a connection has proved itself. The count of
//! retries and the time limits apply to each outage.

use crate::call::cut_off::TimeLimit;
use crate::call::guard::{Guard, Ticket};
use crate::call::kept::{Room, Stopwatch, Timeline};
use crate::call::settings::Settings;
use crate::call::steps::{Attempt, Call};
use crate::context::enclosing::Enclosing;
use crate::event;
use crate::platform::clock::{self, Now};
use crate::policy::schedule::Schedule;
use crate::retrier::Retrier;

pub struct Connection {
    has_ended_outage: bool,
}

impl Connection {
    pub const NEW: Self = Self { has_ended_outage: false };

    /// The guards time only the opening.
    #[inline]
    pub fn opened<S>(&mut self, settings: &Settings<'_>, attempt: &mut Attempt<S, impl Ticket>) {
        attempt.ticket.end(&mut Now::on(settings.clock()));
        attempt.ticket.opened(settings);
    }

    /// The limit on the wait for one item.
    #[inline]
    pub fn time_limit(
        &self,
        call: &Call<impl Room<Enclosing>, impl Room<Timeline>>,
        settings: &Settings<'_>,
    ) -> TimeLimit {
        TimeLimit { timeout: clock::expiry(clock::now, settings.timeout), ..call.deadline_only() }
    }

    /// The connection has proved itself. The first time, that is a success for the guards.
    #[inline]
    pub fn end_outage<G: Guard>(
        &mut self,
        call: &mut Call<impl Room<Enclosing>, impl Room<Timeline>>,
        settings: &Settings<'_>,
        attempt: &mut Attempt<impl Room<Stopwatch>, G::Ticket>,
        guards: G,
    ) -> Option<event::Circuit> {
        if std::mem::replace(&mut self.has_ended_outage, true) {
            return None;
        }
        call.context.update(|context| context.deadline = None);
        call.timeline.store(Timeline::default());
        restart(&mut call.schedule, settings);
        call.record_success(settings, attempt, guards)
    }

    /// The connection has ended. If it had ended an outage, the clock for the next one starts.
    #[inline]
    pub fn close(
        &self,
        call: &mut Call<impl Room<Enclosing>, impl Room<Timeline>>,
        settings: &Settings<'_>,
    ) {
        if self.has_ended_outage {
            call.start_clock(settings);
        }
    }
}

/// The end of an outage does to a shared retrier what it does to the call's own count and clock.
#[inline]
pub fn restart_retrier(retrier: &mut Retrier, settings: &Settings<'_>) {
    let mut schedule = retrier.schedule;
    restart(&mut schedule, settings);
    retrier.reset();
    retrier.schedule = schedule;
}

#[inline]
fn restart(schedule: &mut Schedule, settings: &Settings<'_>) {
    schedule.retries_used = 0;
    if !clock::is_limit(settings.policy.reset_after) {
        schedule.restart_backoff();
    }
}
