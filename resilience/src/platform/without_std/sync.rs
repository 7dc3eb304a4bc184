//! What calls share between tasks, interrupts and cores.

use core::cell::RefCell;
use core::sync::atomic::Ordering;

pub use once_cell::sync::OnceCell as OnceLock;

pub(crate) struct Mutex<T>(critical_section::Mutex<RefCell<T>>);

impl<T> Mutex<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(critical_section::Mutex::new(RefCell::new(value)))
    }
}

pub(crate) fn locked<T, R>(mutex: &Mutex<T>, work: impl FnOnce(&mut T) -> R) -> R {
    critical_section::with(|section| work(&mut mutex.0.borrow_ref_mut(section)))
}

/// Not `portable-atomic`'s. On a chip with only 32-bit atomics that takes a spin lock, on which an
/// interrupt would wait for ever.
pub(crate) struct AtomicU64(Mutex<u64>);

impl AtomicU64 {
    pub(crate) const fn new(value: u64) -> Self {
        Self(Mutex::new(value))
    }

    pub(crate) fn load(&self, _: Ordering) -> u64 {
        locked(&self.0, |value| *value)
    }

    pub(crate) fn store(&self, new: u64, _: Ordering) {
        locked(&self.0, |value| *value = new);
    }

    pub(crate) fn fetch_update(
        &self,
        _: Ordering,
        _: Ordering,
        mut update: impl FnMut(u64) -> Option<u64>,
    ) -> Result<u64, u64> {
        locked(&self.0, |value| {
            update(*value).map(|new| core::mem::replace(value, new)).ok_or(*value)
        })
    }
}

impl core::fmt::Debug for AtomicU64 {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.load(Ordering::Relaxed).fmt(formatter)
    }
}
