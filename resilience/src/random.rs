//! The random numbers behind jitter. They spread load and keep no secret.

use rand::{RngExt, rngs::SmallRng};
use std::{cell::RefCell, time::Duration};

thread_local! {
    // Not `rand::rng()`, which allocates and brings in a cipher.
    static GENERATOR: RefCell<SmallRng> = RefCell::new(rand::make_rng());
}

/// Draws uniformly from `low..=high`.
#[inline]
pub(crate) fn between(low: Duration, high: Duration) -> Duration {
    GENERATOR.with_borrow_mut(|generator| match u64::try_from(high.as_nanos()) {
        // Drawing an integer takes a fraction of the work of drawing a `Duration`.
        Ok(high) => Duration::from_nanos(generator.random_range(low.as_nanos() as u64..=high)),
        Err(_) => generator.random_range(low..=high),
    })
}

/// Exchanges this thread's generator with `other`.
#[cfg(feature = "test-util")]
pub(crate) fn swap_generator(other: &mut SmallRng) {
    GENERATOR.with_borrow_mut(|generator| std::mem::swap(generator, other));
}
