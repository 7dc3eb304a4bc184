//! The limits that enclosing calls and scopes have set.

use crate::platform::clock::{self, Instant};
use std::cell::Cell;
use std::thread::LocalKey;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Enclosing {
    pub(crate) deadline: Option<Instant>,
    pub(crate) single_layer: bool,
}

thread_local! {
    /// An enclosing call drops its attempt at its deadline. A scope does not, so the two are apart.
    static OF_CALLS: Cell<Enclosing> = const { Cell::new(Enclosing::NONE) };
    static OF_SCOPES: Cell<Enclosing> = const { Cell::new(Enclosing::NONE) };
    /// When the first of the enclosing attempts is cut off.
    static ATTEMPT_ENDS: Cell<Option<Instant>> = const { Cell::new(None) };
}

impl Enclosing {
    pub(crate) const NONE: Self = Self { deadline: None, single_layer: false };

    #[inline]
    pub(crate) fn current() -> Self {
        Self::of_calls().tightened_by(Self::of_scopes())
    }

    #[inline]
    pub(crate) fn of_calls() -> Self {
        OF_CALLS.get()
    }

    #[inline]
    pub(crate) fn of_scopes() -> Self {
        OF_SCOPES.get()
    }

    #[inline]
    pub(crate) fn time_left(self) -> Option<Duration> {
        self.deadline.map(clock::time_until)
    }

    #[inline]
    pub(crate) fn tightened_by(self, other: Self) -> Self {
        Self {
            deadline: clock::earliest(self.deadline, other.deadline),
            single_layer: self.single_layer || other.single_layer,
        }
    }

    #[inline]
    pub(crate) fn enter_call(self) -> Entered<Self> {
        Entered::new(&OF_CALLS, |outer| self.tightened_by(outer))
    }

    #[inline]
    pub(crate) fn enter_scope(self) -> Entered<Self> {
        Entered::new(&OF_SCOPES, |outer| self.tightened_by(outer))
    }
}

#[inline]
pub(crate) fn attempt_ends() -> Option<Instant> {
    ATTEMPT_ENDS.get()
}

#[inline]
pub(crate) fn enter_attempt(ends: Option<Instant>) -> Entered<Option<Instant>> {
    Entered::new(&ATTEMPT_ENDS, |outer| clock::earliest(ends, outer))
}

/// Keeps a limit in force until it is dropped. Then the outer one is back, also after a panic.
pub(crate) struct Entered<T: Copy + 'static> {
    slot: &'static LocalKey<Cell<T>>,
    outer: T,
}

impl<T: Copy> Entered<T> {
    #[inline(always)]
    fn new(slot: &'static LocalKey<Cell<T>>, inner: impl FnOnce(T) -> T) -> Self {
        Self { slot, outer: slot.with(|value| value.replace(inner(value.get()))) }
    }
}

impl<T: Copy> Drop for Entered<T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.slot.with(|value| value.set(self.outer));
    }
}
