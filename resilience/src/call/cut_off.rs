//! Drops an attempt at its `timeout` or the call's `deadline`.

use crate::context::enclosing;
use crate::platform::ambient::Entered;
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
    pub fn of<R>(outcome: &Result<R, Self>) -> Option<Self> {
        outcome.as_ref().err().copied()
    }

    pub fn flatten<R>(outcome: Result<Result<R, Self>, Self>) -> Result<R, Self> {
        outcome?
    }

    /// The verdict that stands in for the predicate's, where there is nothing to ask.
    pub fn verdict(cut_off: Option<Self>) -> Option<Verdict> {
        Self::reason(cut_off).map(|_| Verdict::Fail)
    }

    /// The reason to give up, if this ends the whole call.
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
        alarm: Alarm,
    }
}

pin_project! {
    /// The part of [`TimeLimited`] that is not generic, so that all functions share its code.
    struct Alarm {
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
    pub fn on<F>(self, attempt: F) -> TimeLimited<F> {
        TimeLimited { attempt, alarm: Alarm::new(self) }
    }
}

impl Alarm {
    /// One timer serves both limits. The deadline wins a tie.
    fn new(TimeLimit { timeout, deadline, is_of_stream }: TimeLimit) -> Self {
        let (at, cut_off) = match (timeout, deadline) {
            (Some(timeout), Some(deadline)) if timeout < deadline => {
                (Some(timeout), CutOff::Timeout)
            }
            (timeout, None) => (timeout, CutOff::Timeout),
            (_, deadline) => (deadline, CutOff::Deadline),
        };
        Self { timer: Timer::at(at), cut_off, has_deadline: deadline.is_some(), is_of_stream }
    }

    /// Tells the requests inside the attempt when it ends, until the returned value is dropped.
    #[inline]
    fn enter(&self) -> Entered<Option<Instant>> {
        match self.is_of_stream {
            true => enclosing::enter_opening(self.timer.due_at()),
            false => enclosing::enter_attempt(self.timer.due_at()),
        }
    }

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<CutOff> {
        let this = self.project();
        // A wait inside the attempt that ends past the deadline yields, and counts on this.
        // The clock may know before the runtime has fired the timer.
        if *this.has_deadline && this.timer.due_at().is_some_and(clock::has_passed) {
            return Poll::Ready(*this.cut_off);
        }
        timer::poll_limit(this.timer, context).map(|()| *this.cut_off)
    }
}

impl<F> TimeLimited<F> {
    /// Polls the attempt through `poll`, which may cut it off too.
    #[inline]
    pub(crate) fn poll_through<R>(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        poll: impl FnOnce(Pin<&mut F>, &mut Context<'_>) -> Poll<Result<R, CutOff>>,
    ) -> Poll<Result<R, CutOff>> {
        let this = self.project();
        let progress = {
            let _entered = this.alarm.enter();
            poll(this.attempt, context)
        };
        if progress.is_ready() { progress } else { this.alarm.poll(context).map(Err) }
    }
}

impl<F: Future> Future for TimeLimited<F> {
    type Output = Result<F::Output, CutOff>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.poll_through(context, |attempt, context| attempt.poll(context).map(Ok))
    }
}
