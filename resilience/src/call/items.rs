//! The steps that only a stream takes. One attempt is one connection, from opening to breaking.
//!
//! ```text
//! attempt: ... -> (open) -> opened -> (next item) -> receive_item -> (on_item, yield) -> ...
//!                                                \-> begin_outage -> (predicate) -> ...
//! ```

use super::parts::Parts;
use super::settings::Settings;
use super::stages::Attempt;
use super::steps::{self, Call};
use super::{queue, stopwatch};
use crate::event;
use crate::guard::breaker::Permit;
use crate::guard::lent::Guards;
use crate::guard::protocol::{Ending, Health};
use crate::policy::schedule::{Schedule, Waited};
use crate::retrier::Retrier;
use std::time::Duration;

/// The part that a stream has: whether the current connection has delivered an item.
#[derive(Default)]
pub struct Flowing(bool);

impl<C: Parts> Call<C> {
    /// The limits and the breaker's `slow` cover only the opening.
    #[inline]
    pub fn opened<A: Parts>(&self, settings: &Settings<'_>, attempt: &mut Attempt<A>) {
        self.end(attempt);
        queue::record(settings, &mut attempt.parts, Ending::Answer);
        attempt.parts.get_mut().into_iter().for_each(Permit::stop_watch);
    }

    /// A connection's first item ends the outage, and is a success for the guards.
    #[inline]
    pub fn receive_item<A: Parts>(
        &mut self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<A>,
        guards: Guards<'_>,
    ) -> Option<event::Circuit> {
        if self.set_flowing(true) {
            return None;
        }
        stopwatch::clear(&mut self.parts);
        self.parts.get_mut().into_iter().for_each(|waited| *waited = Waited::NOTHING);
        restart(&mut self.progress.schedule, settings);
        steps::record(settings, attempt, Ending::Answer, Health::Good, guards)
    }

    /// An item does to a shared retrier what it does to the call's own count and clock.
    #[inline]
    pub fn restart_retrier(&self, settings: &Settings<'_>, retrier: &mut Retrier) {
        let mut schedule = retrier.schedule;
        restart(&mut schedule, settings);
        retrier.reset();
        retrier.schedule = schedule;
    }

    /// The connection has ended. If it had delivered, the clock for a new outage starts.
    #[inline]
    pub fn begin_outage(&mut self, settings: &Settings<'_>) {
        if self.set_flowing(false) && settings.limits_call_time() {
            stopwatch::start(&mut self.parts, settings);
        }
    }

    /// Gives the previous value.
    #[inline]
    fn set_flowing(&mut self, is_flowing: bool) -> bool {
        self.parts.get_mut().is_some_and(|Flowing(was)| std::mem::replace(was, is_flowing))
    }
}

#[inline]
fn restart(schedule: &mut Schedule, settings: &Settings<'_>) {
    schedule.retries_used = 0;
    if settings.policy.reset_after == Duration::MAX {
        schedule.restart_backoff();
    }
}
