//! A dependency's budget, as one call uses it.
//!
//! A budget with a written share ends a call that it cannot pay for. The adaptive one ends no call. In
//! an outage it skips retries and keeps their waits, and while it is low no attempt is hedged.

use super::config::Funding;
use super::using::Using;
use crate::call::guard::Guard;
use crate::call::outcome::{Health, Outcome, Reaction};
use crate::call::settings::Settings;
use crate::guard::budget::RetryBudget;
use crate::policy::reason::Reason;
use std::sync::atomic::Ordering::Relaxed;

/// Each response pays for this many retries, which covers a service that fails two in three attempts.
const RETRIES_PER_RESPONSE: u32 = 2;

#[derive(Clone, Copy)]
pub struct Budget<'a>(&'a Using);

impl Using {
    /// The guard that pays for the retries of this call.
    pub fn budget(&self) -> Budget<'_> {
        Budget(self)
    }
}

impl<'a> Budget<'a> {
    fn parts(self) -> (Funding, &'a RetryBudget) {
        (self.0.config().budget, &self.0.state().budget)
    }
}

impl Guard for Budget<'_> {
    type Ticket = ();

    fn count_call(&self) {
        if let (Funding::ShareOfCalls(_), budget) = self.parts() {
            budget.count_call();
        }
    }

    fn has_room_to_spare(&self) -> bool {
        match self.parts() {
            (Funding::ShareOfCalls(_), budget) => budget.has_room_to_spare(),
            (Funding::Adaptive, budget) => budget.is_over_half(),
            (Funding::Unlimited, _) => true,
        }
    }

    #[inline]
    fn record(&self, (): &mut (), outcome: &Outcome<'_>) -> Reaction {
        if let ((Funding::Adaptive, budget), Health::Good) = (self.parts(), outcome.health()) {
            budget.earn_retries(RETRIES_PER_RESPONSE);
        }
        Reaction::default()
    }

    fn skips_retries(&self) -> bool {
        self.parts().0 == Funding::Adaptive && self.0.has_met_outage.load(Relaxed)
    }

    fn pay_for_retry(&self, settings: &Settings<'_>) -> Result<(), Reason> {
        match self.parts() {
            (Funding::ShareOfCalls(_), budget) => budget.pay_for_retry(settings),
            (Funding::Adaptive, budget) => budget.pay_for_retry(settings).or(Ok(())),
            (Funding::Unlimited, _) => Ok(()),
        }
    }
}
