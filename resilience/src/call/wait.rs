//! The waits of a call: between two attempts, and in a guard's queue.

use super::guard::Ticket;
use super::steps::Attempt;
use crate::context::enclosing::Enclosing;
use crate::platform::clock::{self, Clock, Instant};
#[cfg(feature = "std")]
use crate::platform::thread;
use crate::platform::timer::Timer;
use core::pin::Pin;
use core::task::{Context, Poll, ready};
use core::time::Duration;
use pin_project_lite::pin_project;

#[inline(never)]
pub fn wait(delay: Duration) -> Wait {
    Wait { timer: Timer::after(delay) }
}

/// Follows a wait of the user's own, such as `before_retry`. It ends at once unless the time is up.
pub fn heed_deadline() -> Wait {
    Wait { timer: Timer::Yield { done: true } }
}

pin_project! {
    /// If it ends past the deadline of an enclosing call, it yields. That call
    /// then drops it, before another attempt can start. An inner call could not refuse that attempt
    /// itself, since it may have no way to make an error.
    pub struct Wait {
        #[pin]
        timer: Timer,
    }
}

impl Future for Wait {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut timer = self.project().timer;
        ready!(timer.as_mut().poll(context));
        if Enclosing::of_calls().deadline.is_some_and(clock::has_passed) {
            return yield_until_dropped(timer, context);
        }
        Poll::Ready(())
    }
}

#[cold]
fn yield_until_dropped(mut timer: Pin<&mut Timer>, context: &Context<'_>) -> Poll<()> {
    // One yield is not enough, since `select!` in a loop may poll again without yielding itself. Nor
    // can it go on for ever: under a nested `block_on`, the enclosing call never gets its turn.
    const PATIENCE: Duration = Duration::from_millis(100);
    let now = Clock::System.now();
    match *timer {
        Timer::Ended { at } if now.saturating_duration_since(at) > PATIENCE => {
            return Poll::Ready(());
        }
        Timer::Ended { .. } => {}
        _ => timer.set(Timer::Ended { at: now }),
    }
    context.waker().wake_by_ref();
    Poll::Pending
}

/// Waits, and says whether `stop` finished first. `stop` wins a tie.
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

/// Ends when a guard wakes the attempt, and at `until` at the latest.
#[cold]
pub fn wait_in_queue<S, K>(attempt: &Attempt<S, K>, until: Option<Instant>) -> InQueue<'_, K> {
    InQueue { ticket: Some(&attempt.ticket), wait: Wait { timer: Timer::at(until) } }
}

pin_project! {
    pub struct InQueue<'a, K> {
        // `None` once it has been woken.
        ticket: Option<&'a K>,
        #[pin]
        wait: Wait,
    }
}

impl<K: Ticket> Future for InQueue<'_, K> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        if this.ticket.take_if(|ticket| ticket.poll_woken(context).is_ready()).is_some() {
            this.wait.set(heed_deadline());
        }
        this.wait.poll(context)
    }
}

#[cfg(feature = "std")]
#[cold]
pub fn wait_blocking(delay: Duration) {
    thread::sleep(delay);
}

#[cfg(feature = "std")]
#[cold]
pub fn wait_in_queue_blocking<S>(attempt: &Attempt<S, impl Ticket>, until: Option<Instant>) {
    thread::park(|context| attempt.ticket.poll_woken(context), until);
}
