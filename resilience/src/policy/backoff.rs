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
    Exponential { factor: f64 },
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
        let factor = Self::DEFAULT_FACTOR;
        Self::new(Growth::Exponential { factor }, base, max)
    }

    /// Makes an exponential backoff grow by `factor` in place of 2. Other kinds ignore it.
    ///
    /// A factor below 1, or NaN, counts as 1.
    #[must_use]
    pub const fn factor(mut self, factor: f64) -> Self {
        if let Growth::Exponential { .. } = self.growth {
            let factor = factor.max(1.0).min(f64::MAX);
            self.growth = Growth::Exponential { factor };
        }
        self
    }

    #[inline]
    const fn new(growth: Growth, base: Duration, max: Duration) -> Self {
        let base = if max.checked_sub(base).is_some() { base } else { max };
        Self { growth, base, max }
    }

    /// The longest wait after `step` earlier ones.
    #[inline]
    pub(crate) fn ceiling(&self, step: u32) -> Duration {
        let grown = match self.growth {
            _ if step == 0 => self.base,
            Growth::Fixed => self.base,
            Growth::Linear => self.base.saturating_mul(step.saturating_add(1)),
            Growth::Fibonacci => self.fibonacci_term(step),
            // The usual case, in a fraction of the instructions that floats take.
            Growth::Exponential { factor: 2.0 } if step < u32::BITS => {
                self.base.saturating_mul(1 << step)
            }
            Growth::Exponential { factor } => scale(self.base, power(factor, step)),
        };
        grown.min(self.max)
    }

    /// The wait that replaces `ordinary` when the service has asked for less traffic.
    pub(crate) fn when_busy(&self, ordinary: Duration) -> Duration {
        self.within_max(ordinary.saturating_mul(Self::BUSY_FACTOR))
    }

    pub(crate) fn within_max(&self, wait: Duration) -> Duration {
        match self.growth {
            // The only kind that has no `max` of the user's.
            Growth::Fixed => wait,
            _ => wait.min(self.max),
        }
    }

    fn fibonacci_term(&self, step: u32) -> Duration {
        let (mut previous, mut current) = (Duration::ZERO, self.base);
        for _ in 0..step {
            if current.is_zero() || current >= self.max {
                break;
            }
            (previous, current) = (current, current.saturating_add(previous));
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

/// `Duration::mul_f64` that saturates in place of panicking.
fn scale(duration: Duration, factor: f64) -> Duration {
    if duration.is_zero() {
        return duration;
    }
    let scaled = Duration::try_from_secs_f64(duration.as_secs_f64() * factor);
    // The factor is at least 1, but a long duration loses digits as a float.
    scaled.map_or(Duration::MAX, |scaled| scaled.max(duration))
}
