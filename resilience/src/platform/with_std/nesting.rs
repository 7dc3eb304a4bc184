//! A stack of values for the running code, on its thread only: one for each level that encloses it.

use std::cell::{Cell, RefCell};
use std::thread::LocalKey;

/// Declares a constant of the type [`Nesting`].
macro_rules! nesting {
    ($(#[$doc:meta])* $name:ident: $type:ty) => {
        $(#[$doc])*
        const $name: $crate::platform::nesting::Nesting<$type> = {
            use std::cell::{Cell, RefCell};
            thread_local! {
                static INNERMOST: Cell<Option<$type>> = const { Cell::new(None) };
                static FURTHER_OUT: RefCell<Vec<$type>> = const { RefCell::new(Vec::new()) };
            }
            $crate::platform::nesting::Nesting { innermost: &INNERMOST, further_out: &FURTHER_OUT }
        };
    };
}
pub(crate) use nesting;

#[derive(Clone, Copy)]
pub(crate) struct Nesting<T: 'static> {
    /// Apart from the rest, so that a single level allocates nothing.
    pub(crate) innermost: &'static LocalKey<Cell<Option<T>>>,
    pub(crate) further_out: &'static LocalKey<RefCell<Vec<T>>>,
}

impl<T: Copy> Nesting<T> {
    /// Adds a level, until the returned value is dropped.
    #[inline(always)]
    pub(crate) fn enter(self, value: T) -> Level<T> {
        let outer = self.innermost.with(|innermost| innermost.replace(Some(value)));
        if let Some(outer) = outer {
            self.with_further_out(|levels| levels.push(outer));
        }
        Level { nesting: self, outer }
    }

    #[inline(always)]
    pub(crate) fn nearest(self, is_wanted: impl Fn(&T) -> bool + Copy) -> Option<T> {
        Some(self.innermost.with(Cell::get)?)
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
    outer: Option<T>,
}

impl<T: Copy> Drop for Level<T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.nesting.innermost.with(|innermost| innermost.set(self.outer));
        if self.outer.is_some() {
            self.nesting.with_further_out(Vec::pop);
        }
    }
}
