//! A `backoff` that is a closure, or a path to a function or to a `Backoff`.

use super::conversions::Adjustment;
use super::inspect::{Inspect, Otherwise};
use crate::policy::backoff::Backoff;
use core::time::Duration;

#[diagnostic::on_unimplemented(
    message = "a `backoff` closure must return a `Duration` or an `Option<Duration>`, but this one \
               returns `{Self}`",
    label = "return the longest wait before retry `n`, or `None` to give up"
)]
pub trait Ceiling {
    fn into_ceiling(self) -> Option<Duration>;
}

#[diagnostic::do_not_recommend]
impl<T: Into<Option<Duration>>> Ceiling for T {
    fn into_ceiling(self) -> Option<Duration> {
        self.into()
    }
}

pub fn ceiling(ceiling: impl Ceiling) -> Option<Duration> {
    ceiling.into_ceiling()
}

impl Inspect<'_, Backoff> {
    pub fn backoff_if_value(&self) -> Adjustment {
        Adjustment::Backoff(*self.0)
    }
}

impl Otherwise {
    pub fn backoff_if_value(&self) -> Adjustment {
        Adjustment::Nothing
    }
}

/// The compiler infers `Form` from the one impl that fits.
#[diagnostic::on_unimplemented(
    message = "`backoff` must be a `Backoff` or a function that gives a wait, but this is `{Self}`",
    label = "expected a `Backoff`, a `fn(u32)` or a `fn(u32, &{Failure})`",
    note = "the function returns a `Duration`, or an `Option<Duration>` whose `None` gives up; for one \
            `Duration` throughout, write `fixed(...)`"
)]
pub trait NamedBackoff<Failure, Form> {
    /// `None` if the policy has it.
    fn ask(&self, step: u32, failure: &Failure) -> Option<Option<Duration>>;
}

#[diagnostic::do_not_recommend]
impl<Failure> NamedBackoff<Failure, ()> for Backoff {
    fn ask(&self, _: u32, _: &Failure) -> Option<Option<Duration>> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<Failure, F: Fn(u32) -> C, C: Ceiling> NamedBackoff<Failure, (C,)> for F {
    fn ask(&self, step: u32, _: &Failure) -> Option<Option<Duration>> {
        Some(self(step).into_ceiling())
    }
}

#[diagnostic::do_not_recommend]
impl<Failure, F: Fn(u32, &Failure) -> C, C: Ceiling> NamedBackoff<Failure, (C, C)> for F {
    fn ask(&self, step: u32, failure: &Failure) -> Option<Option<Duration>> {
        Some(self(step, failure).into_ceiling())
    }
}

pub fn ask_backoff<B: NamedBackoff<Failure, Form>, Failure, Form>(
    backoff: &B,
    step: u32,
    failure: &Failure,
) -> Option<Option<Duration>> {
    backoff.ask(step, failure)
}
