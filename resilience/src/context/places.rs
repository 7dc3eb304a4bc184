//! The places in concurrency limits that the enclosing attempts hold.
//!
//! A nested call borrows such a place. Otherwise, with every place held by an attempt that waits
//! for a nested call, none could go on.

use std::cell::{Cell, RefCell};

#[derive(Clone, Copy)]
pub(crate) struct Holder {
    /// The address of the limit's state, which the attempt keeps alive.
    pub(crate) limit: usize,
    pub(crate) attempt: u64,
}

thread_local! {
    // Apart from the rest, so that an attempt that is not nested allocates nothing.
    static INNERMOST: Cell<Option<Holder>> = const { Cell::new(None) };
    static FURTHER_OUT: RefCell<Vec<Holder>> = const { RefCell::new(Vec::new()) };
}

/// `None` in a blocking call that runs in a thread-local's destructor, after ours.
#[cold]
fn with_further_out<T>(work: impl FnOnce(&mut Vec<Holder>) -> T) -> Option<T> {
    FURTHER_OUT.try_with(|holders| work(&mut holders.borrow_mut())).ok()
}

impl Holder {
    /// Offers the place to nested calls, until the returned value is dropped.
    #[inline]
    pub(crate) fn enter(self) -> Entered {
        let outer = INNERMOST.replace(Some(self));
        if let Some(outer) = outer {
            with_further_out(|holders| holders.push(outer));
        }
        Entered { outer }
    }
}

pub(crate) struct Entered {
    outer: Option<Holder>,
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        INNERMOST.set(self.outer);
        if self.outer.is_some() {
            with_further_out(Vec::pop);
        }
    }
}

/// The nearest enclosing attempt that has a place in this limit.
#[inline]
pub(crate) fn lender(limit: usize) -> Option<u64> {
    let is_of_limit = |holder: &Holder| holder.limit == limit;
    let holder = Some(INNERMOST.get()?).filter(is_of_limit).or_else(|| {
        with_further_out(|holders| holders.iter().copied().rfind(is_of_limit)).flatten()
    });
    holder.map(|holder| holder.attempt)
}
