//! Time, random numbers, locks and the system's errors. No other module names an async runtime or a target.

pub(crate) mod clock;
pub(crate) mod os_error;
pub(crate) mod random;
pub(crate) mod sync;
pub(crate) mod thread;
pub(crate) mod timer;

/// Runs a unit test on a clock that moves only when everything waits.
#[cfg(test)]
pub(crate) fn on_paused_clock<F: Future>(test: F) -> F::Output {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().start_paused(true).build().unwrap().block_on(test)
}
