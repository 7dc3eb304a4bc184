//! Without the `fault-injection` feature a dependency has no faults, so its attempts only run.

use super::using::Using;
use crate::call::cut_off::{CutOff, TimeLimit, TimeLimited};

impl Using {
    /// Puts an attempt's body under its time limit.
    pub fn run<F>(&self, limit: TimeLimit, body: F) -> TimeLimited<F> {
        limit.on(body)
    }

    /// Nothing can cut a blocking body off.
    pub fn run_blocking<R>(&self, body: impl FnOnce() -> R) -> Result<R, CutOff> {
        Ok(body())
    }
}
