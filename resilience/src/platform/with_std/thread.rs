//! Waiting without an executor, for `blocking` calls.

use crate::platform::clock::{Clock, Instant};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

/// Even a zero delay gives other threads a turn.
pub(crate) fn sleep(delay: Duration) {
    match delay {
        Duration::ZERO => thread::yield_now(),
        delay => thread::sleep(delay),
    }
}

/// Sleeps until `poll` is ready, or until the system's clock reaches `limit`.
pub(crate) fn park(poll: impl Fn(&mut Context<'_>) -> Poll<()>, limit: Option<Instant>) {
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    while poll(&mut Context::from_waker(&waker)).is_pending() {
        match limit.map(|limit| limit.saturating_duration_since(Clock::System.now())) {
            None => thread::park(),
            Some(Duration::ZERO) => return,
            Some(left) => thread::park_timeout(left),
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
