//! What a dependency knows of each operation that fails or is throttled. Each file uses only those above it.
//!
//! | File | Job |
//! |---|---|
//! | `run` | tells trouble from chance |
//! | `hold` | keeps a batch's retries until its quota is back |
//! | `operation` | says when an operation is down, and when its retries are held |
//! | `by_operation`, `operations` | all the operations, behind a lock that healthy calls do not take |
//!
//! Only the last takes a lock or reads a clock.

mod by_operation;
mod hold;
mod operation;
mod operations;
mod run;
#[cfg(test)]
mod tests;

pub(super) use hold::Held;
pub(super) use operation::{PROBE_GAP, Report, Rules, Serial, Sign, Trouble};
pub(super) use operations::Operations;
