use core::{fmt, time::Duration};
#[cfg(feature = "std")]
use std::io;

/// An attempt was cut off or not let through, so there is no result of the function's own.
///
/// It [reaches the caller](crate::guide::guards#errors) as the function's own error type, through `From`
/// or the `into_error` option.
///
/// ```
/// #[resilience::resilient(retries = 1, timeout = 2s)]
/// async fn hang() -> Result<(), String> {
///     std::future::pending().await
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// assert_eq!(hang().await.unwrap_err(), "`hang` timed out after 2s on attempt 2");
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// An attempt ran for longer than `timeout`.
    #[non_exhaustive]
    TimedOut {
        /// The name of the call.
        name: &'static str,
        /// How many attempts ran, this one included.
        attempts: u32,
        /// The `timeout`.
        limit: Duration,
        /// No `timeout` is written, so the limit is a dependency's default.
        is_default: bool,
    },
    /// An attempt was still running at the `deadline`, or the wait before one ended after it.
    #[non_exhaustive]
    DeadlineExceeded {
        /// The name of the call.
        name: &'static str,
        /// How many attempts ran, any that was cut off included.
        attempts: u32,
        /// The call's own `deadline`, even if an enclosing one came first.
        limit: Duration,
    },
    /// The circuit breaker refused an attempt, or a dependency in trouble did under `when_open = give_up`.
    #[non_exhaustive]
    CircuitOpen {
        /// The name of the call.
        name: &'static str,
        /// How many attempts ran before the refusal. At 0 the body never ran.
        attempts: u32,
        /// How long until the breaker lets a probe through. A breaker that was forced open
        /// reports its `open_for`.
        retry_in: Duration,
    },
    /// A concurrency limit or a rate limit did not let an attempt through
    /// [in time](crate::guide::limits#choose-how-long-a-call-may-wait).
    #[non_exhaustive]
    Limited {
        /// The name of the call.
        name: &'static str,
        /// How many attempts ran before the refusal. At 0 the body never ran.
        attempts: u32,
        /// How long the refused attempt waited.
        waited: Duration,
        /// When a rate limit could admit the call, if that was in the way. See [`retry_after`](Error::retry_after).
        retry_in: Option<Duration>,
    },
    /// A dependency's `faults` setting failed the attempt on purpose, before its body ran. That
    /// setting needs the `fault-injection` feature.
    #[non_exhaustive]
    Injected {
        /// The name of the call.
        name: &'static str,
        /// How many attempts were made, this one included.
        attempts: u32,
    },
    /// The `cancel_on` future finished.
    #[non_exhaustive]
    Cancelled {
        /// The name of the call.
        name: &'static str,
        /// How many attempts started. At 0 the body never ran.
        attempts: u32,
    },
    /// A [`failover`](crate::failover()) was given no candidate.
    NoCandidates,
}

impl Error {
    /// How long until a rate limit that refused could admit the call, or a breaker lets a probe through. A server
    /// can send it as `Retry-After`, rounded up. Other callers may take the tokens first.
    ///
    /// It is `None` for a full concurrency limit, a rate of 0, and the other errors.
    #[must_use]
    pub const fn retry_after(&self) -> Option<Duration> {
        match *self {
            Self::Limited { retry_in, .. } => retry_in,
            Self::CircuitOpen { retry_in, .. } => Some(retry_in),
            _ => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut { name, attempts, limit, is_default } => {
                let advice =
                    if *is_default { "; that is the default, which `timeout` changes" } else { "" };
                write!(
                    formatter,
                    "`{name}` timed out after {limit:?} on attempt {attempts}{advice}"
                )
            }
            Self::DeadlineExceeded { name, attempts, limit } => {
                write!(
                    formatter,
                    "`{name}` reached its deadline of {limit:?} on attempt {attempts}"
                )
            }
            Self::CircuitOpen { name, retry_in, .. } => {
                write!(
                    formatter,
                    "the circuit breaker of `{name}` is open; try again in {retry_in:?}"
                )
            }
            Self::Limited { name, waited, .. } => {
                write!(formatter, "`{name}` was refused by its limit after waiting {waited:?}")
            }
            Self::Injected { name, attempts } => {
                write!(formatter, "`{name}` failed on attempt {attempts} with an injected fault")
            }
            Self::Cancelled { name, .. } => write!(formatter, "`{name}` was cancelled"),
            Self::NoCandidates => formatter.write_str("`failover` was given no candidate"),
        }
    }
}

impl core::error::Error for Error {}

#[cfg(feature = "std")]
impl From<Error> for io::Error {
    /// Keeps the error inside. The kind is `TimedOut`, `ConnectionReset` for an injected fault, or else `Other`.
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::TimedOut { .. } | Error::DeadlineExceeded { .. } => io::ErrorKind::TimedOut,
            Error::CircuitOpen { .. }
            | Error::Limited { .. }
            | Error::Cancelled { .. }
            | Error::NoCandidates => io::ErrorKind::Other,
            Error::Injected { .. } => io::ErrorKind::ConnectionReset,
        };
        Self::new(kind, error)
    }
}

#[cfg(feature = "std")]
impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}
