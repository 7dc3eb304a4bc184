//! The enclosing `deadline` and `single_layer`.

use crate::platform::clock::{self, Instant};
use std::cell::Cell;
use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) struct Enclosing {
    pub(crate) deadline: Option<Instant>,
    pub(crate) single_layer: bool,
}

thread_local! {
    static CURRENT: Cell<Enclosing> = const { Cell::new(Enclosing { deadline: None, single_layer: false }) };
}

impl Enclosing {
    #[inline]
    pub(crate) fn current() -> Self {
        CURRENT.get()
    }

    #[inline]
    pub(crate) fn time_left(self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(clock::now()))
    }

    /// Adds these limits to those in force, until the returned value is dropped.
    #[inline]
    pub(crate) fn enter(self) -> Entered {
        let outer = Self::current();
        CURRENT.set(Self {
            deadline: self.deadline.into_iter().chain(outer.deadline).min(),
            single_layer: self.single_layer || outer.single_layer,
        });
        Entered { outer }
    }
}

/// Restores the outer limits, also after a panic.
pub(crate) struct Entered {
    outer: Enclosing,
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

/// The time until the tightest `deadline` of the calls whose attempts enclose this code, or `None`
/// if there is none. Use it to pass the deadline on to a server.
///
/// A spawned task is outside every call.
///
/// ```
/// use std::time::Duration;
///
/// #[resilience::resilient(retries = 0, deadline = 5s)]
/// async fn ask() -> std::io::Result<Option<Duration>> {
///     tokio::time::sleep(Duration::from_secs(2)).await;
///     Ok(resilience::time_left())
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// assert_eq!(ask().await.unwrap(), Some(Duration::from_secs(3)));
/// assert_eq!(resilience::time_left(), None);
/// # }
/// ```
#[must_use]
pub fn time_left() -> Option<Duration> {
    Enclosing::current().time_left()
}
