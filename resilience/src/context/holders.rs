//! The places and the dependencies that the enclosing attempts hold.
//!
//! A nested call borrows such a place. Otherwise, with every place held by an attempt that waits
//! for a nested call, none could go on. Likewise it counts as part of an attempt on its dependency.

use std::cell::{Cell, RefCell};
use std::thread::LocalKey;

#[derive(Clone, Copy)]
pub(crate) struct Holder {
    /// The address of the limit's or the dependency's state, which the attempt keeps alive.
    pub(crate) of: usize,
    pub(crate) attempt: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Stack {
    /// Apart from the rest, so that an attempt that is not nested allocates nothing.
    innermost: &'static LocalKey<Cell<Option<Holder>>>,
    further_out: &'static LocalKey<RefCell<Vec<Holder>>>,
}

macro_rules! stack {
    () => {{
        thread_local! {
            static INNERMOST: Cell<Option<Holder>> = const { Cell::new(None) };
            static FURTHER_OUT: RefCell<Vec<Holder>> = const { RefCell::new(Vec::new()) };
        }
        Stack { innermost: &INNERMOST, further_out: &FURTHER_OUT }
    }};
}

pub(crate) const PLACES: Stack = stack!();
pub(crate) const DEPENDENCIES: Stack = stack!();

impl Stack {
    /// Shows the holder to nested calls, until the returned value is dropped.
    #[inline(always)]
    pub(crate) fn enter(self, holder: Holder) -> Entered {
        let outer = self.innermost.replace(Some(holder));
        if let Some(outer) = outer {
            self.with_further_out(|holders| holders.push(outer));
        }
        Entered { stack: self, outer }
    }

    /// The nearest enclosing attempt that holds the thing at this address.
    #[inline(always)]
    pub(crate) fn nearest(self, address: usize) -> Option<u64> {
        let holds_it = |holder: &Holder| holder.of == address;
        let holder = Some(self.innermost.get()?).filter(holds_it).or_else(|| {
            self.with_further_out(|holders| holders.iter().copied().rfind(holds_it)).flatten()
        });
        holder.map(|holder| holder.attempt)
    }

    /// `None` in a blocking call that runs in a thread-local's destructor, after ours.
    #[cold]
    fn with_further_out<T>(self, work: impl FnOnce(&mut Vec<Holder>) -> T) -> Option<T> {
        self.further_out.try_with(|holders| work(&mut holders.borrow_mut())).ok()
    }
}

pub(crate) struct Entered {
    stack: Stack,
    outer: Option<Holder>,
}

impl Drop for Entered {
    #[inline(always)]
    fn drop(&mut self) {
        self.stack.innermost.set(self.outer);
        if self.outer.is_some() {
            self.stack.with_further_out(Vec::pop);
        }
    }
}
