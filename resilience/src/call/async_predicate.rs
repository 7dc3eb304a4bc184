//! The steps around a predicate that awaits. Its time is not the service's.

use super::parts::Parts;
use super::settings::Settings;
use super::stages::Attempt;
use super::steps::Call;
use super::stopwatch::{self, Stopwatch};
use crate::guard::breaker::Permit;
use core::time::Duration;

impl<C: Parts> Call<C> {
    /// Gives how long the attempt ran, for [`resume_clock`](Self::resume_clock).
    #[inline]
    pub fn pause_clock<A: Parts>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<A>,
    ) -> Option<Duration> {
        attempt.parts.get_mut().into_iter().for_each(Permit::stop_watch);
        stopwatch::elapsed(&attempt.parts, settings)
    }

    #[inline]
    pub fn resume_clock<A: Parts>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<A>,
        ran_for: Option<Duration>,
    ) {
        if let (Some(stopwatch), Some(ran_for)) = (attempt.parts.get_mut(), ran_for) {
            *stopwatch = Stopwatch(settings.now().checked_sub(ran_for));
        }
    }
}
