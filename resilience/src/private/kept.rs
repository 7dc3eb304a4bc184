//! Refuses a shared guard that its expression makes anew at each use, and that would never act.

use super::inspect::{Inspect, Otherwise};
use core::marker::PhantomData;
use core::ops::Deref;

// rustc quotes the line of the bound in its error, so the advice stands there.
#[rustfmt::skip]
pub fn require_static<T>(_: T)
where
    T: 'static, // A `const` guard is made anew at each use, and would never act. Declare it as a `static`.
{
}

/// A type that holds a guard's state, where a reference or an `Arc` only leads to it.
pub trait OwnsState {}

impl OwnsState for crate::CircuitBreaker {}
impl OwnsState for crate::RetryBudget {}
#[cfg(feature = "limits")]
impl OwnsState for crate::ConcurrencyLimit {}
#[cfg(feature = "limits")]
impl OwnsState for crate::RateLimit {}
#[cfg(feature = "limits")]
impl OwnsState for crate::store::StoredRateLimit {}
#[cfg(feature = "std")]
impl<G: OwnsState> OwnsState for Box<G> {}

pub struct MadeAnew<G>(PhantomData<G>);
pub struct KeptElsewhere;

impl<T: OwnsState> Inspect<'_, T> {
    pub fn as_guard(&self) -> MadeAnew<T> {
        MadeAnew(PhantomData)
    }
}

impl<T: Deref> Inspect<'_, T> {
    /// What is behind a pointer may outlive it.
    pub fn owner_of<G>(&self, _part: G) -> KeptElsewhere {
        KeptElsewhere
    }
}

impl Otherwise {
    pub fn as_guard(&self) -> KeptElsewhere {
        KeptElsewhere
    }

    pub fn owner_of<G>(&self, part: G) -> G {
        part
    }
}

#[diagnostic::on_unimplemented(
    message = "this makes a new guard at each use, which would never act",
    label = "gives the guard by value",
    note = "keep the guard in a `static` or a field, and name that, or return a reference or an `Arc` to it"
)]
pub trait Kept {}

#[diagnostic::do_not_recommend]
impl Kept for KeptElsewhere {}

pub fn require_kept(_: impl Kept) {}
