//! The words that a config is written with.

use crate::policy::jitter::Jitter;

pub(super) const FOREVER: &str = "forever";
/// `Duration::MAX`.
pub(super) const UNLIMITED: &str = "unlimited";

pub(super) const JITTERS: [(&str, Jitter); 4] = [
    ("none", Jitter::None),
    ("full", Jitter::Full),
    ("equal", Jitter::Equal),
    ("decorrelated", Jitter::Decorrelated),
];
