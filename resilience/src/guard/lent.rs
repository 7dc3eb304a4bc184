//! How guards reach the steps of a call.

use std::any::Any;

/// What the generated code needs to know about a kind of guard.
pub trait Guard {
    /// What an attempt holds from this guard while it runs. Dropping it must undo the admission.
    type Ticket: Default + 'static;
}

/// The guards that are lent to one step.
///
/// A call never holds a guard, because it may live in a `&mut self` that the body needs, or behind
/// a lock. Once a step is inlined, finding a guard by its type costs nothing.
#[derive(Clone, Copy)]
pub struct Guards<'a>(pub &'a [&'a dyn Any]);

impl<'a> Guards<'a> {
    pub const NONE: Self = Self(&[]);

    #[inline(always)]
    pub(crate) fn get<G: Guard + 'static>(self) -> Option<&'a G> {
        self.0.iter().find_map(|guard| guard.downcast_ref())
    }
}
