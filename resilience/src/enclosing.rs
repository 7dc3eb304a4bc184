//! The limits that a call passes to the calls inside it.
//!
//! They are set only while an attempt is being polled, so they reach nothing else on the thread.

use crate::timer;
use std::cell::Cell;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(crate) struct Enclosing {
    pub(crate) deadline: Option<Instant>,
    pub(crate) single_layer: bool,
}

thread_local! {
    static CURRENT: Cell<Enclosing> =
        const { Cell::new(Enclosing { deadline: None, single_layer: false }) };
}

impl Enclosing {
    #[inline]
    pub(crate) fn current() -> Self {
        CURRENT.get()
    }

    #[inline]
    pub(crate) fn time_left(self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(timer::now()))
    }

    /// Runs `attempt` under these limits and those already in force.
    #[inline]
    pub(crate) fn around<T>(self, attempt: impl FnOnce() -> T) -> T {
        let outer = RestoreOnDrop(Self::current());
        CURRENT.set(Self {
            deadline: self.deadline.into_iter().chain(outer.0.deadline).min(),
            single_layer: self.single_layer || outer.0.single_layer,
        });
        attempt()
    }
}

/// Restores the outer limits after a panic too.
struct RestoreOnDrop(Enclosing);

impl Drop for RestoreOnDrop {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(self.0);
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
