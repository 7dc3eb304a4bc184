//! State that many calls share in order to protect a service. `call::steps` says when each is asked.

pub(crate) mod breaker;
pub(crate) mod budget;
pub(crate) mod circuit_state;
#[cfg(feature = "std")]
pub(crate) mod concurrency;
#[cfg(feature = "std")]
pub(crate) mod lanes;
#[doc(hidden)]
pub(crate) mod lent;
#[doc(hidden)]
pub(crate) mod protocol;
#[doc(hidden)]
#[cfg(feature = "std")]
pub(crate) mod queue;
#[cfg(feature = "std")]
pub(crate) mod rate;
#[cfg(feature = "std")]
pub(crate) mod refusal_log;
