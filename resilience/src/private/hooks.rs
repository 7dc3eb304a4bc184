//! Calls the user's closures. The arguments come first, so that a closure needs no annotations.

use super::outcome::IsResult;
use core::future::Pending;

pub fn run<R>(work: impl FnOnce() -> R) -> R {
    work()
}

pub fn apply<A, R>(a: A, function: impl FnOnce(A) -> R) -> R {
    function(a)
}

pub fn apply2<A, B, R>(a: A, b: B, function: impl FnOnce(A, B) -> R) -> R {
    function(a, b)
}

/// [`never`](super::outcome::never) for the attempt around `before_retry` under `retry_on`. It ties the
/// attempt's type to the failure that is being held.
pub fn never_with_error<R: IsResult>(_held: &Option<R::Error>) -> Option<R> {
    None
}

/// The same under `retry_if`, where the whole result is held.
pub fn never_like<R>(_held: &Option<R>) -> Option<R> {
    None
}

#[diagnostic::on_unimplemented(
    message = "`before_retry` must end in `()` or in `Result<(), E>` with the function's error \
               type, but this is `{Self}`",
    label = "end this with `?;`, and `.await` it if it is a future"
)]
pub trait BeforeRetryOutcome<R> {
    /// The attempt's result, if the hook failed.
    fn failure(self) -> Option<R>;
}

#[diagnostic::do_not_recommend]
impl<R> BeforeRetryOutcome<R> for () {
    fn failure(self) -> Option<R> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> BeforeRetryOutcome<Result<T, E>> for Result<(), E> {
    fn failure(self) -> Option<Result<T, E>> {
        self.err().map(Err)
    }
}

pub struct Immediate;
pub struct Awaited;

/// What a `fallback` given as a path returns. The path does not show whether it is async.
#[diagnostic::on_unimplemented(
    message = "`fallback` must return the function's own result, `{R}`, but this returns `{Self}`",
    label = "expected `{R}`, or a future of it"
)]
pub trait HookOutput<R, Kind> {
    type Later: Future<Output = R>;
    fn now_or_later(self) -> Result<R, Self::Later>;
}

#[diagnostic::do_not_recommend]
impl<R> HookOutput<R, Immediate> for R {
    // Holds no `R`, so the caller's future stays `Send` whatever `R` is.
    type Later = Pending<R>;

    fn now_or_later(self) -> Result<R, Self::Later> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<F: Future> HookOutput<F::Output, Awaited> for F {
    type Later = F;

    fn now_or_later(self) -> Result<F::Output, F> {
        Err(self)
    }
}
