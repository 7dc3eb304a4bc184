use super::arithmetic::{sum, times};
use super::linked::Linked;
use crate::platform::power;
use core::time::Duration;

/// How the wait grows from one retry to the next.
///
/// A backoff gives each retry a *ceiling*, and [`Jitter`](crate::Jitter) picks a random wait from it.
/// Arithmetic saturates, and a first wait above `max` is cut to `max`.
///
/// ```
/// use resilience::{Backoff, Policy};
/// use std::time::Duration;
///
/// let backoff = Backoff::exponential(Duration::from_millis(100), Duration::from_secs(1));
/// let waits = Policy::new().retries(5).backoff(backoff).delays();
/// assert!(waits.map(|wait| wait.as_millis()).eq([100, 200, 400, 800, 1000]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backoff {
    pub(crate) growth: Growth,
    pub(crate) base: Duration,
    pub(crate) max: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Growth {
    Fixed,
    Linear,
    Fibonacci,
    Doubling,
    /// Any factor but 2.
    ByFactor(f64, Linked<fn(Duration, f64, u32) -> Duration>),
}

impl Backoff {
    pub(crate) const DEFAULT: Self =
        Self::exponential(Duration::from_millis(100), Duration::from_secs(10));
    pub(crate) const DEFAULT_FACTOR: f64 = 2.0;
    const BUSY_FACTOR: u32 = 4;

    /// Retries at once. Other tasks still get a turn between attempts.
    #[must_use]
    pub const fn none() -> Self {
        Self::fixed(Duration::ZERO)
    }

    /// Waits `delay` before every retry.
    #[must_use]
    pub const fn fixed(delay: Duration) -> Self {
        Self::new(Growth::Fixed, delay, delay)
    }

    /// Waits `step` times 1, 2, 3, 4... up to `max`.
    #[must_use]
    pub const fn linear(step: Duration, max: Duration) -> Self {
        Self::new(Growth::Linear, step, max)
    }

    /// Waits `base` times 1, 1, 2, 3, 5... up to `max`.
    #[must_use]
    pub const fn fibonacci(base: Duration, max: Duration) -> Self {
        Self::new(Growth::Fibonacci, base, max)
    }

    /// Waits `base` times 1, 2, 4, 8... up to `max`.
    #[must_use]
    pub const fn exponential(base: Duration, max: Duration) -> Self {
        Self::new(Growth::Doubling, base, max)
    }

    /// Makes an exponential backoff grow by `factor` in place of 2. Other kinds ignore it.
    ///
    /// A factor below 1, or NaN, counts as 1.
    #[must_use]
    pub const fn factor(mut self, factor: f64) -> Self {
        if let Growth::Doubling | Growth::ByFactor(..) = self.growth {
            self.growth = match factor.max(1.0).min(f64::MAX) {
                Self::DEFAULT_FACTOR => Growth::Doubling,
                factor => Growth::ByFactor(factor, Linked(grow)),
            };
        }
        self
    }

    const fn new(growth: Growth, base: Duration, max: Duration) -> Self {
        let base = if max.checked_sub(base).is_some() { base } else { max };
        Self { growth, base, max }
    }

    /// The longest wait after `step` earlier ones.
    pub(crate) fn ceiling(&self, step: u32) -> Duration {
        let grown = match self.growth {
            Growth::Fixed => self.base,
            Growth::Linear => times(self.base, step.saturating_add(1)),
            Growth::Fibonacci | Growth::Doubling => self.sum_of_earlier(step),
            Growth::ByFactor(factor, Linked(grow)) => grow(self.base, factor, step),
        };
        grown.min(self.max)
    }

    /// The wait that replaces `ordinary` when the service has asked for less traffic.
    pub(crate) fn when_busy(&self, ordinary: Duration) -> Duration {
        self.within_max(times(ordinary, Self::BUSY_FACTOR))
    }

    pub(crate) fn within_max(&self, wait: Duration) -> Duration {
        match self.growth {
            // The only kind that has no `max` of the user's.
            Growth::Fixed => wait,
            _ => wait.min(self.max),
        }
    }

    /// Each term adds the one before it, or itself for doubling. Any `max` is reached within 140 steps.
    fn sum_of_earlier(&self, step: u32) -> Duration {
        let (mut previous, mut current) = (Duration::ZERO, self.base);
        for _ in 0..step {
            if current.is_zero() || current >= self.max {
                break;
            }
            let added = if let Growth::Doubling = self.growth { current } else { previous };
            (previous, current) = (current, sum(current, added));
        }
        current
    }
}

impl Default for Backoff {
    /// Exponential from 100 ms to 10 s.
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Multiplies `base` by `factor` for each step. Unlike `Duration::mul_f64`, it saturates.
fn grow(base: Duration, factor: f64, step: u32) -> Duration {
    if base.is_zero() || step == 0 {
        return base;
    }
    let grown = Duration::try_from_secs_f64(base.as_secs_f64() * power(factor, step));
    // The factor is at least 1, but a long duration loses digits as a float.
    grown.map_or(Duration::MAX, |grown| grown.max(base))
}
