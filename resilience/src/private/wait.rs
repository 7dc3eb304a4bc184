//! The wait between two attempts.

use crate::timer::Timer;
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

#[inline(never)]
pub fn wait(delay: Duration) -> Timer {
    Timer::after(unless_skipped(delay))
}

#[cold]
pub fn wait_blocking(delay: Duration) {
    match unless_skipped(delay) {
        Duration::ZERO => std::thread::yield_now(),
        delay => std::thread::sleep(delay),
    }
}

fn unless_skipped(delay: Duration) -> Duration {
    #[cfg(feature = "test-util")]
    if crate::testing::skips_waits() {
        return Duration::ZERO;
    }
    delay
}

/// Stands where the wait would be under `retries = 0`, so that the loop has no second turn and the
/// body may consume anything.
#[cold]
pub fn no_retry() -> ! {
    unreachable!("a retry was scheduled under `retries = 0`")
}

pin_project! {
    pub struct Stopped<S> {
        #[pin]
        stop: S,
        #[pin]
        timer: Timer,
    }
}

/// Waits, and says whether `stop` finished first. It wins a tie.
#[inline]
pub fn stopped_during<S: IntoFuture>(delay: Duration, stop: S) -> Stopped<S::IntoFuture> {
    Stopped { stop: stop.into_future(), timer: wait(delay) }
}

impl<S: Future> Future for Stopped<S> {
    type Output = bool;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<bool> {
        let this = self.project();
        if this.stop.poll(context).is_ready() {
            return Poll::Ready(true);
        }
        this.timer.poll(context).map(|()| false)
    }
}
