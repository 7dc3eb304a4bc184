//! Turns the loop of `retry_stream!`, which is a future, into a stream.
//!
//! The loop puts an item in a slot and suspends. It goes on only when the consumer asks for the next,
//! so nothing is read ahead, and no timer runs on the consumer's time.

use crate::platform::sync::{Arc, Mutex, lock};
use futures_core::{FusedStream, Stream};
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};

/// Where the loop puts each item. It is not `Copy`, so the loop's `async` block always owns its half.
pub struct Slot<T>(Arc<Mutex<Option<T>>>);

#[must_use]
pub fn slot<T>() -> (Slot<T>, Slot<T>) {
    let shared = Arc::new(Mutex::new(None));
    (Slot(Arc::clone(&shared)), Slot(shared))
}

impl<T> Slot<T> {
    /// Suspends once. It needs no waker, as the consumer has just been given an item.
    pub fn hand_over(&self, item: T) -> impl Future<Output = ()> + use<T> {
        *lock(&self.0) = Some(item);
        let mut next = Poll::Pending;
        poll_fn(move |_| std::mem::replace(&mut next, Poll::Ready(())))
    }
}

pub fn into_stream<T, E, F>(slot: Slot<T>, the_loop: F) -> Resumed<T, F>
where
    F: Future<Output = Result<(), E>>,
{
    Resumed { slot, the_loop: Some(Box::pin(the_loop)) }
}

#[must_use = "streams do nothing unless polled"]
pub struct Resumed<T, F> {
    slot: Slot<T>,
    the_loop: Option<Pin<Box<F>>>,
}

impl<T, E, F: Future<Output = Result<(), E>>> Stream for Resumed<T, F> {
    type Item = Result<T, E>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(the_loop) = &mut self.the_loop else { return Poll::Ready(None) };
        if let Poll::Ready(ending) = the_loop.as_mut().poll(context) {
            self.the_loop = None;
            return Poll::Ready(ending.err().map(Err));
        }
        let item = lock(&self.slot.0).take();
        item.map_or(Poll::Pending, |item| Poll::Ready(Some(Ok(item))))
    }
}

impl<T, E, F: Future<Output = Result<(), E>>> FusedStream for Resumed<T, F> {
    fn is_terminated(&self) -> bool {
        self.the_loop.is_none()
    }
}

#[diagnostic::on_unimplemented(
    message = "the block of `retry_stream!` must give a `Result<impl Stream<Item = Result<T, E>>, \
               E>`, but this is `{Self}`",
    label = "each item must be a `Result`, with the error type of the opening",
    note = "for a stream that cannot fail, add `.map(Ok)`"
)]
pub trait Opening<T, E> {
    type Stream;
    type Item;
    fn into_result(self) -> Opened<Self::Stream, Self::Item, T, E>;
}

/// A stream, and a function that only gives each item its type. Without that, rustc would report items
/// that are no `Result` a second time, where the loop matches on them.
type Opened<S, Item, T, E> = Result<(S, fn(Option<Item>) -> Option<Result<T, E>>), E>;

#[diagnostic::do_not_recommend]
impl<T, E, S: Stream<Item = Result<T, E>>> Opening<T, E> for Result<S, E> {
    type Stream = S;
    type Item = S::Item;

    fn into_result(self) -> Opened<S, S::Item, T, E> {
        Ok((self?, std::convert::identity))
    }
}

#[diagnostic::on_unimplemented(
    message = "each connection of `retry_stream!` gets a clone of this `state` variable, but `{Self}` is not `Clone`",
    label = "needs `Clone`",
    note = "derive `Clone`, or share the value through a reference or an `Arc`"
)]
pub trait StreamState {
    fn for_connection(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> StreamState for T {
    fn for_connection(&self) -> Self {
        self.clone()
    }
}

pub fn clone_state<T: StreamState>(state: &T) -> T {
    state.for_connection()
}

pub fn next_item<S>(stream: Pin<&mut S>) -> NextItem<'_, S> {
    NextItem(stream)
}

/// A struct with no bounds. rustc could not prove an `impl Future` to be `Send` for a stream that has
/// a closure which borrows.
pub struct NextItem<'a, S>(Pin<&'a mut S>);

impl<S: Stream> Future for NextItem<'_, S> {
    type Output = Option<S::Item>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.as_mut().poll_next(context)
    }
}
