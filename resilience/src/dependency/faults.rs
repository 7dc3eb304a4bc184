//! Failures and delays on purpose, to see how a program copes.

use crate::platform::random;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Faults {
    pub(crate) fail: f64,
    pub(crate) slow: f64,
    pub(crate) delay: Duration,
}

/// What happens to one attempt.
#[derive(Clone, Copy, Default)]
pub struct Fault {
    pub(crate) delay: Option<Duration>,
    pub(crate) fails: bool,
}

impl Faults {
    pub(crate) const NONE: Self = Self::new(0.0, 0.0, Duration::ZERO);

    pub(crate) const fn new(fail: f64, slow: f64, delay: Duration) -> Self {
        // `max` turns NaN into 0.
        Self { fail: fail.max(0.0).min(1.0), slow: slow.max(0.0).min(1.0), delay }
    }

    #[inline]
    pub(super) fn draw(&self) -> Fault {
        if !cfg!(feature = "fault-injection") {
            return Fault::default();
        }
        let happens = |share| share > 0.0 && random::chance(share);
        Fault { delay: happens(self.slow).then_some(self.delay), fails: happens(self.fail) }
    }
}
