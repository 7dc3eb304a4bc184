//! Wraps an attempt in `timeout`, `deadline` and `single_layer`.
//!
//! These are structs because an `async fn` would store the attempt twice.

use super::Call;
use crate::Error;
use crate::enclosing::Enclosing;
use crate::timer::{self, Timer};
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

/// The limit that dropped an attempt.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    Timeout,
    Deadline,
}

impl Cut {
    #[inline]
    pub fn of<R>(limited: &Result<R, Self>) -> Option<Self> {
        limited.as_ref().err().copied()
    }

    #[inline]
    pub fn is_deadline(cut: Option<Self>) -> bool {
        cut == Some(Self::Deadline)
    }

    #[cold]
    pub fn error(
        self,
        call: &Call,
        name: &'static str,
        timeout: Duration,
        deadline: Duration,
    ) -> Error {
        let attempts = call.attempt();
        match self {
            Self::Timeout => Error::TimedOut { name, attempts, limit: timeout },
            Self::Deadline => Error::DeadlineExceeded { name, attempts, limit: deadline },
        }
    }
}

pin_project! {
    pub struct Limited<F> {
        #[pin]
        attempt: F,
        #[pin]
        timer: Timer,
        cut: Cut,
    }
}

/// Drops `attempt` at the earlier of the two limits, so one timer serves both.
#[inline]
pub fn limited<F>(timeout: Duration, deadline: Option<Instant>, attempt: F) -> Limited<F> {
    let (at, cut) = match (timer::expiry(timer::now, timeout), deadline) {
        (Some(timeout), Some(deadline)) if timeout < deadline => (Some(timeout), Cut::Timeout),
        (timeout, None) => (timeout, Cut::Timeout),
        (_, deadline) => (deadline, Cut::Deadline),
    };
    Limited { attempt, timer: Timer::at(at), cut }
}

impl<F: Future> Future for Limited<F> {
    type Output = Result<F::Output, Cut>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        match this.attempt.poll(context) {
            Poll::Ready(result) => Poll::Ready(Ok(result)),
            Poll::Pending => this.timer.poll_limit(context).map(|()| Err(*this.cut)),
        }
    }
}

pin_project! {
    pub struct Enclosed<F> {
        #[pin]
        attempt: F,
        limits: Enclosing,
    }
}

/// Shows the limits to the resilient calls that `attempt` polls.
#[inline]
pub fn enclosed<F>(deadline: Option<Instant>, single_layer: bool, attempt: F) -> Enclosed<F> {
    Enclosed { attempt, limits: Enclosing { deadline, single_layer } }
}

impl<F: Future> Future for Enclosed<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        this.limits.around(|| this.attempt.poll(context))
    }
}

/// `single_layer` for a blocking attempt.
#[inline]
pub fn run_as_single_layer<R>(attempt: impl FnOnce() -> R) -> R {
    Enclosing { deadline: None, single_layer: true }.around(attempt)
}
