use crate::dependency::using::Using;
use crate::observe::Subject;
use crate::platform::clock::{Clock, Instant};
use crate::policy::settings::Policy;
use core::time::Duration;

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
    pub when_open: WhenOpen,
    pub dependency: Option<&'a Using>,
    pub has_idempotency_key: bool,
    /// A hook is told how long each attempt ran.
    pub reports_elapsed: bool,
    pub is_blocking: bool,
}

/// What a call does when its breaker is open.
#[derive(Clone, Copy)]
pub enum WhenOpen {
    GiveUp,
    Wait,
    Retry,
}

impl Settings<'_> {
    pub const DEFAULT: Self = Self {
        name: "",
        policy: &Policy::new(),
        timeout: Duration::MAX,
        deadline: Duration::MAX,
        queue_timeout: Duration::MAX,
        queue_can_refuse: false,
        when_open: WhenOpen::GiveUp,
        dependency: None,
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
    pub(super) fn subject(&self) -> Option<&Subject> {
        self.dependency.map(Using::subject)
    }

    /// The dependency, if its calls are measured.
    #[inline]
    pub(super) fn measured(&self) -> Option<&Using> {
        self.dependency.filter(|_| cfg!(feature = "metrics"))
    }

    #[inline]
    pub(super) fn limits_call_time(&self) -> bool {
        is_limit(self.policy.max_elapsed) || is_limit(self.deadline)
    }

    #[inline]
    pub(super) fn needs_attempt_time(&self) -> bool {
        self.reports_elapsed || is_limit(self.policy.reset_after) || self.measured().is_some()
    }
}

#[inline]
fn is_limit(duration: Duration) -> bool {
    duration.as_secs() != u64::MAX
}
