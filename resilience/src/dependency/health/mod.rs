//! What a dependency knows of each operation that is in trouble. Each file uses only those above it.
//!
//! | File | Job |
//! |---|---|
//! | `run` | tells trouble from chance |
//! | `passage`, `report` | what an attempt asks, and what it tells |
//! | `outage`, `breaker` | withhold attempts from an operation that is down |
//! | `pause`, `pace`, `quota` | hold attempts while it is busy, and then keep within its quota |
//! | `operation` | those together |
//! | `operations` | all the operations, behind a lock that healthy calls do not take |
//!
//! Only the last takes a lock or reads a clock. The numbers are in `limits/tuning.rs`.

mod breaker;
mod operation;
mod operations;
mod outage;
mod pace;
mod passage;
mod pause;
mod quota;
mod report;
mod run;
#[cfg(test)]
mod tests;

pub(super) use operations::Operations;
pub(super) use passage::{Asker, Passage};
pub(super) use report::{Numbers, Report, Rules, Sign};
