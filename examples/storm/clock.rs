//! The paused clock that every simulation runs on.

/// Runs `work` on a clock of its own, which jumps to the next timer whenever every task waits.
pub fn run_paused<T>(work: impl Future<Output = T>) -> T {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().start_paused(true).build().expect("needs no resources").block_on(work)
}
