//! Inputs for property tests, with a leaning towards the edges.

use rand::seq::IndexedRandom;
use rand::{RngExt, rngs::SmallRng};
use resilience::{Backoff, Jitter, Policy};
use std::time::Duration;

const JITTERS: [Jitter; 4] = [Jitter::None, Jitter::Full, Jitter::Equal, Jitter::Decorrelated];

pub fn any_duration(random: &mut SmallRng) -> Duration {
    match random.random_range(0..8) {
        0 => Duration::ZERO,
        1 => Duration::MAX,
        2 => Duration::from_secs(random.random()),
        _ => Duration::from_nanos(random.random::<u64>() >> random.random_range(0..64)),
    }
}

/// A policy, and the cap on its waits.
pub fn any_policy(random: &mut SmallRng) -> (Policy, Duration) {
    let factors = [f64::NAN, f64::INFINITY, f64::MAX, -2.0, 0.0, 0.5, 1.0, 1.000_001, 1.7, 1e9];
    let (base, max) = (any_duration(random), any_duration(random));
    let backoff = match random.random_range(0..5) {
        0 => Backoff::fixed(max),
        1 => Backoff::linear(base, max),
        2 => Backoff::fibonacci(base, max),
        3 => Backoff::exponential(base, max),
        _ => Backoff::exponential(base, max).factor(*factors.choose(random).unwrap()),
    };
    let policy = Policy::new().backoff(backoff).jitter(*JITTERS.choose(random).unwrap());
    (policy.retries(*[0, 1, 200, u32::MAX].choose(random).unwrap()), max)
}
