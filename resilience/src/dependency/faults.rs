//! Failures and delays on purpose, to see how a program copes.

use crate::call::cut_off::CutOff;
use crate::call::wait::{Wait, wait};
use crate::context::overrides::Overrides;
use crate::platform::{random, thread};
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Faults {
    pub(crate) fail: f64,
    pub(crate) slow: f64,
    pub(crate) delay: Duration,
}

/// What happens to one attempt.
#[derive(Clone, Copy, Default)]
pub struct Fault {
    delay: Option<Duration>,
    fails: bool,
}

impl Faults {
    pub(crate) const NONE: Self = Self::new(0.0, 0.0, Duration::ZERO);

    pub(crate) const fn new(fail: f64, slow: f64, delay: Duration) -> Self {
        // `max` turns NaN into 0.
        Self { fail: fail.max(0.0).min(1.0), slow: slow.max(0.0).min(1.0), delay }
    }

    #[inline]
    pub(super) fn draw(&self) -> Fault {
        if !cfg!(feature = "fault-injection") {
            return Fault::default();
        }
        let happens = |share| share > 0.0 && random::chance(share);
        Fault {
            delay: happens(self.slow).then(|| Overrides::current().shorten(self.delay)),
            fails: happens(self.fail),
        }
    }
}

#[inline]
pub fn with_fault<F>(fault: Fault, body: F) -> Faulty<F> {
    let delay = fault.delay.map(|delay| Box::pin(wait(delay)));
    Faulty { delay, fails: fault.fails, body }
}

#[inline]
pub fn with_fault_blocking<R>(fault: Fault, body: impl FnOnce() -> R) -> Result<R, CutOff> {
    if let Some(delay) = fault.delay {
        thread::sleep(delay);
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
