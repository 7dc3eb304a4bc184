//! One call, from its first attempt to its result. Start reading at `steps`.

pub(crate) mod admission;
pub(crate) mod cancel;
pub(crate) mod cut_off;
pub(crate) mod enclosed;
pub(crate) mod failure;
pub(crate) mod guard;
pub(crate) mod kept;
mod next_retry;
pub(crate) mod outcome;
pub(crate) mod settings;
pub(crate) mod shared_retrier;
pub(crate) mod steps;
pub(crate) mod wait;

#[cfg(test)]
mod tests;
