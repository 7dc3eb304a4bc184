//! Drops an attempt at its `timeout` or the call's `deadline`.

use crate::context::enclosing;
use crate::platform::clock::{self, Instant};
use crate::platform::timer::{self, Timer};
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use core::pin::Pin;
use core::task::{Context, Poll};
use pin_project_lite::pin_project;

/// What ended an attempt before it had a result of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum CutOff {
    Timeout,
    Deadline,
    Injected,
    Cancelled,
}

impl CutOff {
    #[inline]
    pub fn of<R>(outcome: &Result<R, Self>) -> Option<Self> {
        outcome.as_ref().err().copied()
    }

    #[inline]
    pub fn flatten<R>(outcome: Result<Result<R, Self>, Self>) -> Result<R, Self> {
        outcome?
    }

    /// The verdict that stands in for the predicate's, where there is nothing to ask.
    #[inline]
    pub fn verdict(cut_off: Option<Self>) -> Option<Verdict> {
        Self::reason(cut_off).map(|_| Verdict::Fail)
    }

    /// The reason to give up, if this ends the whole call.
    #[inline]
    pub(crate) fn reason(cut_off: Option<Self>) -> Option<Reason> {
        match cut_off? {
            Self::Deadline => Some(Reason::OutOfTime),
            Self::Cancelled => Some(Reason::Stopped),
            Self::Timeout | Self::Injected => None,
        }
    }
}

pin_project! {
    /// A struct, because an `async fn` would store the attempt twice.
    pub struct TimeLimited<F> {
        #[pin]
        attempt: F,
        #[pin]
        timer: Timer,
        cut_off: CutOff,
        has_deadline: bool,
        is_of_stream: bool,
    }
}

/// When a body is dropped, if ever.
#[derive(Clone, Copy)]
pub struct TimeLimit {
    pub(crate) timeout: Option<Instant>,
    pub(crate) deadline: Option<Instant>,
    /// It limits only one step of a stream, and not the whole response.
    pub(crate) is_of_stream: bool,
}

impl TimeLimit {
    /// One timer serves both limits. The deadline wins a tie.
    #[inline]
    pub fn on<F>(self, attempt: F) -> TimeLimited<F> {
        let (at, cut_off) = match (self.timeout, self.deadline) {
            (Some(timeout), Some(deadline)) if timeout < deadline => {
                (Some(timeout), CutOff::Timeout)
            }
            (timeout, None) => (timeout, CutOff::Timeout),
            (_, deadline) => (deadline, CutOff::Deadline),
        };
        TimeLimited {
            attempt,
            timer: Timer::at(at),
            cut_off,
            has_deadline: self.deadline.is_some(),
            is_of_stream: self.is_of_stream,
        }
    }
}

impl<F: Future> Future for TimeLimited<F> {
    type Output = Result<F::Output, CutOff>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let due_at = this.timer.due_at();
        let poll = {
            let _attempt = (!*this.is_of_stream).then(|| enclosing::enter_attempt(due_at));
            let _opening = this.is_of_stream.then(|| enclosing::enter_opening(due_at));
            this.attempt.poll(context)
        };
        match poll {
            Poll::Ready(result) => Poll::Ready(Ok(result)),
            // A wait inside the attempt that ends past the deadline yields, and counts on this.
            // The clock may know before the runtime has fired the timer.
            Poll::Pending if *this.has_deadline && due_at.is_some_and(clock::has_passed) => {
                Poll::Ready(Err(*this.cut_off))
            }
            Poll::Pending => timer::poll_limit(this.timer, context).map(|()| Err(*this.cut_off)),
        }
    }
}
