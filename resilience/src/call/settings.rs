use crate::platform::clock::{Clock, Instant};
use crate::policy::settings::Policy;
use std::time::Duration;

/// What a call's options say.
///
/// Each step is lent these anew and the call keeps none, so constants take no room in its future.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub name: &'static str,
    pub policy: &'a Policy,
    pub timeout: Duration,
    pub deadline: Duration,
    pub queue_timeout: Duration,
    /// `deadline` or `queue_timeout` is written, so the call can make an error of a limit's refusal.
    pub queue_can_refuse: bool,
    pub has_idempotency_key: bool,
    /// A hook is told how long each attempt ran.
    pub reports_elapsed: bool,
    pub is_blocking: bool,
}

impl Settings<'_> {
    pub const DEFAULT: Self = Self {
        name: "",
        policy: &Policy::new(),
        timeout: Duration::MAX,
        deadline: Duration::MAX,
        queue_timeout: Duration::MAX,
        queue_can_refuse: false,
        has_idempotency_key: false,
        reports_elapsed: false,
        is_blocking: false,
    };

    #[inline]
    pub(super) fn now(&self) -> Instant {
        self.clock().now()
    }

    #[inline]
    pub(super) fn clock(&self) -> Clock {
        if self.is_blocking { Clock::System } else { Clock::Timer }
    }

    #[inline]
    pub(super) fn limits_call_time(&self) -> bool {
        is_limit(self.policy.max_elapsed) || is_limit(self.deadline)
    }

    #[inline]
    pub(super) fn needs_attempt_time(&self) -> bool {
        self.reports_elapsed || is_limit(self.policy.reset_after)
    }
}

#[inline]
fn is_limit(duration: Duration) -> bool {
    duration.as_secs() != u64::MAX
}
