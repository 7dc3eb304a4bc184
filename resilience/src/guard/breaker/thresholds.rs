//! When a breaker opens, and for how long.

use core::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Thresholds {
    /// Failures in a row.
    pub(crate) failures: u32,
    pub(crate) rate: Option<FailureRate>,
    pub(crate) slow: Slow,
    pub(crate) open_for: Duration,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FailureRate {
    pub(crate) rate: f64,
    pub(crate) min_attempts: u32,
    pub(crate) window: Duration,
    /// The window is not written, so it may stretch when attempts are too slow to fill it.
    pub(super) stretches: bool,
}

/// A window that is not written is compared as the value that it has.
impl PartialEq for FailureRate {
    fn eq(&self, other: &Self) -> bool {
        (self.rate, self.min_attempts, self.window)
            == (other.rate, other.min_attempts, other.window)
    }
}

/// From when on an attempt counts as a failure for its time alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slow {
    Never,
    #[cfg(feature = "std")]
    From(Duration),
}

const DEFAULT_WINDOW: Duration = Duration::from_secs(10);
const NANOSECOND: Duration = Duration::from_nanos(1);

impl FailureRate {
    /// Like the other constructors here, it clamps to what a config file can hold.
    pub(crate) const fn new(rate: f64, min_attempts: u32, window: Option<Duration>) -> Self {
        let stretches = window.is_none();
        let window = match window {
            None => DEFAULT_WINDOW,
            Some(Duration::ZERO) => NANOSECOND,
            Some(window) => window,
        };
        // `min` turns NaN into 1.
        Self {
            rate: rate.min(1.0).max(0.0),
            min_attempts: at_least_one(min_attempts),
            window,
            stretches,
        }
    }
}

#[cfg(feature = "std")]
impl Slow {
    pub(crate) const fn from(time: Duration) -> Self {
        match time.as_secs() {
            u64::MAX => Self::Never,
            _ if time.is_zero() => Self::From(NANOSECOND),
            _ => Self::From(time),
        }
    }
}

const fn at_least_one(count: u32) -> u32 {
    if count == 0 { 1 } else { count }
}

impl Thresholds {
    pub(crate) const fn new(failures: u32, open_for: Duration) -> Self {
        Self { failures: at_least_one(failures), rate: None, slow: Slow::Never, open_for }
    }

    /// Whether the breaker has a use for how long each attempt ran.
    pub(super) fn need_time(&self) -> bool {
        self.slow != Slow::Never || self.rate.is_some_and(|rate| rate.stretches)
    }
}
