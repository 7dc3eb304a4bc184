//! Time in a page, a worker or Node: `performance.now()` and `setTimeout`.

use super::clock::{self, FAR_FUTURE};
use core::pin::Pin;
use core::task::{Context, Poll, ready};
use gloo_timers::future::TimeoutFuture;
use send_wrapper::SendWrapper;

pub(crate) use now as system_now;
pub(crate) use web_time::Instant;

/// A task that wakes itself runs again before the host's timers and I/O, and would freeze the page.
pub(crate) const YIELDING_IS_FAIR: bool = false;

/// Counted from long before the page was opened, so that an instant can be moved back.
pub(crate) fn now() -> Instant {
    Instant::now() + FAR_FUTURE
}

/// The date and time of day, to compare with a server's.
#[cfg(feature = "http")]
pub(crate) fn calendar_time() -> std::time::SystemTime {
    web_time::web::SystemTimeExt::to_std(web_time::SystemTime::now())
}

/// The host has no timeout error that Rust could see.
pub(crate) fn is_timeout(_: &(dyn core::error::Error + 'static)) -> bool {
    false
}

pub(crate) fn poll_limit<F: Future>(
    limit: Pin<&mut F>,
    context: &mut Context<'_>,
) -> Poll<F::Output> {
    limit.poll(context)
}

pub struct Sleep {
    at: Instant,
    /// Wrapped, so that a future that is `Send` as written stays so. `None` once it has ended.
    timeout: Option<SendWrapper<TimeoutFuture>>,
}

impl Sleep {
    pub(crate) fn start(at: Instant, keep: impl FnOnce(Self)) {
        keep(Self::until(at));
    }

    fn until(at: Instant) -> Self {
        // `setTimeout` fires at once if it is given more.
        const MOST_MILLISECONDS: u128 = i32::MAX as u128;
        let milliseconds =
            clock::time_until(at).as_nanos().div_ceil(1_000_000).min(MOST_MILLISECONDS);
        Self { at, timeout: Some(SendWrapper::new(TimeoutFuture::new(milliseconds as u32))) }
    }

    pub(crate) fn due_at(&self) -> Option<Instant> {
        Some(self.at)
    }
}

impl Future for Sleep {
    type Output = ();

    /// Sets the timeout again after a part of a long wait, or if the host has fired it early.
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        while let Some(timeout) = &mut self.timeout {
            ready!(Pin::new(&mut **timeout).poll(context));
            if clock::has_passed(self.at) {
                self.timeout = None;
            } else {
                *self = Self::until(self.at);
            }
        }
        Poll::Ready(())
    }
}
