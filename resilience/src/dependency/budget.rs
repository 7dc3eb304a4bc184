//! A dependency's budget, as one call uses it.
//!
//! A budget with a written share ends a call that it cannot pay for. The adaptive one only withholds
//! the retry, so the call backs off and tries again.

use crate::call::admission::{Candidate, Refusal};
use crate::call::guard::Guard;
use crate::call::outcome::{Ending, Outcome};
use crate::call::settings::Settings;
use crate::error::Error;
use crate::guard::budget::RetryBudget;
use crate::limits::tuning::{KEPT_FOR_FIRST_RETRIES, MOST_WITHHELD, WITHHELD_WAIT};
use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use std::time::Duration;

/// What one call has had from the budget. Its future may move between threads, hence the atomics.
#[derive(Default)]
pub(super) struct Account {
    has_retried: AtomicBool,
    /// While a retry is not paid for, how many more attempts may be withheld.
    to_withhold: AtomicU8,
    /// The last attempt that was sent was told "busy". One that is withheld backs off as far.
    was_busy: AtomicBool,
}

#[derive(Clone, Copy)]
pub struct Budget<'a> {
    pub(super) shared: &'a RetryBudget,
    pub(super) account: &'a Account,
    pub(super) is_adaptive: bool,
}

impl Budget<'_> {
    /// Withholds an attempt that has not been paid for.
    #[inline]
    pub(super) fn settle(self, who: &Candidate<'_>) -> Result<(), Refusal<'static>> {
        match self.account.to_withhold.load(Relaxed) {
            0 => Ok(()),
            to_withhold => self.pay_or_withhold(to_withhold, who),
        }
    }

    #[inline]
    pub(super) fn record(self, outcome: &Outcome<'_>) {
        self.account.was_busy.store(outcome.ending == Ending::Busy, Relaxed);
        self.shared.record(&mut (), outcome);
    }

    #[cold]
    fn pay_or_withhold(self, left: u8, who: &Candidate<'_>) -> Result<(), Refusal<'static>> {
        // The last attempt is sent, so that no refusal hides the failure that the call has met.
        let is_sent = self.try_pay(who.settings) || who.may_be_last();
        self.account.to_withhold.store(if is_sent { 0 } else { left - 1 }, Relaxed);
        if is_sent {
            return Ok(());
        }
        let (name, attempts) = (who.settings.name, who.attempts);
        let error = Error::Limited { name, attempts, waited: Duration::ZERO };
        let verdict =
            if self.account.was_busy.load(Relaxed) { Verdict::Busy } else { Verdict::Retry };
        Err(Refusal { verdict, ..Refusal::new(error, Objection::Postpone(WITHHELD_WAIT)) })
    }

    fn try_pay(self, settings: &Settings<'_>) -> bool {
        let is_first = !self.account.has_retried.load(Relaxed);
        let is_paid =
            self.shared.try_pay(if is_first { 0 } else { KEPT_FOR_FIRST_RETRIES }, settings);
        self.account.has_retried.fetch_or(is_paid, Relaxed);
        is_paid
    }
}

impl Guard for Budget<'_> {
    type Ticket = ();

    #[inline]
    fn count_call(&self) {
        self.shared.count_call();
    }

    fn has_room_to_spare(&self) -> bool {
        let kept = if self.is_adaptive { KEPT_FOR_FIRST_RETRIES } else { 0 };
        self.shared.left().is_none_or(|left| left > kept)
    }

    fn pay_for_retry(&self, settings: &Settings<'_>) -> Result<(), Reason> {
        if !self.is_adaptive {
            return self.shared.pay_for_retry(settings);
        }
        if !self.try_pay(settings) {
            self.account.to_withhold.store(MOST_WITHHELD, Relaxed);
        }
        Ok(())
    }
}
