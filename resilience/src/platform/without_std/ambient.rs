//! A value that holds while some code runs. There is one for the whole chip, so an interrupt or a
//! second core sees it too.

use super::sync::{Mutex, locked};

/// Declares a constant of the type [`Ambient`].
macro_rules! ambient {
    ($(#[$doc:meta])* $name:ident: $type:ty = $outside:expr) => {
        $(#[$doc])*
        const $name: $crate::platform::ambient::Ambient<$type> = {
            use $crate::platform::ambient::{Ambient, Slot};
            static SLOT: Slot<$type> = Slot::new($outside);
            Ambient(&SLOT)
        };
    };
}
pub(crate) use ambient;

#[derive(Clone, Copy)]
pub(crate) struct Ambient<T: 'static>(pub(crate) &'static Slot<T>);

pub(crate) struct Slot<T> {
    outside: T,
    /// The value, and how many have entered and not left.
    current: Mutex<(T, u32)>,
}

impl<T: Copy> Slot<T> {
    pub(crate) const fn new(outside: T) -> Self {
        Self { outside, current: Mutex::new((outside, 0)) }
    }
}

impl<T: Copy> Ambient<T> {
    pub(crate) fn get(self) -> T {
        locked(&self.0.current, |(value, _)| *value)
    }

    /// Changes the value until the innermost [`enter`](Self::enter) ends.
    pub(crate) fn set(self, value: T) {
        locked(&self.0.current, |(current, _)| *current = value);
    }

    pub(crate) fn enter(self, inner: impl FnOnce(T) -> T) -> Entered<T> {
        let outer = locked(&self.0.current, |(value, depth)| {
            *depth += 1;
            core::mem::replace(value, inner(*value))
        });
        Entered { slot: self.0, outer }
    }
}

/// Keeps a value in force until it is dropped.
pub(crate) struct Entered<T: Copy + 'static> {
    slot: &'static Slot<T>,
    outer: T,
}

impl<T: Copy> Drop for Entered<T> {
    /// Two cores may leave in the order that they entered. The last one must not then put back the
    /// other's deadline, which would stay for ever.
    fn drop(&mut self) {
        locked(&self.slot.current, |(value, depth)| {
            *depth -= 1;
            *value = if *depth == 0 { self.slot.outside } else { self.outer };
        });
    }
}
