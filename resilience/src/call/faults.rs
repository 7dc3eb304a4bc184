//! Runs an attempt with the fault that its dependency has drawn for it.

use super::cut_off::CutOff;
use super::harness;
use super::wait::{Wait, wait};
use crate::dependency::faults::Fault;
use crate::platform::thread;
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

#[inline]
pub fn with_fault<F>(fault: Fault, body: F) -> Faulty<F> {
    let delay = fault.delay.map(|delay| Box::pin(wait(harness::shortened(delay))));
    Faulty { delay, fails: fault.fails, body }
}

#[inline]
pub fn with_fault_blocking<R>(fault: Fault, body: impl FnOnce() -> R) -> Result<R, CutOff> {
    if let Some(delay) = fault.delay {
        thread::sleep(harness::shortened(delay));
    }
    if fault.fails { Err(CutOff::Injected) } else { Ok(body()) }
}

pin_project! {
    /// A struct, because an `async fn` would store the body twice.
    pub struct Faulty<F> {
        // Boxed, so that attempts without a fault do not carry a timer.
        delay: Option<Pin<Box<Wait>>>,
        fails: bool,
        #[pin]
        body: F,
    }
}

impl<F: Future> Future for Faulty<F> {
    type Output = Result<F::Output, CutOff>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        if cfg!(feature = "fault-injection") {
            if let Some(delay) = this.delay {
                ready!(delay.as_mut().poll(context));
                *this.delay = None;
            }
            if *this.fails {
                return Poll::Ready(Err(CutOff::Injected));
            }
        }
        this.body.poll(context).map(Ok)
    }
}
