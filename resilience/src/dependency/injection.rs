//! Applies a dependency's faults to its attempts.

use super::faults::Faults;
use super::using::Using;
use crate::call::cut_off::{CutOff, TimeLimit, TimeLimited};
use crate::call::wait::{Wait, wait};
use crate::context::overrides::Overrides;
use crate::platform::{random, thread};
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

impl Using {
    /// Puts an attempt's body under its time limit, behind the fault that is drawn for it.
    pub fn run<F>(&self, limit: TimeLimit, body: F) -> Faulty<F> {
        let (delay, fails) = self.draw_fault();
        Faulty { delay: delay.map(|delay| Box::pin(wait(delay))), fails, body: limit.on(body) }
    }

    /// The same for a blocking body, which has no time limit.
    pub fn run_blocking<R>(&self, body: impl FnOnce() -> R) -> Result<R, CutOff> {
        let (delay, fails) = self.draw_fault();
        if let Some(delay) = delay {
            thread::sleep(delay);
        }
        if fails { Err(CutOff::Injected) } else { Ok(body()) }
    }

    /// The attempt's delay, and whether it then fails.
    fn draw_fault(&self) -> (Option<Duration>, bool) {
        let Faults { fail, slow, delay } = self.config().faults;
        let happens = |share| share > 0.0 && random::chance(share);
        (happens(slow).then(|| Overrides::current().shorten(delay)), happens(fail))
    }
}

pin_project! {
    /// A struct, because an `async fn` would store the body twice.
    pub struct Faulty<F> {
        // Boxed, so that attempts without a fault do not carry a timer.
        delay: Option<Pin<Box<Wait>>>,
        fails: bool,
        #[pin]
        body: TimeLimited<F>,
    }
}

impl<F: Future> Future for Faulty<F> {
    type Output = Result<F::Output, CutOff>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        this.body.poll_through(context, |body, context| {
            if let Some(delay) = this.delay {
                ready!(delay.as_mut().poll(context));
                *this.delay = None;
            }
            if *this.fails {
                Poll::Ready(Err(CutOff::Injected))
            } else {
                body.poll(context).map(Ok)
            }
        })
    }
}
