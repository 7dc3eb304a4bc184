//! Runs a simulation for a request, and only for as long as that request is wanted.

use crate::clock;
use tokio_util::sync::CancellationToken;

/// Runs `work` on a paused clock, on a thread of its own.
///
/// Dropping the returned future stops the work. The server drops it when the browser hangs up.
pub async fn simulate<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    let abandoned = CancellationToken::new();
    let _cancel_on_drop = abandoned.clone().drop_guard();
    let run = move || clock::run_paused(abandoned.run_until_cancelled(work));
    let finished = tokio::task::spawn_blocking(run).await.expect("a simulation does not panic");
    finished.expect("only dropping this future cancels the work")
}
