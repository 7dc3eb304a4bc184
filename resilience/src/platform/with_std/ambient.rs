//! A value that holds while some code runs, on that code's thread only.

use std::cell::{Cell, RefCell};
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
    pub(crate) fn get(self) -> T {
        self.0.get()
    }

    /// Changes the value until the innermost [`enter`](Self::enter) ends.
    pub(crate) fn set(self, value: T) {
        self.0.set(value);
    }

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
    fn drop(&mut self) {
        self.ambient.0.with(|value| value.set(self.outer));
    }
}

/// Declares a constant of the type [`Nesting`].
macro_rules! nesting {
    ($(#[$doc:meta])* $name:ident: $type:ty) => {
        $(#[$doc])*
        const $name: $crate::platform::ambient::Nesting<$type> = {
            $crate::platform::ambient::ambient!(INNERMOST: Option<$type> = None);
            thread_local!(static FURTHER_OUT: std::cell::RefCell<Vec<$type>> = const { std::cell::RefCell::new(Vec::new()) });
            $crate::platform::ambient::Nesting { innermost: INNERMOST, further_out: &FURTHER_OUT }
        };
    };
}
pub(crate) use nesting;

/// An [`Ambient`] whose outer values stay visible. A single level allocates nothing.
#[derive(Clone, Copy)]
pub(crate) struct Nesting<T: 'static> {
    pub(crate) innermost: Ambient<Option<T>>,
    pub(crate) further_out: &'static LocalKey<RefCell<Vec<T>>>,
}

impl<T: Copy> Nesting<T> {
    /// Adds a level, until the returned value is dropped.
    pub(crate) fn enter(self, value: T) -> Level<T> {
        let entered = self.innermost.enter(|_| Some(value));
        if let Some(outer) = entered.outer {
            self.with_further_out(|levels| levels.push(outer));
        }
        Level { nesting: self, entered }
    }

    pub(crate) fn nearest(self, is_wanted: impl Fn(&T) -> bool + Copy) -> Option<T> {
        Some(self.innermost.get()?)
            .filter(is_wanted)
            .or_else(|| self.with_further_out(|levels| levels.iter().copied().rfind(is_wanted))?)
    }

    /// `None` in a blocking call that runs in a thread-local's destructor, after ours.
    #[cold]
    fn with_further_out<R>(self, work: impl FnOnce(&mut Vec<T>) -> R) -> Option<R> {
        self.further_out.try_with(|levels| work(&mut levels.borrow_mut())).ok()
    }
}

pub(crate) struct Level<T: Copy + 'static> {
    nesting: Nesting<T>,
    entered: Entered<Option<T>>,
}

impl<T: Copy> Drop for Level<T> {
    fn drop(&mut self) {
        if self.entered.outer.is_some() {
            self.nesting.with_further_out(Vec::pop);
        }
    }
}
