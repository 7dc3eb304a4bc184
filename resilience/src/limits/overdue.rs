//! What an attempt that got no response says about the service.

use super::tuning::{FAIR_CHANCE, LATE_TIMEOUT, OVERDUE};
use crate::platform::clock::TIMER_SLACK;
use std::time::Duration;

/// It ran far longer than usual. This is how a timeout looks that its caller or HTTP client has set.
pub(crate) fn is_overdue(ran_for: Duration, usual: Duration) -> bool {
    ran_for >= FAIR_CHANCE && ran_for.div_duration_f64(usual) > OVERDUE
}

/// It outlived its timeout, so it was not being polled or its process was frozen.
pub(crate) fn was_neglected(ran_for: Duration, timeout: Duration) -> bool {
    ran_for.saturating_sub(TIMER_SLACK).div_duration_f64(timeout) > LATE_TIMEOUT
}
