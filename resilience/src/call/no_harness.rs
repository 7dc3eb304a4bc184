//! Stands in for `harness.rs` without the `test-util` feature.

use crate::event::{GiveUp, Retry};
use core::time::Duration;

#[inline]
pub(super) fn forbids_retry_after(_attempts: u32) -> bool {
    false
}

#[inline]
pub(super) fn retry(_: &Retry) -> Option<Duration> {
    None
}

#[inline]
pub(super) fn shortened(wait: Duration) -> Duration {
    wait
}

#[inline]
pub(super) fn give_up(_: &GiveUp) {}
