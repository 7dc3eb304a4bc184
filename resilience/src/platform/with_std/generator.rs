//! Random numbers from the system: a seed for each thread's generator, and unguessable bytes.

use rand::TryRng;
use rand::rngs::{SmallRng, SysRng};
use std::cell::RefCell;

thread_local! {
    // Not `rand::rng()`, which allocates and brings in a cipher.
    static GENERATOR: RefCell<SmallRng> = RefCell::new(rand::make_rng());
}

#[inline]
pub(crate) fn with<T>(draw: impl FnOnce(&mut SmallRng) -> T) -> T {
    GENERATOR.with_borrow_mut(draw)
}

/// The system's seed is at least as good as any that a user has.
#[cfg(feature = "embassy-time-05")]
pub(crate) fn seed(_: u64) {}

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
