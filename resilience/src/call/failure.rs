//! The values that the steps hand each other once an attempt has failed or was not let through.

use super::cut_off::CutOff;
use crate::error::Error;
use crate::event::{Circuit, Retry};
use crate::observe::Loudness;
use crate::platform::clock::Instant;
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use core::time::Duration;

/// Whether an attempt starts now.
pub enum Answer {
    /// With the change that this made to a circuit's state.
    Granted(Option<Circuit>),
    /// Wait in the queue, until this time at the latest, and ask again.
    Wait(Option<Instant>),
    /// The error stands in for the attempt's result, and the predicate is not asked.
    Refused(Error, Failed),
}

/// An attempt that was refused, or whose failure the guards have heard of.
pub struct Failed {
    /// The change that the failure made to a circuit's state.
    pub circuit: Option<Circuit>,
    pub(crate) number: u32,
    /// How many attempts have started. If several run at once, this one may not be the last.
    pub(crate) attempts: u32,
    pub(crate) verdict: Verdict,
    pub(crate) cut_off: Option<CutOff>,
    pub(super) ran_for: Option<Duration>,
    /// The time that `reset_after` is compared with.
    pub(crate) healthy_for: Option<Duration>,
    pub(crate) objection: Option<Objection>,
    /// A refusal has ended the call, so the attempt does not count.
    pub(super) ends_call: Option<Cause>,
    /// A refusal has used up the attempt, which never ran, and the call goes on.
    pub(super) was_refused: bool,
    pub(super) retry_is_free: bool,
    pub(super) forfeits: u32,
    /// What a `backoff` closure gave, if one was asked.
    pub(super) ceiling: Option<Option<Duration>>,
    /// Where `max_elapsed` counts from, if that is not the start of this call.
    pub(super) counts_from: Option<Instant>,
}

impl Failed {
    pub(super) fn new(number: u32, verdict: Verdict) -> Self {
        Self {
            circuit: None,
            number,
            attempts: number,
            verdict,
            cut_off: None,
            ran_for: None,
            healthy_for: None,
            objection: None,
            ends_call: None,
            was_refused: false,
            retry_is_free: false,
            forfeits: 0,
            ceiling: None,
            counts_from: None,
        }
    }

    /// `None` leaves the wait to the policy.
    pub fn set_ceiling(&mut self, ceiling: Option<Option<Duration>>) {
        self.ceiling = ceiling;
    }
}

/// A retry that has been decided on.
pub struct Scheduled {
    pub event: Retry,
    /// The event's delay, unless a test skips it.
    pub wait: Duration,
}

/// Why a call gives up, and how loudly to log that.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub(super) reason: Reason,
    pub(super) loudness: Loudness,
}

impl Cause {
    pub(super) fn of(reason: Reason) -> Self {
        Self { reason, loudness: Loudness::Usual }
    }
}
