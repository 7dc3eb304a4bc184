//! What generated code calls. It may change in any release, which is why the macro crate is pinned.

mod arguments;
mod call;
mod conversions;
mod gate;
mod hooks;
mod limits;
mod outcome;
mod stopwatch;
mod wait;

pub use crate::__require_timer as require_timer;
pub use crate::breaker::Permit;
pub use arguments::*;
pub use call::*;
pub use conversions::*;
pub use gate::*;
pub use hooks::*;
pub use limits::*;
pub use outcome::*;
pub use stopwatch::*;
pub use wait::*;

// The caller may have no prelude, or other things under these names.
pub use core::clone::Clone;
pub use core::convert::identity;
pub use core::option::Option::{self, None, Some};
pub use core::pin::Pin;
pub use core::result::Result::{Err, Ok};
pub use core::time::Duration;
pub use std::sync::OnceLock;

/// Lets method resolution choose by the type of a value: a method of `Probe<T>` wins where its
/// bounds hold, and the method of the same name on [`Otherwise`] serves the rest.
pub struct Probe<'a, T>(pub &'a T);

pub struct Otherwise;

impl<T> std::ops::Deref for Probe<'_, T> {
    type Target = Otherwise;

    #[inline]
    fn deref(&self) -> &Otherwise {
        &Otherwise
    }
}
