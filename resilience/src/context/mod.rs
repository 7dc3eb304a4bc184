//! What a call passes to the calls inside it.
//!
//! It is set only while an attempt is being polled, so it reaches nothing else on the thread.

pub(crate) mod call_context;
pub(crate) mod enclosing;
#[cfg(feature = "http")]
mod headers;
#[cfg(feature = "std")]
pub(crate) mod holders;

pub(crate) use crate::platform::probes;
