//! Reading the time.

use std::time::Duration;

pub(crate) use std::time::Instant;

/// No process lives this long, and adding it to an instant overflows on no platform.
pub(crate) const FAR_FUTURE: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

/// How late a timer may fire on a machine that is not overloaded.
pub(crate) const TIMER_SLACK: Duration = Duration::from_millis(if cfg!(windows) { 20 } else { 4 });

#[derive(Clone, Copy)]
pub(crate) enum Clock {
    /// See [`now`].
    Timer,
    /// For `blocking` calls, whose sleeps do not move a paused timer.
    System,
}

impl Clock {
    #[inline]
    pub(crate) fn now(self) -> Instant {
        match self {
            Self::Timer => now(),
            Self::System => Instant::now(),
        }
    }
}

/// The time as the timer sees it: tokio's, which a test can pause, or else the system's.
#[inline]
pub(crate) fn now() -> Instant {
    #[cfg(feature = "tokio")]
    return tokio::time::Instant::now().into_std();
    #[cfg(not(feature = "tokio"))]
    return Instant::now();
}

#[inline]
pub(crate) fn has_passed(instant: Instant) -> bool {
    instant <= now()
}

/// Zero once it has passed.
#[inline]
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

/// The date and time of day, to compare with a server's.
#[cfg(feature = "http")]
pub(crate) fn calendar_time() -> std::time::SystemTime {
    std::time::SystemTime::now()
}

/// When a limit that starts at `start` runs out. A limit of 30 years or more is treated as no limit.
#[inline]
pub(crate) fn expiry(start: impl FnOnce() -> Instant, limit: Duration) -> Option<Instant> {
    (limit < FAR_FUTURE).then(|| start() + limit)
}
