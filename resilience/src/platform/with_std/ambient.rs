//! A value that holds while some code runs, on that code's thread only.

use std::cell::Cell;
use std::thread::LocalKey;

/// Declares a constant of the type [`Ambient`].
macro_rules! ambient {
    ($(#[$doc:meta])* $name:ident: $type:ty = $outside:expr) => {
        $(#[$doc])*
        const $name: $crate::platform::ambient::Ambient<$type> = {
            thread_local!(static VALUE: std::cell::Cell<$type> = const { std::cell::Cell::new($outside) });
            $crate::platform::ambient::Ambient(&VALUE)
        };
    };
}
pub(crate) use ambient;

#[derive(Clone, Copy)]
pub(crate) struct Ambient<T: 'static>(pub(crate) &'static LocalKey<Cell<T>>);

impl<T: Copy> Ambient<T> {
    #[inline(always)]
    pub(crate) fn get(self) -> T {
        self.0.get()
    }

    #[inline(always)]
    pub(crate) fn enter(self, inner: impl FnOnce(T) -> T) -> Entered<T> {
        Entered { ambient: self, outer: self.0.with(|value| value.replace(inner(value.get()))) }
    }
}

/// Keeps a value in force until it is dropped. Then the outer one is back, also after a panic.
pub(crate) struct Entered<T: Copy + 'static> {
    ambient: Ambient<T>,
    outer: T,
}

impl<T: Copy> Drop for Entered<T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.ambient.0.with(|value| value.set(self.outer));
    }
}
