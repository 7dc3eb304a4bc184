//! [`Policy`](crate::Policy) in a config file.
//!
//! Users keep these files: whatever one release writes or reads, every later one must read alike.

mod read;
mod scalar;
mod write;

use crate::Jitter;

const FOREVER: &str = "forever";
/// `Duration::MAX`.
const UNLIMITED: &str = "unlimited";

const JITTERS: [(&str, Jitter); 4] = [
    ("none", Jitter::None),
    ("full", Jitter::Full),
    ("equal", Jitter::Equal),
    ("decorrelated", Jitter::Decorrelated),
];
