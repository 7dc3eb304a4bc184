//! A call with the `retrier` option. It decides as any call does, with the retrier's count, backoff
//! and clock in place of its own.

use super::failure::{Failed, Scheduled};
use super::kept::Timeline;
use super::steps::Call;
use crate::platform::clock;
use crate::policy::settings::Policy;
use crate::retrier::Retrier;

pub fn policy_of(retrier: &Retrier) -> Policy {
    retrier.policy
}

/// Leaves a mark on the retrier, for [`is_shared`].
pub fn mark_retrier(retrier: &mut Retrier) -> u64 {
    retrier.calls += 1;
    retrier.calls
}

/// Whether the option's expression has given the same retrier again. One that makes a new retrier
/// each time would never run out, so then the call takes over its count and keeps that itself.
pub fn is_shared<C>(retrier: &Retrier, mark: u64, call: &mut Call<C, Timeline>) -> bool {
    call.schedule = retrier.schedule;
    call.timeline = Timeline { started: Some(retrier.started), waited: retrier.waited };
    retrier.calls >= mark
}

/// Comes before each decision, since another call may have used the retrier meanwhile.
pub fn read_retrier<C>(retrier: &Retrier, call: &mut Call<C, Timeline>, failed: &mut Failed) {
    (call.schedule, call.timeline.waited) = (retrier.schedule, retrier.waited);
    failed.counts_from = Some(retrier.started);
}

pub fn update_retrier<C>(retrier: &mut Retrier, call: &Call<C, Timeline>, retry: &Scheduled) {
    (retrier.schedule, retrier.waited) = (call.schedule, call.timeline.waited);
    let skipped_by_test = retry.event.delay - retry.wait;
    retrier.started = clock::earlier_by(retrier.started, skipped_by_test);
    retrier.resumes_after = retrier.elapsed().saturating_add(retry.wait);
}
