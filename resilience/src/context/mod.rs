//! What a call passes to the calls inside it.
//!
//! It is set only while an attempt is being polled, so it reaches nothing else on the thread.

pub(crate) mod call_context;
#[doc(hidden)]
pub(crate) mod enclosing;
#[cfg(feature = "http")]
mod headers;
pub(crate) mod overrides;
pub(crate) mod upward;
