//! Finds what the log can say about a result, whatever its error type is.

use super::inspect::{Inspect, Otherwise};
use core::error::Error;
use core::fmt::Display;
use core::ops::Deref;

type Source<'a> = Option<&'a (dyn Error + 'static)>;

/// The `ErrorText` of a result. Without a log to write to, the compiler is spared the search.
#[cfg(feature = "tracing")]
#[doc(hidden)]
#[macro_export]
macro_rules! __error_text {
    ($result:ident) => {
        $crate::__private::ErrorText {
            message: $crate::__private::Inspect(&$result).error_text_if_display(),
            source: $crate::__private::AsError($crate::__private::AsPointer(&$result))
                .source_if_error(),
        }
    };
}

#[cfg(not(feature = "tracing"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __error_text {
    ($result:ident) => {
        $crate::__private::ErrorText::NONE
    };
}

impl<'a, T, E: Display> Inspect<'a, Result<T, E>> {
    #[inline]
    pub fn error_text_if_display(&self) -> Option<&'a dyn Display> {
        Some(self.0.as_ref().err()?)
    }
}

/// Like [`Inspect`], with one more choice: an error, a pointer to one such as `Box<dyn Error>` or
/// `anyhow::Error`, or neither.
pub struct AsError<'a, T>(pub AsPointer<'a, T>);

pub struct AsPointer<'a, T>(pub &'a T);

impl<'a, T, E: Error> AsError<'a, Result<T, E>> {
    #[inline]
    pub fn source_if_error(&self) -> Source<'a> {
        self.0.0.as_ref().err()?.source()
    }
}

impl<'a, T, E: Deref<Target: Error>> AsPointer<'a, Result<T, E>> {
    #[inline]
    pub fn source_if_error(&self) -> Source<'a> {
        self.0.as_ref().err()?.source()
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
