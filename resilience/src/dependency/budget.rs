//! A dependency's budget, as one call uses it.
//!
//! A budget with a written share ends a call that it cannot pay for. The adaptive one ends no call.
//! In an outage it skips retries, and keeps their waits.

use super::using::Using;
use crate::call::guard::Guard;
use crate::call::settings::Settings;
use crate::guard::budget::RetryBudget;
use crate::policy::reason::Reason;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Funding {
    ShareOfCalls(f64),
    Adaptive,
    Unlimited,
}

impl Funding {
    pub(crate) fn share_of_calls(share: f64) -> Self {
        Self::ShareOfCalls(if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) })
    }
}

#[derive(Clone, Copy)]
pub struct Budget<'a>(pub(super) &'a Using);

impl Budget<'_> {
    #[inline]
    fn written(&self) -> Option<&RetryBudget> {
        matches!(self.0.config().budget, Funding::ShareOfCalls(_)).then(|| &self.0.state().budget)
    }
}

impl Guard for Budget<'_> {
    type Ticket = ();

    #[inline]
    fn count_call(&self) {
        self.written().count_call();
    }

    fn has_room_to_spare(&self) -> bool {
        self.written().has_room_to_spare()
    }

    fn skips_retries(&self) -> bool {
        self.0.rules().budget && self.0.has_met_outage.load(Relaxed)
    }

    fn pay_for_retry(&self, settings: &Settings<'_>) -> Result<(), Reason> {
        self.written().pay_for_retry(settings)
    }
}
