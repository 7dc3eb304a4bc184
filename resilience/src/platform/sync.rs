//! What the guards share between threads. The model checks put loom's versions here.

pub use std::sync::OnceLock;
pub(crate) use std::sync::atomic::AtomicU64;
pub(crate) use std::sync::{Arc, Mutex, MutexGuard};

/// No user code runs under a guard's lock, so poisoned state is still whole.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
