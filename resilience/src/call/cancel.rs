//! `cancel_on`: one future for the whole call, which every await is raced against.

use super::cut_off::CutOff;
use crate::platform::timer;
use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll};
use pin_project_lite::pin_project;

pin_project! {
    pub struct Cancel<S> {
        // `None` once it has finished, since it must not be polled again.
        #[pin]
        signal: Option<S>,
    }
}

pub fn cancel_on<S: IntoFuture>(signal: S) -> Cancel<S::IntoFuture> {
    Cancel { signal: Some(signal.into_future()) }
}

impl<S: Future> Cancel<S> {
    /// Never waits.
    pub fn has_come(mut self: Pin<&mut Self>) -> impl Future<Output = bool> {
        poll_fn(move |context| Poll::Ready(self.as_mut().has_fired(context)))
    }

    /// `work` does not start if the signal has come. Once it has started, its result wins a tie.
    pub fn race<F>(self: Pin<&mut Self>, work: F) -> Cancellable<'_, S, F> {
        Cancellable { cancel: self, work, has_started: false }
    }

    fn has_fired(self: Pin<&mut Self>, context: &mut Context<'_>) -> bool {
        let mut signal = self.project().signal;
        let poll = signal.as_mut().as_pin_mut().map(|signal| timer::poll_limit(signal, context));
        if let Some(Poll::Ready(_)) = poll {
            signal.set(None);
        }
        signal.is_none()
    }
}

pin_project! {
    pub struct Cancellable<'a, S, F> {
        cancel: Pin<&'a mut Cancel<S>>,
        #[pin]
        work: F,
        has_started: bool,
    }
}

impl<S: Future, F: Future> Future for Cancellable<'_, S, F> {
    type Output = Result<F::Output, CutOff>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        if !core::mem::replace(this.has_started, true) && this.cancel.as_mut().has_fired(context) {
            return Poll::Ready(Err(CutOff::Cancelled));
        }
        match this.work.poll(context) {
            Poll::Pending if this.cancel.as_mut().has_fired(context) => {
                Poll::Ready(Err(CutOff::Cancelled))
            }
            poll => poll.map(Ok),
        }
    }
}
