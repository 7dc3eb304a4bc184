//! The words that a config is written with.

use crate::guard::breaker::WhenOpen;
use crate::policy::jitter::Jitter;

pub(super) const FOREVER: &str = "forever";
/// `Duration::MAX`.
pub(super) const UNLIMITED: &str = "unlimited";

pub(super) const OFF: &str = "off";
pub(super) const ADAPTIVE: &str = "adaptive";

pub(super) const JITTERS: [(&str, Jitter); 4] = [
    ("none", Jitter::None),
    ("full", Jitter::Full),
    ("equal", Jitter::Equal),
    ("decorrelated", Jitter::Decorrelated),
];

pub(super) const WHEN_OPEN: [(&str, WhenOpen); 3] =
    [("give_up", WhenOpen::GiveUp), ("wait", WhenOpen::Wait), ("retry", WhenOpen::Retry)];
