use super::backoff::Backoff;
use super::jitter::Jitter;
use super::settings::Policy;
use crate::platform::random;
use std::time::Duration;

/// How far one call has come in its policy's sequence of waits.
///
/// Every retrying future holds one, so it is kept to eight bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    retries_used: u32,
    /// The number of waits so far or, under decorrelated jitter, the bits of the previous wait as
    /// `f32` seconds. Zero is the start in both readings.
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

    pub(crate) fn restart_backoff(&mut self) {
        self.position = 0;
    }

    /// Uses up one retry and returns the wait before it.
    #[inline]
    pub(crate) fn next_wait(&mut self, policy: &Policy, pace: Pace) -> Duration {
        self.retries_used = self.retries_used.saturating_add(1);
        let (backoff, jitter) = (policy.effective_backoff(), policy.effective_jitter());
        let mut ceiling = match jitter {
            Jitter::Decorrelated => self.next_decorrelated(backoff),
            _ => self.next_ceiling(backoff),
        };
        if pace == Pace::Busy {
            ceiling = backoff.when_busy(ceiling);
        }
        match jitter {
            Jitter::None | Jitter::Decorrelated => ceiling,
            Jitter::Full => random::between(Duration::ZERO, ceiling),
            Jitter::Equal => random::between(ceiling / 2, ceiling),
        }
    }

    #[inline]
    fn next_ceiling(&mut self, backoff: &Backoff) -> Duration {
        let step = self.position;
        self.position = step.saturating_add(1);
        backoff.ceiling(step)
    }

    #[inline(never)]
    fn next_decorrelated(&mut self, backoff: &Backoff) -> Duration {
        let previous = Duration::try_from_secs_f32(f32::from_bits(self.position))
            .unwrap_or(Duration::MAX)
            .max(backoff.base);
        let wait = random::between(backoff.base, previous.saturating_mul(3)).min(backoff.max);
        self.position = wait.as_secs_f32().to_bits();
        wait
    }
}
