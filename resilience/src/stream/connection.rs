//! The steps that only a stream takes, in place of a plain body's `end`.
//!
//! ```text
//! begin -> (open) -> opened -> (next item) -> end_outage -> (on_item, yield) -> (next item) ...
//!                                          \-> close -> end -> (predicate) ...
//! ```
//!
//! An *outage* lasts from the start or a break until a connection has proved itself: by an item,
//! or by outliving `reset_after`. The count of retries and the time limits apply to each outage.

use crate::call::cut_off::TimeLimit;
use crate::call::failure::Failed;
use crate::call::guard::{Guard, Ticket};
use crate::call::kept::{Room, Stopwatch, Timeline};
use crate::call::settings::Settings;
use crate::call::steps::{Attempt, Call};
use crate::context::enclosing::Enclosing;
use crate::event;
use crate::platform::clock::{self, Instant, Now};
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use crate::policy::schedule::Schedule;
use crate::retrier::Retrier;
use std::time::Duration;

pub struct Connection {
    /// When it opened, if `reset_after` has a use for that.
    opened_at: Option<Instant>,
    /// The outage's deadline, which applies again if the connection breaks too soon.
    suspended_deadline: Option<Instant>,
    has_ended_outage: bool,
    /// `on_break = give_up`
    gives_up_at_break: bool,
    /// It has given an item under that option, so no other follows it.
    is_last: bool,
}

impl Connection {
    pub const fn new(gives_up_at_break: bool) -> Self {
        Self {
            opened_at: None,
            suspended_deadline: None,
            has_ended_outage: false,
            gives_up_at_break,
            is_last: false,
        }
    }

    pub fn note_item(&mut self) {
        self.is_last = self.gives_up_at_break;
    }

    pub fn limit_opening(limit: TimeLimit) -> TimeLimit {
        TimeLimit { is_of_stream: true, ..limit }
    }

    /// The guards time only the opening.
    pub fn opened<S>(
        &mut self,
        call: &mut Call<impl Room<Enclosing>, impl Room<Timeline>>,
        settings: &Settings<'_>,
        attempt: &mut Attempt<S, impl Ticket>,
    ) {
        let mut now = Now::on(settings.clock());
        attempt.ticket.opened(&mut now);
        let Some(proved_at) = clock::expiry(|| now.read(), settings.policy.reset_after) else {
            return;
        };
        self.opened_at = Some(now.read());
        // If the connection is still there at a later deadline, the outage is over by then.
        self.suspended_deadline =
            call.context.update(|context| context.deadline.take_if(|at| proved_at <= *at));
    }

    /// The limit on the wait for one item.
    pub fn limit_item(
        call: &Call<impl Room<Enclosing>, impl Room<Timeline>>,
        settings: &Settings<'_>,
    ) -> TimeLimit {
        let timeout = clock::expiry(clock::now, settings.timeout);
        TimeLimit { timeout, is_of_stream: true, ..call.deadline_only() }
    }

    /// Whether it has outlived `reset_after`, which proves it even if it has had no item.
    pub fn has_lasted(&self, settings: &Settings<'_>) -> bool {
        self.lifetime().is_some_and(|lifetime| lifetime >= settings.policy.reset_after)
    }

    fn lifetime(&self) -> Option<Duration> {
        Some(clock::now().saturating_duration_since(self.opened_at?))
    }

    /// The connection has proved itself. The first time, that is a success for the guards. A last
    /// connection is of use only if it is whole, so they hear of that one when it ends.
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
        if self.is_last { None } else { call.record_success(settings, attempt, guards) }
    }

    /// The connection has ended. If it had ended an outage, the clock for the next one starts.
    pub fn close(
        &self,
        call: &mut Call<impl Room<Enclosing>, impl Room<Timeline>>,
        settings: &Settings<'_>,
    ) {
        if self.has_ended_outage {
            call.start_clock(settings);
        } else if self.suspended_deadline.is_some() {
            call.context.update(|context| context.deadline = self.suspended_deadline);
        }
    }

    /// Only the time since the opening counts for `reset_after`. A slow dial is no healthy run.
    pub fn amend(&self, mut failed: Failed) -> Failed {
        failed.healthy_for = self.lifetime();
        if self.is_last {
            failed.objection = Some(Objection::GiveUp(Reason::BrokeOff));
        }
        failed
    }
}

/// The end of an outage does to a shared retrier what it does to the call's own count and clock.
pub fn restart_retrier(retrier: &mut Retrier, settings: &Settings<'_>) {
    let mut schedule = retrier.schedule;
    restart(&mut schedule, settings);
    retrier.reset();
    retrier.schedule = schedule;
}

fn restart(schedule: &mut Schedule, settings: &Settings<'_>) {
    schedule.retries_used = 0;
    if !clock::is_limit(settings.policy.reset_after) {
        schedule.restart_backoff();
    }
}
