use super::permits::{Permits, Size};
use crate::limits::adaptive::{Bounds, Finding};
use crate::limits::queue::Shared;
use crate::observe::RefusalLog;
use crate::platform::clock;
use crate::platform::sync::{Arc, OnceLock};
use std::fmt;

/// Lets only so many attempts run at once. The others wait in the queue.
/// Needs the `limits` feature.
///
/// Name it in `concurrency = ...`. Give the calls a `deadline` or a `queue_timeout`, or the queue grows
/// for as long as an overload lasts. [The guide](crate::guide::limits) says which limit to choose.
///
/// Keep it in a `static`, a field or an `Arc`.
///
/// ```
/// use resilience::{ConcurrencyLimit, resilient};
/// use std::time::Duration;
///
/// static SLOTS: ConcurrencyLimit = ConcurrencyLimit::new(2);
///
/// #[resilient(retries = 3, concurrency = SLOTS, queue_timeout = 500ms)]
/// async fn ask() -> Result<(), String> {
///     tokio::time::sleep(Duration::from_secs(1)).await;
///     Ok(())
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let (first, second, third) = tokio::join!(ask(), ask(), ask());
/// assert!(first.is_ok() && second.is_ok());
/// assert_eq!(third.unwrap_err(), "`ask` was refused by its limit after waiting 500ms");
/// # }
/// ```
///
/// # Nested calls
///
/// An attempt holds its permit only while `before_retry` and the body run. It shares the permit with one nested
/// call on the same limit at a time, so nesting neither deadlocks nor exceeds the limit. Under a fixed limit, or
/// at an adaptive one's maximum, these can deadlock unless a `timeout`, `deadline` or `queue_timeout` ends the wait:
///
/// - awaiting a spawned task that needs the same limit, or calling a function that needs it from `on_attempt`;
/// - taking two limits in opposite orders;
/// - keeping a call that you have stopped polling, since it keeps its permit.
#[doc(alias("semaphore", "bulkhead", "limiter", "max in flight", "adaptive concurrency"))]
pub struct ConcurrencyLimit {
    size: Size,
    /// Made at the first use, since a `const fn` cannot allocate.
    shared: OnceLock<Arc<Shared<Permits>>>,
    pub(crate) refusals: RefusalLog,
}

impl ConcurrencyLimit {
    /// A limit of this many attempts at once. A `limit` of 0 counts as 1.
    #[must_use]
    pub const fn new(limit: usize) -> Self {
        Self::of(Size::Fixed(Bounds::WIDEST.clamp(limit)))
    }

    /// A limit that finds the service's capacity, and follows it when it changes.
    ///
    /// It holds nobody back until the service is overloaded.
    /// [The guide](crate::guide::limits#what-adaptive-promises) has the rules, and where it does badly.
    #[must_use]
    pub const fn adaptive() -> Self {
        Self::of(Size::ADAPTIVE)
    }

    /// Keeps the limit within `min..=max`. By default it is at least 1, and has no maximum.
    ///
    /// Either bound counts as 1 if it is 0, and `max` wins if it is below `min`.
    #[must_use]
    pub const fn between(mut self, min: usize, max: usize) -> Self {
        let bounds = Bounds::new(min, max);
        self.size = match self.size {
            Size::Fixed(limit) => Size::Fixed(bounds.clamp(limit)),
            Size::Adaptive(_) => Size::Adaptive(bounds),
        };
        self
    }

    /// How many attempts may run at once now. While an adaptive limit holds nobody back, this is
    /// only a number above what is in use.
    #[must_use]
    pub fn limit(&self) -> usize {
        self.read(Permits::limit)
    }

    /// How many permits are taken. It is above [`limit`](Self::limit) only just after that has
    /// fallen. A nested call that shares a permit adds nothing, and an attempt that has its permit but
    /// still waits for a rate limit counts.
    #[must_use]
    pub fn in_flight(&self) -> usize {
        self.read(|permits| permits.taken)
    }

    /// How many attempts wait for a permit.
    #[must_use]
    pub fn waiting(&self) -> usize {
        self.read(|permits| permits.queue.len())
    }

    pub(crate) const fn of(size: Size) -> Self {
        Self { size, shared: OnceLock::new(), refusals: RefusalLog::new() }
    }

    pub(crate) fn finding(&self) -> Finding {
        self.read(Permits::finding)
    }

    pub(crate) fn reset(&self) {
        self.shared().update(Permits::reset);
    }

    pub(crate) fn resize(&self, size: Size) {
        self.shared().update(|permits| permits.resize(size));
    }

    /// Reading does not count as a use, so that `between` still works after it.
    fn read<T>(&self, read: impl FnOnce(&Permits) -> T) -> T {
        match self.shared.get() {
            Some(shared) => {
                let mut permits = shared.lock();
                permits.open_if_calm(clock::now);
                read(&permits)
            }
            None => read(&Permits::new(self.size)),
        }
    }

    #[inline]
    pub(super) fn shared(&self) -> &Arc<Shared<Permits>> {
        self.shared.get_or_init(|| Shared::new(Permits::new(self.size)))
    }
}

impl fmt::Debug for ConcurrencyLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ConcurrencyLimit")
            .field("adaptive", &self.read(Permits::adapts))
            .field("limit", &self.limit())
            .field("in_flight", &self.in_flight())
            .field("waiting", &self.waiting())
            .finish()
    }
}
