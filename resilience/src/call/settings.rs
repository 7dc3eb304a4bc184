use crate::observe::Subject;
use crate::platform::clock::{self, Clock, Instant};
use crate::policy::settings::Policy;
use core::time::Duration;

/// What a call's options say. A time limit that is not set is `Duration::MAX`.
///
/// Each step borrows these anew and the call keeps none, so constants take no room in its future.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub name: &'static str,
    /// What the call is made to, for logs and metrics.
    pub subject: Option<&'a Subject>,
    pub policy: &'a Policy,
    pub timeout: Duration,
    pub deadline: Duration,
    pub queue_timeout: Duration,
    /// The call can wait in a queue and can make an error of a refusal. So the deadline of an
    /// enclosing call may refuse its attempts too.
    pub queue_can_refuse: bool,
    /// The calls inside this one must not retry.
    pub single_layer: bool,
    /// This call must not retry, because it is part of an attempt that will be retried as a whole.
    pub is_part_of_attempt: bool,
    pub has_idempotency_key: bool,
    /// A hook or a metric is told how long each attempt ran.
    pub reports_elapsed: bool,
    pub is_blocking: bool,
}

impl Settings<'_> {
    pub const DEFAULT: Self = Self {
        name: "",
        subject: None,
        policy: &Policy::new(),
        timeout: Duration::MAX,
        deadline: Duration::MAX,
        queue_timeout: Duration::MAX,
        queue_can_refuse: false,
        single_layer: false,
        is_part_of_attempt: false,
        has_idempotency_key: false,
        reports_elapsed: false,
        is_blocking: false,
    };

    #[inline]
    pub(crate) fn now(&self) -> Instant {
        self.clock().now()
    }

    #[inline]
    pub(crate) fn clock(&self) -> Clock {
        if self.is_blocking { Clock::System } else { Clock::Timer }
    }

    #[inline]
    pub(super) fn needs_attempt_time(&self) -> bool {
        self.reports_elapsed || clock::is_limit(self.policy.reset_after)
    }
}
