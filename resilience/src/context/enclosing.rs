//! The limits that enclosing calls and scopes have set.

use crate::platform::ambient::{Entered, ambient};
use crate::platform::clock::{self, Instant};
use core::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Enclosing {
    pub(crate) deadline: Option<Instant>,
    pub(crate) single_layer: bool,
    pub(crate) is_background: bool,
    /// The requests made here open streams, which outlive every time limit in force.
    pub(crate) is_streaming: bool,
    /// A failover has another candidate, so a quick failure is better than a wait.
    pub(crate) has_alternative: bool,
}

ambient! {
    /// An enclosing call drops its attempt at its deadline. A scope does not, so the two are apart.
    OF_CALLS: Enclosing = Enclosing::NONE
}
ambient! { OF_SCOPES: Enclosing = Enclosing::NONE }
ambient! {
    /// When the first of the enclosing attempts and scopes ends. Nobody reads a response after that.
    ATTEMPT_ENDS: Option<Instant> = None
}
ambient! {
    /// The same for the limits of a stream, which cover only the opening and each item.
    OPENING_ENDS: Option<Instant> = None
}

impl Enclosing {
    pub(crate) const NONE: Self = Self {
        deadline: None,
        single_layer: false,
        is_background: false,
        is_streaming: false,
        has_alternative: false,
    };

    pub(crate) fn current() -> Self {
        Self::of_calls().tightened_by(Self::of_scopes())
    }

    /// Reads only the one mark.
    #[inline]
    pub(crate) fn marks_background() -> bool {
        Self::of_calls().is_background || Self::of_scopes().is_background
    }

    #[inline]
    pub(crate) fn of_calls() -> Self {
        OF_CALLS.get()
    }

    #[inline]
    pub(crate) fn of_scopes() -> Self {
        OF_SCOPES.get()
    }

    pub(crate) fn time_left(self) -> Option<Duration> {
        self.deadline.map(clock::time_until)
    }

    #[inline]
    pub(crate) fn tightened_by(self, other: Self) -> Self {
        Self {
            deadline: clock::earliest(self.deadline, other.deadline),
            single_layer: self.single_layer || other.single_layer,
            is_background: self.is_background || other.is_background,
            is_streaming: self.is_streaming || other.is_streaming,
            has_alternative: self.has_alternative || other.has_alternative,
        }
    }

    pub(crate) fn enter_call(self) -> Entered<Self> {
        OF_CALLS.enter(|outer| self.tightened_by(outer))
    }

    #[inline]
    pub(crate) fn enter_scope(self) -> Entered<Self> {
        OF_SCOPES.enter(|outer| self.tightened_by(outer))
    }
}

pub(crate) fn attempt_ends() -> Option<Instant> {
    ATTEMPT_ENDS.get()
}

#[inline]
pub(crate) fn enter_attempt(ends: Option<Instant>) -> Entered<Option<Instant>> {
    ATTEMPT_ENDS.enter(|outer| clock::earliest(ends, outer))
}

pub(crate) fn opening_ends() -> Option<Instant> {
    OPENING_ENDS.get()
}

pub(crate) fn enter_opening(ends: Option<Instant>) -> Entered<Option<Instant>> {
    OPENING_ENDS.enter(|outer| clock::earliest(ends, outer))
}
