//! The links of a chain of causes: what type one has, and which comes next.

use core::error::Error;
#[cfg(feature = "std")]
use std::sync::Arc;

pub(super) type AnyError = dyn Error + 'static;

/// `error` and its causes.
pub(super) fn chain(error: &AnyError) -> impl Iterator<Item = &AnyError> {
    core::iter::successors(Some(error), |&link| cause_of(link))
}

/// Like `source()`, but visits what a wrapper holds. A wrapper's own `source()` skips that.
fn cause_of(error: &AnyError) -> Option<&AnyError> {
    #[cfg(feature = "std")]
    if let Some(error) = find::<std::io::Error>(error) {
        return Some(error.get_ref()?);
    } else if let Some(shared) = find::<Arc<dyn Error + Send + Sync>>(error) {
        return Some(&**shared);
    }
    #[cfg(feature = "reqwest-middleware-05")]
    match find(error) {
        Some(reqwest_middleware::Error::Reqwest(inner)) => return Some(inner),
        Some(reqwest_middleware::Error::Middleware(inner)) => return Some(inside_anyhow(inner)),
        None => {}
    }
    error.source()
}

/// `error` as a `T`, also behind a `Box` or an `Arc`.
pub(super) fn find<T: Error + 'static>(error: &AnyError) -> Option<&T> {
    #[cfg(feature = "std")]
    if let Some(boxed) = error.downcast_ref::<Box<T>>() {
        return Some(boxed);
    } else if let Some(shared) = error.downcast_ref::<Arc<T>>() {
        return Some(shared);
    }
    error.downcast_ref()
}

/// `anyhow!(boxed)` hides the boxed error from `source()`, but not from `downcast_ref`.
#[cfg(feature = "anyhow")]
pub(super) fn inside_anyhow(error: &anyhow::Error) -> &AnyError {
    match error.downcast_ref::<Box<dyn Error + Send + Sync>>() {
        Some(boxed) => &**boxed,
        None => error.as_ref(),
    }
}
