//! Sets the context for the resilient calls inside an attempt.

use super::parts::Parts;
use super::queue;
use super::stopwatch::{self, Deadline};
use crate::context::enclosing::Enclosing;
use crate::context::probes::{self, Probe};
use crate::guard::breaker::Permit;
use core::pin::Pin;
use core::task::{Context, Poll};
use pin_project_lite::pin_project;

/// The part that a `single_layer` call has.
#[derive(Default)]
pub struct SingleLayer;

/// The part that a call with a dependency has: the address of that.
#[derive(Default)]
pub struct OnDependency(pub(super) usize);

/// What the calls inside an attempt see.
pub(super) struct InnerContext<'a, C, A> {
    pub(super) call: &'a C,
    pub(super) attempt: &'a A,
}

impl<C: Parts, A: Parts> InnerContext<'_, C, A> {
    #[inline]
    fn probe(&self) -> Option<&Probe> {
        self.attempt.get().and_then(Permit::probe)
    }

    #[inline]
    fn limits(&self) -> Option<Enclosing> {
        let single_layer = self.call.get::<SingleLayer>().is_some();
        let has_limits = single_layer || self.call.get::<Deadline>().is_some();
        has_limits.then(|| Enclosing { deadline: stopwatch::deadline(self.call), single_layer })
    }

    /// Runs one poll of an attempt, or the whole of a blocking one.
    #[inline]
    pub(super) fn around<R>(&self, work: impl FnOnce() -> R) -> R {
        let _entered = self.limits().map(Enclosing::enter_call);
        let _holding = queue::show_holdings(self.call, self.attempt);
        match self.probe() {
            Some(probe) => probes::inside(probe, work),
            None => work(),
        }
    }
}

pin_project! {
    /// A struct, because an `async fn` would store the body twice.
    pub struct Enclosed<'a, C, A, F> {
        pub(super) inner: InnerContext<'a, C, A>,
        #[pin]
        pub(super) body: F,
    }
}

impl<C: Parts, A: Parts, F: Future> Future for Enclosed<'_, C, A, F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        this.inner.around(|| this.body.poll(context))
    }
}
