//! Keeps threads from writing to the same reference count.
//!
//! Cloning one `Arc` on several cores moves its count between their caches, which can take longer than
//! the rest of a call. So threads are dealt into a few lanes, and each lane has a count of its own.

use crate::platform::sync::Arc;
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const LANES: usize = 4;

#[repr(align(64))]
struct OwnCacheLine<T>(T);

/// One value for each lane.
pub(crate) struct Lanes<T>([OwnCacheLine<T>; LANES]);

impl<T> Lanes<T> {
    pub(crate) fn new(make: impl Fn() -> T) -> Self {
        Self(std::array::from_fn(|_| OwnCacheLine(make())))
    }

    #[inline]
    pub(crate) fn of_this_thread(&self) -> &T {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static NUMBER: usize = THREADS.fetch_add(1, Relaxed));
        &self.0[NUMBER.with(|number| number % LANES)].0
    }

    pub(crate) fn all(&self) -> [&T; LANES] {
        self.0.each_ref().map(|lane| &lane.0)
    }
}

/// Keeps a shared value alive, with a reference count of its own.
pub(crate) struct Hold<T>(Arc<(Arc<T>, Padding)>);

/// Fills a cache line with the counts and the pointer. Aligning it instead would take two lines.
type Padding = [u64; 5];

impl<T> Hold<T> {
    pub(crate) fn new(value: &Arc<T>) -> Self {
        Self(Arc::new((Arc::clone(value), Padding::default())))
    }

    pub(crate) fn has_clones(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl<T> Clone for Hold<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Hold<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.0
    }
}
