//! Finds what the log can say about a result, whatever its error type is.

use super::inspect::{Inspect, Otherwise};
use core::error::Error;
use core::fmt::Display;
use core::ops::Deref;

type Source<'a> = Option<&'a (dyn Error + 'static)>;

#[inline]
fn logged_error<T, E>(result: &Result<T, E>) -> Option<&E> {
    // An address that no one reads would still keep the result out of registers.
    if cfg!(feature = "tracing") { result.as_ref().err() } else { None }
}

impl<'a, T, E: Display> Inspect<'a, Result<T, E>> {
    #[inline]
    pub fn error_text_if_display(&self) -> Option<&'a dyn Display> {
        Some(logged_error(self.0)?)
    }
}

/// Like [`Inspect`], with one more choice: an error, a pointer to one such as `Box<dyn Error>` or
/// `anyhow::Error`, or neither.
pub struct AsError<'a, T>(pub AsPointer<'a, T>);

pub struct AsPointer<'a, T>(pub &'a T);

impl<'a, T, E: Error> AsError<'a, Result<T, E>> {
    #[inline]
    pub fn source_if_error(&self) -> Source<'a> {
        logged_error(self.0.0)?.source()
    }
}

impl<'a, T, E: Deref<Target: Error>> AsPointer<'a, Result<T, E>> {
    #[inline]
    pub fn source_if_error(&self) -> Source<'a> {
        logged_error(self.0)?.source()
    }
}

impl Otherwise {
    #[inline]
    pub fn error_text_if_display(&self) -> Option<&'static dyn Display> {
        None
    }

    #[inline]
    pub fn source_if_error(&self) -> Source<'static> {
        None
    }
}

impl<'a, T> Deref for AsError<'a, T> {
    type Target = AsPointer<'a, T>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Deref for AsPointer<'_, T> {
    type Target = Otherwise;

    #[inline]
    fn deref(&self) -> &Otherwise {
        &Otherwise
    }
}
