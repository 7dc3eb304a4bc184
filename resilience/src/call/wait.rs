//! The wait between two attempts.

use crate::context::limits::Limits;
use crate::platform::clock;
use crate::platform::timer::Timer;
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

#[inline(never)]
pub fn wait(delay: Duration) -> Wait {
    Wait { timer: Timer::after(delay) }
}

/// Follows a wait of the user's own, such as `before_retry`. It ends at once unless the time is up.
#[inline]
pub fn heed_deadline() -> Wait {
    Wait { timer: Timer::Spent { yields: 0 } }
}

pin_project! {
    /// If it ends past an enclosing deadline, it yields. The call that owns the deadline
    /// then drops it, before another attempt can start. An inner call could not refuse that attempt
    /// itself, since it may have no way to make an error.
    pub struct Wait {
        #[pin]
        timer: Timer,
    }
}

impl Future for Wait {
    type Output = ();

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut timer = self.project().timer;
        ready!(timer.as_mut().poll(context));
        if Limits::current().deadline.is_some_and(clock::has_passed) {
            return yield_to_owner(timer, context);
        }
        Poll::Ready(())
    }
}

#[cold]
fn yield_to_owner(mut timer: Pin<&mut Timer>, context: &Context<'_>) -> Poll<()> {
    // `FuturesUnordered` polls a child that yields again before it yields itself. The limit is for
    // an owner that cannot get a turn, because its attempt runs this call on an executor of its own.
    const MOST_YIELDS: u8 = 16;
    let yields = if let Timer::Spent { yields } = *timer { yields } else { 0 };
    if yields == MOST_YIELDS {
        return Poll::Ready(());
    }
    timer.set(Timer::Spent { yields: yields + 1 });
    context.waker().wake_by_ref();
    Poll::Pending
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
        wait: Wait,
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
