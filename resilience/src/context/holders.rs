//! The places and the dependencies that the enclosing attempts hold.
//!
//! A nested call borrows such a place. Otherwise, with every place held by an attempt that waits
//! for a nested call, none could go on. Likewise it counts as part of an attempt on its dependency.

use std::cell::{Cell, RefCell};

/// The address of a limit's or a dependency's state, which the attempt keeps alive. 0 is none.
pub(crate) type Address = usize;

#[derive(Clone, Copy)]
pub(crate) struct Holder {
    pub(crate) limit: Address,
    /// The attempt's id within that limit.
    pub(crate) attempt: u64,
    pub(crate) dependency: Address,
}

thread_local! {
    /// Apart from the rest, so that an attempt that is not nested allocates nothing.
    static INNERMOST: Cell<Holder> = const { Cell::new(Holder::NOTHING) };
    static FURTHER_OUT: RefCell<Vec<Holder>> = const { RefCell::new(Vec::new()) };
}

impl Holder {
    pub(crate) const NOTHING: Self = Self { limit: 0, attempt: 0, dependency: 0 };

    #[inline]
    pub(crate) fn is_nothing(&self) -> bool {
        self.limit | self.dependency == 0
    }

    /// Shows the holder to nested calls, until the returned value is dropped.
    #[inline(always)]
    pub(crate) fn enter(self) -> Entered {
        let outer = INNERMOST.with(|innermost| innermost.replace(self));
        let is_nested = !outer.is_nothing();
        if is_nested {
            with_further_out(|holders| holders.push(outer));
        }
        Entered { is_nested }
    }
}

/// The nearest enclosing attempt that has a place in this limit.
#[inline(always)]
pub(crate) fn place_in(limit: Address) -> Option<u64> {
    nearest(move |holder| holder.limit == limit).map(|holder| holder.attempt)
}

#[inline(always)]
pub(crate) fn is_inside(dependency: Address) -> bool {
    nearest(move |holder| holder.dependency == dependency).is_some()
}

#[inline(always)]
fn nearest(is_wanted: impl Fn(&Holder) -> bool + Copy) -> Option<Holder> {
    let innermost = Some(INNERMOST.with(Cell::get)).filter(|holder| !holder.is_nothing())?;
    Some(innermost)
        .filter(is_wanted)
        .or_else(|| with_further_out(|holders| holders.iter().copied().rfind(is_wanted))?)
}

/// `None` in a blocking call that runs in a thread-local's destructor, after ours.
#[cold]
#[inline(never)]
fn with_further_out<T>(work: impl FnOnce(&mut Vec<Holder>) -> T) -> Option<T> {
    FURTHER_OUT.try_with(|holders| work(&mut holders.borrow_mut())).ok()
}

pub(crate) struct Entered {
    is_nested: bool,
}

impl Drop for Entered {
    #[inline(always)]
    fn drop(&mut self) {
        INNERMOST.with(|innermost| innermost.set(Holder::NOTHING));
        if self.is_nested {
            with_further_out(|holders| holders.pop().map(|outer| INNERMOST.set(outer)));
        }
    }
}
