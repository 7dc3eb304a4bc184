//! The steps that only a call with `retrier` takes. It decides as any call does, with the retrier's
//! count, backoff and clock in place of its own.

use super::parts::Parts;
use super::stages::Scheduled;
use super::steps::Call;
use super::stopwatch::Stopwatch;
use crate::policy::settings::Policy;
use crate::retrier::Retrier;

#[inline]
pub fn policy_of(retrier: &Retrier) -> Policy {
    retrier.policy
}

impl<C: Parts> Call<C> {
    /// Comes before each decision, since another call may have used the retrier meanwhile.
    #[inline]
    pub fn read_retrier(&mut self, retrier: &Retrier) {
        self.progress.schedule = retrier.schedule;
        if let Some(stopwatch) = self.parts.get_mut() {
            *stopwatch = Stopwatch(Some(retrier.started));
        }
        if let Some(waited) = self.parts.get_mut() {
            *waited = retrier.waited;
        }
    }

    #[inline]
    pub fn update_retrier(&self, retrier: &mut Retrier, retry: &Scheduled) {
        retrier.schedule = self.progress.schedule;
        retrier.waited = self.parts.get().copied().unwrap_or(retrier.waited);
        // A test harness moves the start back when it skips a wait.
        if let Some(Stopwatch(Some(started))) = self.parts.get() {
            retrier.started = *started;
        }
        retrier.resumes_after = retrier.elapsed().saturating_add(retry.wait);
    }
}
