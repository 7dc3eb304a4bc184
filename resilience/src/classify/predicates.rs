//! The trait, and the two predicates that call it.

use crate::policy::verdict::Verdict;
use core::time::Duration;

/// An error or a response that knows whether a retry may help.
///
/// The predicates [`transient`] and [`unsent`] call it. Each implementation below says what it
/// retries, and which feature it needs. For your own errors, [derive it](derive@crate::Classify).
///
/// # Codes
///
/// [The guide](crate::guide::what_to_retry) has the rest of this table.
///
/// | Source | Both predicates retry | Only `transient` retries | `Fail` |
/// |---|---|---|---|
/// | `io::ErrorKind` | refused | timed out, address not available, reset, aborted, broken pipe, not connected, unexpected EOF, interrupted, would block, resource busy, host or network unreachable, network down or reset, host down, no buffer space, stale file handle | |
/// | HTTP/2 | `REFUSED_STREAM`, or a `GOAWAY` that leaves the request unprocessed | `ENHANCE_YOUR_CALM` (`Busy`) | `INADEQUATE_SECURITY`, `HTTP_1_1_REQUIRED` |
/// | sqlx | pool timed out (`Busy`) | a missing Unix socket, or any other missing file | `Protocol`, `Tls`, `WorkerCrashed` |
/// | tokio-postgres | a failed connect | a lost connection | a failed TLS handshake, a reply against the protocol |
/// | PostgreSQL | 08001, 08004, 40001, 40P01, 53300, 55P03, 57P03, 72000 | the rest of class 08, 25P03, 25P04, 40000, 40003, 57P01, 57P02, 57P05, HV00N; 53000 and 53200 (`Busy`) | 08P01, 25006, and the rest of classes 53, 57, 58, F0 and XX |
/// | SQLite | busy, locked, protocol | | internal, no memory, I/O, corrupt, full, cannot open |
/// | Redis | too many clients, no server known to the sentinels; `LOADING`, `MASTERDOWN`, `NOREPLICAS`, `CLUSTERDOWN`, `TRYAGAIN`, `MOVED`, `ASK`, `REDIRECT`; `BUSY` and `OOM` (`Busy`) | `UNBLOCKED`, `IOERR`; a code on the left that comes from a pipeline or a script, or is not in the server's own words | `READONLY`, `MISCONF` |
///
/// # Hints in HTTP headers
///
/// The first row that a response has decides.
///
/// | Header | Value | Counts if |
/// |---|---|---|
/// | `retry-after-ms`, `x-ms-retry-after-ms` | milliseconds | |
/// | `Retry-After` | seconds, or a date | |
/// | `RateLimit` | `"name";r=0;t=30`, or `remaining=0, reset=30` | that count is 0 |
/// | `RateLimit-Reset` | seconds to wait, seconds since 1970, a date, or a duration such as `6m0s` | `RateLimit-Remaining` is 0 |
/// | `X-RateLimit-Reset`, also with `-requests` or `-tokens` after it; `anthropic-ratelimit-requests-reset`, also with `tokens`, `input-tokens` or `output-tokens` | the same | its `remaining` count is 0 |
/// | any of those resets for tokens | the same | the status is 429, and no count is 0 |
///
/// Where several quotas are used up, the longest wait counts. A point in time is measured from the response's `Date`. A malformed
/// header is ignored, and so is a wait of zero. A reset for requests or tokens says when the quota is full again, so it is cut to 60 s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say which of its values are worth retrying",
    label = "needs `resilience::Classify`",
    note = "for your own type, add `#[derive(resilience::Classify)]`, or write a predicate",
    note = "for a field in that derive, add a bound, or mark its variant, as with `#[classify(stop)]`",
    note = "for a library's type, enable the feature of `resilience` for the version that you use: \
            `anyhow`, `bb8-09`, `deadpool-013`, `eyre`, `http`, `hyper-1` (with hyper-util and h2), \
            `redis-1`, `reqwest-012`, `reqwest-013`, `reqwest-middleware-05`, `sqlx-08`, `sqlx-09`, \
            `tokio-postgres-07`, `tonic-014` or `tower-05`"
)]
pub trait Classify {
    /// Retries what may work next time. Use it for idempotent operations.
    fn transient(&self) -> Verdict;

    /// Retries only what cannot have taken effect.
    ///
    /// By default it retries nothing: where [`transient`](Self::transient) would, it says [`Verdict::Fail`].
    fn unsent(&self) -> Verdict {
        without_retry(self.transient())
    }
}

/// A predicate for idempotent operations: retries what may work next time.
///
/// Write `retry_on = resilience::transient`, or `retry_if` to judge responses as well.
pub fn transient<T: Classify + ?Sized>(outcome: &T) -> Verdict {
    outcome.transient()
}

/// A predicate for operations that must not happen twice: retries only what cannot have taken effect.
///
/// It judges only the operation that failed. So the body must have one side effect, and a plain HTTP client
/// [must not follow redirects](crate::guide::what_to_retry#requests-that-must-not-be-repeated).
pub fn unsent<T: Classify + ?Sized>(outcome: &T) -> Verdict {
    outcome.unsent()
}

/// Turns a verdict that would retry into `Fail`, which still counts against a breaker.
pub(crate) fn without_retry(verdict: Verdict) -> Verdict {
    if verdict.retries() { Verdict::Fail } else { verdict }
}

/// Makes a retry wait as the server has asked. A hint of zero counts as none: servers send it for less than a
/// second, and it would shorten the wait after `Busy`.
pub(crate) fn with_hint(verdict: Verdict, hint: Option<Duration>) -> Verdict {
    hint.filter(|wait| verdict.retries() && !wait.is_zero()).map_or(verdict, Verdict::After)
}

/// Judges whichever side is there. For `retry_if`.
impl<T: Classify, E: Classify> Classify for Result<T, E> {
    fn transient(&self) -> Verdict {
        self.as_ref().map_or_else(E::transient, T::transient)
    }

    fn unsent(&self) -> Verdict {
        self.as_ref().map_or_else(E::unsent, T::unsent)
    }
}

/// Judges what is in the box.
#[cfg(feature = "std")]
impl<T: Classify + ?Sized> Classify for Box<T> {
    fn transient(&self) -> Verdict {
        T::transient(self)
    }

    fn unsent(&self) -> Verdict {
        T::unsent(self)
    }
}

/// Judges the shared value, such as an error that a cache hands to several callers.
#[cfg(feature = "std")]
impl<T: Classify + ?Sized> Classify for std::sync::Arc<T> {
    fn transient(&self) -> Verdict {
        T::transient(self)
    }

    fn unsent(&self) -> Verdict {
        T::unsent(self)
    }
}
