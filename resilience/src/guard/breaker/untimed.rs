//! Stands in for `timed.rs` without the `std` feature. With no allocator, no breaker is timed.

use super::circuit_breaker::CircuitBreaker;
use super::core::Core;
use super::permit::Permit;
use super::thresholds::Thresholds;
use crate::guard::protocol::{Change, Health, Refusal};
use crate::platform::clock::Instant;

pub(super) struct IfTimed;
pub(super) enum Timed {}
pub(super) enum Watch {}

impl IfTimed {
    pub(super) const fn new() -> Self {
        Self
    }

    pub(super) fn get(&self, _: &Thresholds) -> Option<&Timed> {
        None
    }

    pub(super) fn admit_without_lock(&self, _: &mut Permit, _: &'static str, _: Instant) -> bool {
        false
    }
}

impl Timed {
    pub(super) fn core(&self) -> &Core {
        match *self {}
    }

    pub(super) fn thresholds(&self) -> Thresholds {
        match *self {}
    }

    pub(super) fn admit(&self, _: &mut Permit, _: &'static str) -> Result<Change, Refusal> {
        match *self {}
    }
}

impl Watch {
    pub(super) fn stop(&mut self) {}

    pub(super) fn record(&self, _: &mut Permit, _: Health, _: Option<Instant>) -> Change {
        match *self {}
    }

    pub(super) fn record_drop(self, _: &mut Permit) {}
}

#[diagnostic::on_unimplemented(
    message = "a breaker's `slow` needs the `std` feature of `resilience`",
    label = "use `timeout` to fail a slow attempt"
)]
pub trait NeedsStd: Copy {}

impl CircuitBreaker {
    /// Needs the `std` feature.
    #[must_use]
    pub const fn slow(self, _from: impl NeedsStd) -> Self {
        self
    }
}
