//! Reading the time.

use core::time::Duration;

#[cfg(feature = "http")]
pub(crate) use super::time::calendar_time;
pub(crate) use super::time::{Instant, now};

/// No process lives this long, and adding it to an instant overflows on no platform.
pub(crate) const FAR_FUTURE: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

/// How late a timer may fire on a machine that is not overloaded.
pub(crate) const TIMER_SLACK: Duration = Duration::from_millis(if cfg!(windows) { 20 } else { 4 });

/// Where a step reads the time.
#[derive(Clone, Copy)]
pub enum Clock {
    /// The time as the timer sees it, which a test may have paused.
    Timer,
    /// For `blocking` calls, whose sleeps do not move a paused timer.
    System,
}

impl Clock {
    #[inline]
    pub(crate) fn now(self) -> Instant {
        match self {
            Self::Timer => now(),
            Self::System => super::time::system_now(),
        }
    }
}

/// The time of one step. It reads the clock at most once, and only if someone asks.
pub struct Now {
    pub(crate) clock: Clock,
    reading: Option<Instant>,
}

impl Now {
    pub(crate) fn on(clock: Clock) -> Self {
        Self { clock, reading: None }
    }

    #[inline]
    pub(crate) fn read(&mut self) -> Instant {
        *self.reading.get_or_insert_with(|| self.clock.now())
    }
}

pub(crate) fn has_passed(instant: Instant) -> bool {
    instant <= now()
}

/// Zero once it has passed.
pub(crate) fn time_until(instant: Instant) -> Duration {
    instant.saturating_duration_since(now())
}

/// `None` stands for never.
#[inline]
pub(crate) fn earliest(first: Option<Instant>, second: Option<Instant>) -> Option<Instant> {
    match (first, second) {
        (Some(first), Some(second)) => Some(first.min(second)),
        _ => first.or(second),
    }
}

/// Stays where it is if the platform has no such early instant.
pub(crate) fn earlier_by(instant: Instant, time: Duration) -> Instant {
    instant.checked_sub(time).unwrap_or(instant)
}

/// A limit of 30 years or more is treated as no limit.
pub(crate) fn is_limit(limit: Duration) -> bool {
    limit.as_secs() < FAR_FUTURE.as_secs()
}

/// When a limit that starts at `start` runs out.
pub(crate) fn expiry(start: impl FnOnce() -> Instant, limit: Duration) -> Option<Instant> {
    is_limit(limit).then(|| start() + limit)
}

/// A duration as one number, where the arithmetic of `Duration` would cost too much.
pub(crate) type Nanoseconds = u64;

/// Saturates at 584 years.
pub(crate) fn nanoseconds(duration: Duration) -> Nanoseconds {
    const PER_SECOND: Nanoseconds = 1_000_000_000;
    match duration.as_secs() {
        seconds if seconds < Nanoseconds::MAX / PER_SECOND => {
            seconds * PER_SECOND + Nanoseconds::from(duration.subsec_nanos())
        }
        _ => Nanoseconds::MAX,
    }
}

/// Zero if `to` is the earlier.
#[inline]
pub(crate) fn nanoseconds_between(from: Instant, to: Instant) -> Nanoseconds {
    nanoseconds(to.saturating_duration_since(from))
}
