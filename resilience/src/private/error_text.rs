//! Finds what the log can say about a result, whatever its error type is.
//!
//! A block may learn its error type only from the code after it. Method resolution would choose too
//! early, and then demand `Display`. So each trait here has two impls, and an integer literal without
//! a suffix chooses between them:
//!
//! - If the error lacks the bound, only the `Lacks` impl is left, and the literal becomes a `u8`.
//! - If it has the bound, both impls stay possible. Once every other type is known, the literal falls
//!   back to `i32`, which is `Has`.

use super::inspect::{Inspect, Otherwise};
use crate::observe::ErrorText;
use core::error::Error;
use core::fmt::Display;
use core::ops::Deref;

type Has = i32;
type Lacks = u8;

type Source<'a> = Option<&'a (dyn Error + 'static)>;

/// The `ErrorText` of a result. Without a log to write to, the compiler is spared the search.
#[cfg(feature = "tracing")]
#[doc(hidden)]
#[macro_export]
macro_rules! __error_text {
    ($result:ident) => {
        $crate::__private::Inspect(&$result).error_text_if_result((0, 0, 0))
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

impl<'a, T, E> Inspect<'a, Result<T, E>> {
    pub fn error_text_if_result<IfDisplay, IfError, IfPointer>(
        &self,
        _choices: (IfDisplay, IfError, IfPointer),
    ) -> ErrorText<'a>
    where
        E: Message<IfDisplay> + OwnSource<IfError, IfPointer>,
    {
        match self.0 {
            Ok(_) => ErrorText::NONE,
            Err(error) => ErrorText { message: error.message(), source: error.own_source() },
        }
    }
}

impl Otherwise {
    pub fn error_text_if_result(&self, _choices: (Lacks, Lacks, Lacks)) -> ErrorText<'static> {
        ErrorText::NONE
    }
}

pub trait Message<IfDisplay> {
    fn message(&self) -> Option<&dyn Display> {
        None
    }
}

impl<E: Display> Message<Has> for E {
    fn message(&self) -> Option<&dyn Display> {
        Some(self)
    }
}

impl<E> Message<Lacks> for E {}

/// The source of an error. Any other type may still point to one.
pub trait OwnSource<IfError, IfPointer> {
    fn own_source(&self) -> Source<'_>;
}

impl<E: Error, IfPointer> OwnSource<Has, IfPointer> for E {
    fn own_source(&self) -> Source<'_> {
        self.source()
    }
}

impl<E: TargetSource<IfPointer>, IfPointer> OwnSource<Lacks, IfPointer> for E {
    fn own_source(&self) -> Source<'_> {
        self.target_source()
    }
}

/// The source of the error behind a pointer, such as `Box<dyn Error>` or `anyhow::Error`.
pub trait TargetSource<IfPointer> {
    fn target_source(&self) -> Source<'_> {
        None
    }
}

impl<E: Deref<Target: Error>> TargetSource<Has> for E {
    fn target_source(&self) -> Source<'_> {
        self.deref().source()
    }
}

impl<E> TargetSource<Lacks> for E {}
