//! Failures and delays on purpose, to see how a program copes.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Faults {
    pub(crate) fail: f64,
    pub(crate) slow: f64,
    pub(crate) delay: Duration,
}

impl Faults {
    pub(crate) const NONE: Self = Self::new(0.0, 0.0, Duration::ZERO);

    pub(crate) const fn new(fail: f64, slow: f64, delay: Duration) -> Self {
        // `max` turns NaN into 0.
        Self { fail: fail.max(0.0).min(1.0), slow: slow.max(0.0).min(1.0), delay }
    }
}
