//! Sets the context for the resilient calls inside an attempt.

use super::guard::Ticket;
use super::kept::Room;
use crate::context::enclosing::Enclosing;
use core::pin::Pin;
use core::task::{Context, Poll};
use pin_project_lite::pin_project;

/// Runs one poll of an attempt, or the whole of a blocking one.
#[inline]
pub(crate) fn run<R>(
    context: &impl Room<Enclosing>,
    ticket: &impl Ticket,
    work: impl FnOnce() -> R,
) -> R {
    let _context = enter(context.load());
    let _ticket = ticket.enter();
    work()
}

#[inline]
fn enter(context: Enclosing) -> impl Sized {
    (context != Enclosing::NONE).then(|| context.enter_call())
}

pin_project! {
    /// A struct, because an `async fn` would store the body twice.
    pub struct Enclosed<'a, C, K, F> {
        pub(super) context: &'a C,
        pub(super) ticket: &'a K,
        #[pin]
        pub(super) body: F,
    }
}

impl<C: Room<Enclosing>, K: Ticket, F: Future> Future for Enclosed<'_, C, K, F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        run(*this.context, *this.ticket, || this.body.poll(task))
    }
}
