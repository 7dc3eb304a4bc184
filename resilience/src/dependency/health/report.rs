//! What an operation is told about an attempt that has ended.

use super::run::Number;
use crate::dependency::config::{DependencyConfig, Opening};
use crate::platform::clock::Instant;
use std::time::Duration;

/// Which of the rules are left to tune themselves.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) breaker: bool,
    pub(crate) quota: bool,
}

impl Rules {
    pub(crate) fn of(config: &DependencyConfig) -> Self {
        let breaker = matches!(config.breaker, Opening::Adaptive);
        Self { breaker, quota: config.shares_retry_after != Some(false) }
    }
}

/// What an attempt says about its operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Success,
    Failure,
    /// No attempt that was sent before it can still be pending.
    Timeout,
    /// With the hint, or zero.
    Busy(Duration),
    Nothing,
}

/// An attempt's numbers in the runs of its operation, if that was being watched.
#[derive(Clone, Copy, Default)]
pub(crate) struct Numbers {
    pub(super) watch: u64,
    pub(super) for_breaker: Option<Number>,
    pub(super) for_quota: Option<Number>,
}

#[derive(Clone, Copy)]
pub(crate) struct Report {
    pub(crate) sign: Sign,
    pub(crate) numbers: Numbers,
    pub(crate) sent: Instant,
    pub(crate) is_first: bool,
    pub(crate) is_probe: bool,
}
