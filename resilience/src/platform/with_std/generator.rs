//! Random numbers from the system: a seed for each thread's generator, and unguessable bytes.

use fastrand::Rng;
use std::cell::RefCell;

thread_local! {
    // Not fastrand's own, whose seed is only the time and the thread's number, which a fleet may share.
    static GENERATOR: RefCell<Rng> = RefCell::new(Rng::with_seed(u64::from_le_bytes(unguessable())));
}

pub(crate) fn with<T>(draw: impl FnOnce(&mut Rng) -> T) -> T {
    GENERATOR.with_borrow_mut(draw)
}

/// The system's seed is at least as good as any that a user has.
#[cfg(feature = "embassy-time-05")]
pub(crate) fn seed(_: u64) {}

/// Straight from the system, because a generator in memory would repeat its bytes after a fork.
pub(crate) fn unguessable<const LENGTH: usize>() -> [u8; LENGTH] {
    let mut bytes = [0; LENGTH];
    // Not `expect`: the code that formats getrandom's error adds 12 kB to a wasm module.
    assert!(getrandom::fill(&mut bytes).is_ok(), "the system gives no random bytes");
    bytes
}

/// A generator whose numbers repeat from run to run.
#[cfg(feature = "test-util")]
pub(crate) struct Seeded(Rng);

#[cfg(feature = "test-util")]
impl Seeded {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    /// Exchanges it with this thread's generator.
    pub(crate) fn swap(&mut self) {
        GENERATOR.with_borrow_mut(|generator| std::mem::swap(generator, &mut self.0));
    }
}
