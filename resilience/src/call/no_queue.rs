//! Stands in for `queue.rs` without the `std` feature, which the limits need.

use super::parts::Parts;
use super::settings::Settings;
use crate::guard::lent::Guards;
use crate::guard::protocol::Ending;
use crate::platform::clock::Instant;
use crate::policy::verdict::Verdict;

pub(super) fn has_limits(_: &impl Parts) -> bool {
    false
}

pub(super) fn show_holdings(_: &impl Parts, _: &impl Parts) -> impl Sized {}

pub(super) fn has_waited(_: &impl Parts) -> bool {
    false
}

pub(super) fn begin(_: &Settings<'_>, _: &mut impl Parts, _: Option<Instant>) {}

pub(super) fn ended_at(_: &Settings<'_>, _: &impl Parts) -> Option<Instant> {
    None
}

pub(super) fn record(_: &Settings<'_>, _: &mut impl Parts, _: Ending) {}

pub(super) fn share_hint(_: &Settings<'_>, _: Verdict, _: Guards<'_>) -> bool {
    false
}
