//! The deadline of a call for which none is written. It must not defeat the times that are.

use crate::platform::clock::is_limit;
use crate::policy::settings::{Policy, Retries};
use std::time::Duration;

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const LEAST: Duration = Duration::from_secs(30);
/// Under `forever` the deadline is what ends a call, so it has room for only so many retries.
const RETRIES_UNDER_FOREVER: u32 = 3;
/// The waits after this many are taken to be as long as the last one.
const WAITS_TO_ADD_UP: u32 = 64;

/// `timeout` is `None` if it is not written. A limit that is off needs no room.
pub(super) fn unwritten(
    policy: &Policy,
    timeout: Option<Duration>,
    queue_timeout: Duration,
) -> Duration {
    let written = |limit: Option<Duration>| limit.filter(|limit| is_limit(*limit));
    let (timeout, queue_timeout) = (written(timeout), written(Some(queue_timeout)));
    let retries = match policy.retries {
        Retries::AtMost(retries) => retries,
        Retries::Forever => RETRIES_UNDER_FOREVER,
    };
    let (one_attempt, all_attempts) = match timeout {
        Some(timeout) => (timeout, timeout.saturating_mul(retries.saturating_add(1))),
        None => (DEFAULT_TIMEOUT, DEFAULT_TIMEOUT),
    };
    let waits = (timeout.is_some() || policy.backoff.is_some()).then(|| all_waits(policy, retries));
    let retrying = [waits, queue_timeout, written(policy.max_retry_after)];
    let retrying = retrying.into_iter().flatten().fold(all_attempts, Duration::saturating_add);
    let last_start = written(Some(policy.max_elapsed)).unwrap_or_default();
    let needed = retrying.max(last_start + one_attempt);
    if !is_limit(needed) {
        return Duration::MAX;
    }
    // A second more, so that the last attempt ends by its timeout even if the timers are late.
    Duration::from_secs(needed.as_secs() + u64::from(needed.subsec_nanos() > 0) + 1).max(LEAST)
}

fn all_waits(policy: &Policy, retries: u32) -> Duration {
    let backoff = policy.effective_backoff();
    let rest = backoff.ceiling(retries).saturating_mul(retries.saturating_sub(WAITS_TO_ADD_UP));
    let first = (0..retries.min(WAITS_TO_ADD_UP)).map(|step| backoff.ceiling(step));
    first.fold(rest, Duration::saturating_add).min(policy.max_total_delay)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::backoff::Backoff;

    #[test]
    fn it_has_room_for_each_time_that_is_written_and_no_less_than_30_seconds() {
        const OFF: Duration = Duration::MAX;
        let (seconds, usual) = (Duration::from_secs, Policy::new());
        let slow_backoff = usual.backoff(Backoff::fixed(seconds(60)));
        for (policy, timeout, queue_timeout, expected) in [
            (usual, None, OFF, 30),
            (usual, Some(seconds(1)), OFF, 30),
            (usual, Some(OFF), OFF, 30),
            (usual.retries(1000), None, OFF, 30),
            (usual, Some(seconds(60)), OFF, 242),
            (usual.retries(0), Some(seconds(60)), OFF, 61),
            (usual.forever(), Some(seconds(60)), OFF, 242),
            (slow_backoff, None, OFF, 191),
            (slow_backoff.retries(100), None, OFF, 6011),
            (slow_backoff.max_total_delay(seconds(60)), None, OFF, 71),
            (usual, None, seconds(120), 131),
            (usual.max_retry_after(seconds(120)), None, OFF, 131),
            (usual.forever().max_elapsed(seconds(300)), None, OFF, 311),
            (usual.retries(u32::MAX), Some(seconds(60)), OFF, u64::MAX),
        ] {
            let deadline = unwritten(&policy, timeout, queue_timeout);
            assert_eq!(deadline.as_secs(), expected, "{policy:?} {timeout:?} {queue_timeout:?}");
        }
    }
}
