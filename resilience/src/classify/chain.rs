//! Judges an error together with its causes.

use super::finding::{Effect, Finding};
use super::predicates::Classify;
use crate::policy::verdict::Verdict;
use std::error::Error;
use std::io;
use std::sync::Arc;

type AnyError = dyn Error + 'static;

/// Walks from `error` through its causes, until one of a known type has the last word.
fn judge(error: &AnyError) -> Finding {
    let mut finding = Finding::unless_cause_is_known(Verdict::Stop, Effect::AsTheCauseSays);
    for link in std::iter::successors(Some(error), |&link| cause_of(link)) {
        finding = examine(link).map_or(finding, |cause| finding.refined_by(cause));
        if finding.is_final {
            break;
        }
    }
    finding
}

/// Like `source()`, but visits what a wrapper holds. A wrapper's own `source()` skips that.
fn cause_of(error: &AnyError) -> Option<&AnyError> {
    if let Some(error) = find::<io::Error>(error) {
        return Some(error.get_ref()?);
    }
    if let Some(shared) = find::<Arc<dyn Error + Send + Sync>>(error) {
        return Some(&**shared);
    }
    error.source()
}

/// `None` for a type that we do not know, or a value that says nothing itself.
fn examine(error: &AnyError) -> Option<Finding> {
    const KNOWN: &[fn(&AnyError) -> Option<Finding>] = &[
        |error| find(error).and_then(examine_io),
        |error| find(error).map(examine_ours),
        |error| {
            crate::platform::timer::is_timeout(error)
                .then_some(Finding::may_have_run(Verdict::Retry))
        },
        #[cfg(any(feature = "reqwest-013", feature = "tonic-014"))]
        |error| find(error).map(super::hyper::examine),
        #[cfg(any(feature = "reqwest-013", feature = "tonic-014"))]
        |error| find(error).map(super::hyper::examine_http2),
        #[cfg(feature = "reqwest-013")]
        |error| find(error).map(super::reqwest::examine),
        #[cfg(feature = "reqwest-013")]
        |error| find::<super::status_error::StatusError>(error).map(|error| error.finding),
        #[cfg(feature = "tonic-014")]
        |error| find(error).map(super::tonic::examine),
        #[cfg(feature = "tonic-014")]
        super::tonic::examine_transport,
        #[cfg(feature = "sqlx-09")]
        |error| find(error).and_then(super::sqlx::examine),
        #[cfg(feature = "sqlx-09")]
        |error| error.downcast_ref::<Box<_>>().map(|error| super::sqlx::examine_reply(&**error)),
    ];
    KNOWN.iter().find_map(|examine| examine(error))
}

/// `error` as a `T`, also behind a `Box` or an `Arc`.
fn find<T: Error + 'static>(error: &AnyError) -> Option<&T> {
    error
        .downcast_ref()
        .or_else(|| error.downcast_ref().map(Box::as_ref))
        .or_else(|| error.downcast_ref().map(Arc::as_ref))
}

/// One of our errors gets the same verdict before and after it has become an `io::Error`.
fn examine_io(error: &io::Error) -> Option<Finding> {
    let ours = error.get_ref().and_then(|inner| inner.downcast_ref());
    ours.map(examine_ours).or_else(|| super::io::examine(error))
}

fn examine_ours(error: &crate::error::Error) -> Finding {
    Finding::may_have_run(error.transient())
}

/// `anyhow!(boxed)` hides the boxed error from `source()`, but not from `downcast_ref`.
#[cfg(feature = "anyhow")]
fn start_of_chain(error: &anyhow::Error) -> &AnyError {
    match error.downcast_ref::<Box<dyn Error + Send + Sync>>() {
        Some(boxed) => &**boxed,
        None => error.as_ref(),
    }
}

macro_rules! classify_with_causes {
    ($(#[$attribute:meta])* $type:ty $(, from $start:path)?) => {
        $(#[$attribute])*
        impl Classify for $type {
            fn transient(&self) -> Verdict {
                judge($($start)?(self)).verdict
            }

            fn unsent(&self) -> Verdict {
                judge($($start)?(self)).unsent()
            }
        }
    };
}

classify_with_causes! {
    /// The first error in the `source()` chain that this crate knows decides. Your own
    /// implementations cannot be seen there.
    dyn Error
}
classify_with_causes!(dyn Error + Send);
classify_with_causes!(dyn Error + Send + Sync);
classify_with_causes! {
    /// Needs the `anyhow` feature. Judged like `dyn Error`.
    #[cfg(feature = "anyhow")]
    anyhow::Error, from start_of_chain
}
classify_with_causes! {
    /// Unsent: a refused connection, or a failed lookup. Transient only: a timeout or a lost connection.
    /// An error of the kind `Other` is judged by what it holds.
    io::Error
}
classify_with_causes! {
    /// Needs the `reqwest-013` feature. Unsent: a failed connect, or a request that an HTTP/2
    /// server turned away unprocessed. Transient only: a timeout, or a lost connection or stream.
    ///
    /// An error from reqwest's `error_for_status()` is judged by its status. It has lost
    /// `Retry-After`, which [ours](crate::error_for_status) keeps.
    #[cfg(feature = "reqwest-013")]
    reqwest::Error
}
classify_with_causes! {
    /// Judged as its response would have been.
    #[cfg(feature = "reqwest-013")]
    super::status_error::StatusError
}
classify_with_causes! {
    /// Needs the `tonic-014` feature. Unsent: a failed connect, or a request that the server turned
    /// away unprocessed. Transient only: `Unavailable`, `ResourceExhausted`, a timeout, or a lost
    /// connection or stream. The server's other faults are [`Verdict::Fail`].
    ///
    /// `grpc-retry-pushback-ms` turns a retry into [`Verdict::After`], or into [`Verdict::Fail`] if
    /// it is negative or malformed, which is how a server says "do not retry".
    #[cfg(feature = "tonic-014")]
    tonic::Status
}
classify_with_causes! {
    /// Needs the `sqlx-09` feature. Unsent: a conflict, a lock that was not free, or no connection
    /// to be had. Transient only: a lost connection or session. The database's other faults are
    /// [`Verdict::Fail`].
    ///
    /// Retry the whole transaction, never one statement of it.
    #[cfg(feature = "sqlx-09")]
    sqlx::Error
}
