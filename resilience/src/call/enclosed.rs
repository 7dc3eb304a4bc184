//! Sets the context for the resilient calls inside an attempt.

use super::parts::Parts;
use super::stopwatch::{self, Deadline};
use crate::context::limits::Limits;
use crate::guard::breaker::Permit;
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll};

/// The part that a `single_layer` call has.
#[derive(Default)]
pub struct SingleLayer;

/// Runs one poll of an attempt, or the whole of a blocking one.
#[inline]
pub(super) fn around<C: Parts, A: Parts, R>(call: &C, attempt: &A, work: impl FnOnce() -> R) -> R {
    let single_layer = call.get::<SingleLayer>().is_some();
    let has_limits = single_layer || call.get::<Deadline>().is_some();
    let _limits =
        has_limits.then(|| Limits { deadline: stopwatch::deadline(call), single_layer }.enter());
    let _probe = attempt.get().and_then(Permit::enter);
    work()
}

pin_project! {
    /// A struct, because an `async fn` would store the body twice.
    pub struct Enclosed<'a, C, A, F> {
        pub(super) call: &'a C,
        pub(super) attempt: &'a A,
        #[pin]
        pub(super) body: F,
    }
}

impl<C: Parts, A: Parts, F: Future> Future for Enclosed<'_, C, A, F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        around(*this.call, *this.attempt, || this.body.poll(context))
    }
}
