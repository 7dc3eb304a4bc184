use super::enclosing::{self, Enclosing};
use crate::platform::clock::{self, Instant};
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;
use pin_project_lite::pin_project;

/// A deadline, and the [single-layer](crate::guide::guards#one-retrying-layer) and
/// [background](crate::guide::limits#background-work) marks, as a value, to carry them to
/// another task, thread or service.
///
/// The resilient calls that run under a context start no wait that would reach its deadline, and do
/// not retry if it has the single-layer mark. A context never cancels anything. [The guide](crate::guide::context)
/// has the exceptions.
///
/// ```
/// use resilience::{CallContext, resilient};
/// use std::time::Duration;
///
/// #[resilient(retries = 9, backoff = fixed(2s))]
/// async fn attempt(count: &mut u32) -> Result<(), &'static str> {
///     *count += 1;
///     Err("down")
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let mut count = 0;
/// let context = CallContext::new().deadline(Duration::from_secs(5));
/// assert!(context.scope(attempt(&mut count)).await.is_err());
/// assert_eq!(count, 3);
/// # }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallContext {
    limits: Enclosing,
    attempt_ends: Option<Instant>,
    opening_ends: Option<Instant>,
}

impl CallContext {
    /// A context with no deadline and no mark.
    #[must_use]
    pub const fn new() -> Self {
        Self { limits: Enclosing::NONE, attempt_ends: None, opening_ends: None }
    }

    /// What the enclosing calls and scopes have set.
    #[must_use]
    pub fn current() -> Self {
        Self {
            limits: Enclosing::current(),
            attempt_ends: enclosing::attempt_ends(),
            opening_ends: enclosing::opening_ends(),
        }
    }

    /// Sets the deadline to this long from now, unless the context has an earlier one.
    #[must_use]
    pub fn deadline(mut self, from_now: Duration) -> Self {
        let deadline = clock::expiry(clock::now, from_now);
        self.limits.deadline = clock::earliest(self.limits.deadline, deadline);
        self.attempt_ends = clock::earliest(self.attempt_ends, deadline);
        self
    }

    /// Marks that a caller further out does the retrying.
    #[must_use]
    pub const fn single_layer(mut self) -> Self {
        self.limits.single_layer = true;
        self
    }

    /// Marks the calls under this context as [background work](crate::guide::limits#background-work), which
    /// waits behind other calls at every limit.
    #[must_use]
    pub const fn background(mut self) -> Self {
        self.limits.is_background = true;
        self
    }

    /// Marks that the requests made under this context open streams, which outlive the time limits
    /// in force. No `grpc-timeout` is then written, since a gRPC server would end the stream at it.
    ///
    /// Use it in an annotated function that [returns a stream](crate::guide::context#streams).
    #[must_use]
    pub const fn streaming(mut self) -> Self {
        self.limits.is_streaming = true;
        self
    }

    /// The time until the deadline, if there is one.
    #[must_use]
    pub fn time_left(&self) -> Option<Duration> {
        self.limits.time_left()
    }

    /// The time until the deadline or an enclosing `timeout`, whichever is first. Nobody waits for
    /// a response after that, so this is what to tell a server.
    #[must_use]
    pub fn attempt_time_left(&self) -> Option<Duration> {
        let ends = clock::earliest(self.attempt_ends, self.opening_ends);
        clock::earliest(self.limits.deadline, ends).map(clock::time_until)
    }

    /// The time until nobody reads even the rest of a response that has begun.
    #[cfg(feature = "http")]
    pub(super) fn response_time_left(&self) -> Option<Duration> {
        self.attempt_ends.filter(|_| !self.limits.is_streaming).map(clock::time_until)
    }

    /// Whether a caller further out does the retrying.
    #[must_use]
    pub const fn is_single_layer(&self) -> bool {
        self.limits.single_layer
    }

    /// Whether this is background work.
    #[must_use]
    pub const fn is_background(&self) -> bool {
        self.limits.is_background
    }

    /// Runs `future` under this context, and under any that is in force where it is polled.
    pub fn scope<F: IntoFuture>(self, future: F) -> Scoped<F::IntoFuture> {
        Scoped { context: self, future: future.into_future() }
    }

    /// Runs `work` under this context, and under any that is already in force.
    pub fn scope_blocking<R>(self, work: impl FnOnce() -> R) -> R {
        let _entered = (
            self.limits.enter_scope(),
            enclosing::enter_attempt(self.attempt_ends),
            enclosing::enter_opening(self.opening_ends),
        );
        work()
    }
}

pin_project! {
    /// A future that runs under a [`CallContext`]. Made by [`CallContext::scope`] and [`inherit`].
    #[derive(Debug)]
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Scoped<F> {
        context: CallContext,
        #[pin]
        future: F,
    }
}

impl<F: Future> Future for Scoped<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        this.context.scope_blocking(|| this.future.poll(task))
    }
}

/// Carries the current deadline and marks into a future that will be spawned.
///
/// Awaiting a spawned call on the attempt's own limit [can deadlock](crate::ConcurrencyLimit#nested-calls).
///
/// ```
/// use std::time::Duration;
///
/// #[resilience::resilient(retries = 0, deadline = 5s)]
/// async fn ask() -> std::io::Result<Option<Duration>> {
///     Ok(tokio::spawn(resilience::inherit(async { resilience::time_left() })).await?)
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// assert_eq!(ask().await.unwrap(), Some(Duration::from_secs(5)));
/// # }
/// ```
pub fn inherit<F: IntoFuture>(future: F) -> Scoped<F::IntoFuture> {
    CallContext::current().scope(future)
}

/// The time until the tightest deadline of the calls and scopes that enclose this code, or `None` if
/// there is none.
///
/// A spawned task is outside them all, unless it runs under [`inherit`].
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
