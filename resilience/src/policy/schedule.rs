use super::arithmetic::{between, part, sum};
use super::jitter::Spread;
use super::linked::Linked;
use super::reason::Reason;
use super::settings::{Policy, Retries};
use crate::platform::clock::{self, Nanoseconds};
use core::time::Duration;

/// How far one call has come in its policy's sequence of waits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub(crate) retries_used: u32,
    /// The number of waits since the backoff last started. Decorrelated jitter has no use for that,
    /// and keeps its last wait here, which saves each future 8 bytes. Zero is the start for both.
    position: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    Ordinary,
    Busy,
}

impl Schedule {
    pub(crate) const START: Self = Self { retries_used: 0, position: 0 };

    pub(crate) fn has_retries_left(self, policy: &Policy) -> bool {
        policy.retries.allow_more_than(self.retries_used)
    }

    /// `None` under `forever`.
    pub(crate) fn retries_left(self, policy: &Policy) -> Option<u32> {
        let Retries::AtMost(retries) = policy.retries else { return None };
        Some(retries.saturating_sub(self.retries_used))
    }

    pub(crate) fn restart_backoff(&mut self) {
        self.position = 0;
    }

    /// Uses up one retry and returns the wait before it.
    pub(crate) fn next_wait(&mut self, policy: &Policy, pace: Pace) -> Duration {
        self.retries_used = self.retries_used.saturating_add(1);
        let (backoff, jitter) = (policy.effective_backoff(), policy.effective_jitter());
        let mut ceiling = match jitter {
            Spread::Decorrelated(Linked(next)) => next(&mut self.position, backoff),
            _ => {
                let step = self.position;
                self.position = step.saturating_add(1);
                backoff.ceiling(step)
            }
        };
        if pace == Pace::Busy {
            ceiling = backoff.when_busy(ceiling);
        }
        let (low, high) = match jitter {
            Spread::None | Spread::Decorrelated(_) => return ceiling,
            Spread::Full => (Duration::ZERO, ceiling),
            Spread::Equal => (part(ceiling, 1 << 31), ceiling),
            Spread::Share { millionths } => {
                let fraction =
                    u64::from(millionths) * u64::from(u32::MAX) / u64::from(Spread::MILLION);
                let reach = part(ceiling, fraction as u32);
                // The range is cut to `max` before the draw, so that waits do not pile up there.
                (ceiling.saturating_sub(reach), backoff.within_max(sum(ceiling, reach)))
            }
        };
        between(low, high)
    }

    /// Which wait comes next since the backoff last started, from 1.
    pub(crate) fn backoff_step(self) -> u32 {
        self.position.saturating_add(1)
    }
}

/// The sum of a call's waits, for `max_total_delay`. In nanoseconds, which keeps a future small.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Waited(Nanoseconds);

impl Waited {
    pub(crate) const NOTHING: Self = Self(0);

    pub(crate) fn add(&mut self, wait: Duration, policy: &Policy) -> Result<(), Reason> {
        if policy.max_total_delay == Duration::MAX {
            return Ok(());
        }
        let total = sum(Duration::from_nanos(self.0), wait);
        self.0 = clock::nanoseconds(total);
        if total <= policy.max_total_delay { Ok(()) } else { Err(Reason::OutOfTime) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::{backoff::Backoff, jitter::Jitter};

    const SECOND: Duration = Duration::from_secs(1);
    const DOUBLING: Policy =
        Policy::new().backoff(Backoff::exponential(SECOND, Duration::from_secs(10)));

    fn seconds(policy: &Policy, schedule: &mut Schedule, paces: &[Pace]) -> Vec<u64> {
        paces.iter().map(|pace| schedule.next_wait(policy, *pace).as_secs()).collect()
    }

    #[test]
    fn each_kind_of_backoff_grows_up_to_its_max() {
        for (backoff, expected) in [
            (Backoff::fixed(2 * SECOND), [2, 2, 2, 2, 2]),
            (Backoff::linear(2 * SECOND, 7 * SECOND), [2, 4, 6, 7, 7]),
            (Backoff::fibonacci(SECOND, 4 * SECOND), [1, 1, 2, 3, 4]),
            (Backoff::exponential(SECOND, 30 * SECOND).factor(3.0), [1, 3, 9, 27, 30]),
        ] {
            let policy = Policy::new().backoff(backoff);
            assert_eq!(seconds(&policy, &mut { Schedule::START }, &[Pace::Ordinary; 5]), expected);
        }
    }

    #[test]
    fn busy_stretches_one_wait_and_a_restart_keeps_the_count() {
        let (mut schedule, paces) = (Schedule::START, [Pace::Busy, Pace::Ordinary, Pace::Busy]);
        assert_eq!(seconds(&DOUBLING, &mut schedule, &paces), [4, 2, 10]);
        schedule.restart_backoff();
        assert!(!schedule.has_retries_left(&DOUBLING));
        assert_eq!(seconds(&DOUBLING, &mut schedule, &[Pace::Ordinary]), [1]);
    }

    #[test]
    fn each_jitter_stays_within_its_range() {
        let fourth = Schedule { position: 3, ..Schedule::START };
        for (policy, from, range) in [
            (DOUBLING.jitter(Jitter::Full), fourth, 0..=8),
            (DOUBLING.jitter(Jitter::Equal), fourth, 4..=8),
            (DOUBLING.jitter_share(0.5), fourth, 4..=10),
            (DOUBLING.jitter(Jitter::Decorrelated), Schedule::START, 1..=3),
        ] {
            let waits = [from; 200].map(|mut from| from.next_wait(&policy, Pace::Ordinary));
            assert!(waits.iter().all(|wait| range.contains(&wait.as_secs())), "{policy:?}");
            assert!(waits.iter().any(|wait| *wait != waits[0]), "{policy:?}");
        }
    }

    #[test]
    fn the_sum_of_the_waits_may_reach_its_limit_and_no_more() {
        let (policy, mut waited) = (DOUBLING.max_total_delay(2 * SECOND), Waited::NOTHING);
        let sums = [(); 3].map(|()| waited.add(SECOND, &policy));
        assert_eq!(sums, [Ok(()), Ok(()), Err(Reason::OutOfTime)]);
    }
}
