//! Sets the context for the resilient calls inside an attempt.

use super::parts::Parts;
use super::stopwatch::{self, Deadline};
use crate::context::enclosing::Enclosing;
use crate::context::probes::{self, Probe};
use crate::guard::breaker::Permit;
use crate::platform::sync::Arc;
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll};

/// The part that a `single_layer` call has.
#[derive(Default)]
pub struct SingleLayer;

/// What the calls inside an attempt see.
pub(super) struct InnerContext<'a, C> {
    call: &'a C,
    probe: Option<&'a Arc<Probe>>,
}

impl<'a, C: Parts> InnerContext<'a, C> {
    #[inline]
    pub(super) fn new(call: &'a C, attempt: &'a impl Parts) -> Self {
        Self { call, probe: attempt.get().and_then(Permit::probe) }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.limits().is_none() && self.probe.is_none()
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
        let _entered = self.limits().map(Enclosing::enter);
        match self.probe {
            Some(probe) => probes::inside(probe, work),
            None => work(),
        }
    }
}

pin_project! {
    /// A struct, because an `async fn` would store the body twice.
    pub struct Enclosed<'a, C, F> {
        pub(super) inner: InnerContext<'a, C>,
        #[pin]
        pub(super) body: F,
    }
}

impl<C: Parts, F: Future> Future for Enclosed<'_, C, F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        this.inner.around(|| this.body.poll(context))
    }
}
