//! What a call and an attempt keep only if their options need it.

use crate::context::enclosing::Enclosing;
use crate::platform::clock::{self, Instant, Nanoseconds, Now};
use crate::policy::schedule::Waited;

/// Room for a `T` in the caller's future. A call whose options never change its `T` has `()` here.
pub trait Room<T>: Default {
    fn load(&self) -> T;
    fn store(&mut self, value: T);

    fn update<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut value = self.load();
        let outcome = change(&mut value);
        self.store(value);
        outcome
    }
}

impl<T: Default + PartialEq> Room<T> for () {
    fn load(&self) -> T {
        T::default()
    }

    fn store(&mut self, value: T) {
        debug_assert!(value == T::default(), "an option needs room, and its row does not say so");
    }
}

macro_rules! own_room {
    ($($type:ty),*) => {$(
        impl Room<Self> for $type {
            fn load(&self) -> Self {
                *self
            }

            fn store(&mut self, value: Self) {
                *self = value;
            }
        }
    )*};
}

own_room!(Enclosing, Timeline, Stopwatch);

/// How much of its policy's `max_elapsed` and `max_total_delay` a call has used.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Timeline {
    /// `None` while `max_elapsed` does not apply, which saves a clock read.
    pub(crate) started: Option<Instant>,
    pub(crate) waited: Waited,
}

/// Times an attempt's body.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stopwatch {
    #[default]
    Off,
    /// To be started when the body starts.
    Wanted,
    RunningSince(Instant),
    StoppedAfter(Nanoseconds),
}

impl Stopwatch {
    #[inline]
    pub(crate) fn stop(&mut self, now: &mut Now) {
        if let Self::RunningSince(started) = *self {
            *self = Self::StoppedAfter(clock::nanoseconds_between(started, now.read()));
        }
    }

    /// `None` if it was never started.
    #[inline]
    pub(crate) fn elapsed(mut self, now: &mut Now) -> Option<Nanoseconds> {
        self.stop(now);
        if let Self::StoppedAfter(time) = self { Some(time) } else { None }
    }
}
