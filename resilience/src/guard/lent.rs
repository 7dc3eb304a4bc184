//! How guards reach the steps of a call.

use super::protocol::Guard;
use core::any::Any;

/// The guards that are lent to one step.
///
/// A call never holds a guard, because it may live in a `&mut self` that the body needs, or behind
/// a lock. Once a step is inlined, finding a guard by its type costs nothing, so the steps on the
/// way to success are `#[inline(always)]`.
#[derive(Clone, Copy)]
pub struct Guards<'a>(pub &'a [&'a dyn Any]);

impl<'a> Guards<'a> {
    pub const NONE: Self = Self(&[]);

    #[inline(always)]
    pub(crate) fn get<G: Guard>(self) -> Option<&'a G> {
        self.0.iter().find_map(|guard| guard.downcast_ref())
    }
}
