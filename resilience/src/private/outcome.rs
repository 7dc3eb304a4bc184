//! Looks into an attempt's result, whatever its type is called.

use super::inspect::{Inspect, Otherwise};
use crate::error::Error;

/// The function's return type, in a form that lints on it pass over.
pub type Declared<R> = R;

/// Gives an attempt its return type, through a `return` that is never taken.
pub fn never<R>() -> Option<R> {
    None
}

/// A value for a branch that is never taken.
pub fn unreachable<R>() -> R {
    unreachable!()
}

#[diagnostic::on_unimplemented(
    message = "retrying needs a `Result`, but this is `{Self}`",
    label = "not a `Result`",
    note = "`retry_if` judges any other type, but not beside an option that can end the call with an error of its own"
)]
pub trait IsResult {
    type Error;
    fn error(&self) -> Option<&Self::Error>;
    fn into_error(self) -> Option<Self::Error>;
    fn from_error(error: Self::Error) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E> IsResult for Result<T, E> {
    type Error = E;

    fn error(&self) -> Option<&E> {
        self.as_ref().err()
    }

    fn into_error(self) -> Option<E> {
        self.err()
    }

    fn from_error(error: E) -> Self {
        Err(error)
    }
}

/// The error of a result that is known to have failed.
pub fn failure<R: IsResult>(result: &R) -> &R::Error {
    result.error().expect("only an `Err` fails under `retry_on`")
}

pub fn into_failure<R: IsResult>(result: R) -> R::Error {
    result.into_error().expect("only an `Err` fails under `retry_on`")
}

/// The `Err` of the type that a `None` was given.
pub fn err_of<R: IsResult>(_typed: Option<R>) -> fn(R::Error) -> R {
    R::from_error
}

#[diagnostic::on_unimplemented(
    message = "this option can fail with a `resilience::Error`, which `{Self}` cannot be made from",
    label = "needs a conversion to `{Self}`",
    note = "implement `From<resilience::Error>` for `{Self}`, or add `into_error = |error| ...`"
)]
pub trait FromGuard {
    fn from_guard(error: Error) -> Self;
}

#[diagnostic::do_not_recommend]
impl<E: From<Error>> FromGuard for E {
    fn from_guard(error: Error) -> Self {
        error.into()
    }
}

impl<T, E> Inspect<'_, Result<T, E>> {
    pub fn is_err_if_result(&self) -> bool {
        self.0.is_err()
    }
}

impl Otherwise {
    pub fn is_err_if_result(&self) -> bool {
        false
    }
}
