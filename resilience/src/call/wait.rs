//! The wait between two attempts.

use crate::platform::clock;
use crate::platform::timer::Timer;
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

#[inline(never)]
pub fn wait(delay: Duration) -> Timer {
    Timer::after(delay)
}

#[cold]
pub fn wait_blocking(delay: Duration) {
    clock::sleep_thread(delay);
}

/// Waits, and says whether `stop` finished first. `stop` wins a tie.
#[inline]
pub fn stopped_during<S: IntoFuture>(delay: Duration, stop: S) -> Stoppable<S::IntoFuture> {
    Stoppable { stop: stop.into_future(), wait: wait(delay) }
}

pin_project! {
    pub struct Stoppable<S> {
        #[pin]
        stop: S,
        #[pin]
        wait: Timer,
    }
}

impl<S: Future> Future for Stoppable<S> {
    type Output = bool;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<bool> {
        let this = self.project();
        if this.stop.poll(context).is_ready() {
            return Poll::Ready(true);
        }
        this.wait.poll(context).map(|()| false)
    }
}
