//! Random numbers: quick ones for jitter, and unguessable ones for keys.

use rand::rngs::{SmallRng, SysRng};
use rand::{RngExt, TryRng};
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

/// `share` is from 0 to 1.
pub(crate) fn chance(share: f64) -> bool {
    GENERATOR.with_borrow_mut(|generator| generator.random_bool(share))
}

/// Straight from the system, because a generator in memory would repeat its bytes after a fork.
pub(crate) fn unguessable<const LENGTH: usize>() -> Result<[u8; LENGTH], impl std::fmt::Debug> {
    let mut bytes = [0; LENGTH];
    SysRng.try_fill_bytes(&mut bytes).map(|()| bytes)
}

/// A generator whose numbers repeat from run to run.
#[cfg(feature = "test-util")]
pub(crate) struct Seeded(SmallRng);

#[cfg(feature = "test-util")]
impl Seeded {
    pub(crate) fn new(seed: u64) -> Self {
        Self(rand::SeedableRng::seed_from_u64(seed))
    }

    /// Exchanges it with this thread's generator.
    pub(crate) fn swap(&mut self) {
        GENERATOR.with_borrow_mut(|generator| std::mem::swap(generator, &mut self.0));
    }
}
