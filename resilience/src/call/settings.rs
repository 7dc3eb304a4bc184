use crate::context::enclosing::Enclosing;
use crate::observe::{Method, Subject};
use crate::platform::clock::{self, Clock, Instant};
use crate::policy::settings::Policy;
use core::time::Duration;

/// What a call's options say. A time limit that is not set is `Duration::MAX`.
///
/// Each step borrows these anew and the call keeps none, so constants take no room in its future.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub name: &'static str,
    pub method: Method,
    /// Tells the calls of one function from those of another.
    pub operation: &'a str,
    /// What the call is made to, for logs and metrics.
    pub subject: Option<&'a Subject>,
    pub policy: &'a Policy,
    pub timeout: Duration,
    /// Nobody has written the timeout, which is a dependency's default.
    pub has_default_timeout: bool,
    pub deadline: Duration,
    pub queue_timeout: Duration,
    /// The call can wait in a queue and can make an error of a refusal. So the deadline of an
    /// enclosing call may refuse its attempts too.
    pub queue_can_refuse: bool,
    /// The call can wait in a queue and can make an error, though perhaps only of a timeout.
    pub can_be_refused: bool,
    /// A guard acts on a `Retry-After`, so the others do not also count it as a failure.
    pub heeds_hints: bool,
    /// The calls inside this one must not retry.
    pub single_layer: bool,
    /// This call and those inside it are background work.
    pub background: bool,
    /// This call must not retry, because it is part of an attempt that will be retried as a whole.
    pub is_part_of_attempt: bool,
    pub has_idempotency_key: bool,
    /// A hook or a metric is told how long each attempt ran.
    pub reports_elapsed: bool,
    pub is_blocking: bool,
}

#[cfg(feature = "limits")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct OperationId(u64);

impl Settings<'_> {
    pub const DEFAULT: Self = Self {
        name: "",
        method: Method::NONE,
        operation: "",
        subject: None,
        policy: &Policy::new(),
        timeout: Duration::MAX,
        has_default_timeout: false,
        deadline: Duration::MAX,
        queue_timeout: Duration::MAX,
        queue_can_refuse: false,
        can_be_refused: false,
        heeds_hints: false,
        single_layer: false,
        background: false,
        is_part_of_attempt: false,
        has_idempotency_key: false,
        reports_elapsed: false,
        is_blocking: false,
    };

    /// The FNV-1a hash of `operation`. A guard needs it only for a call that waits, or after a failure.
    #[cfg(feature = "limits")]
    pub(crate) fn operation_id(&self) -> OperationId {
        let add = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        OperationId(self.operation.bytes().fold(0xcbf2_9ce4_8422_2325, add))
    }

    #[inline]
    pub(crate) fn is_background(&self) -> bool {
        self.background || Enclosing::marks_background()
    }

    /// Nothing of its own ends the call, so it is a loop that enclosing calls leave alone.
    pub(crate) fn is_endless(&self) -> bool {
        self.policy.is_endless() && !clock::is_limit(self.deadline)
    }

    pub(crate) fn now(&self) -> Instant {
        self.clock().now()
    }

    pub(crate) fn clock(&self) -> Clock {
        if self.is_blocking { Clock::System } else { Clock::Timer }
    }

    pub(super) fn needs_attempt_time(&self) -> bool {
        self.reports_elapsed || clock::is_limit(self.policy.reset_after)
    }
}
