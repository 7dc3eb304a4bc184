//! Time, random numbers and locks. No other module names an async runtime or a target.

pub(crate) mod clock;
pub(crate) mod random;
pub(crate) mod sync;
pub(crate) mod timer;
