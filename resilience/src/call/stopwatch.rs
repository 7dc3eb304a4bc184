//! The parts that keep time.

use super::parts::Parts;
use super::settings::Settings;
use crate::platform::clock::{self, Instant};
use core::time::Duration;

/// When a call or an attempt started. Left empty if nothing needs to know, which saves a clock read.
#[derive(Default)]
pub struct Stopwatch(pub(super) Option<Instant>);

/// When the call's own `deadline` falls.
#[derive(Default)]
pub struct Deadline(Option<Instant>);

/// The part of a call in which none of the user's code runs between its start and its first attempt.
#[derive(Default)]
pub struct StartsAtOnce;

/// When the call started, if that reading of the clock can serve for its first attempt too.
#[inline(always)]
pub(super) fn reusable_start(call: &impl Parts) -> Option<Instant> {
    call.get::<StartsAtOnce>().and(call.get::<Stopwatch>())?.0
}

#[inline]
pub(super) fn start(parts: &mut impl Parts, settings: &Settings<'_>) {
    if parts.get::<Stopwatch>().is_none() && parts.get::<Deadline>().is_none() {
        return;
    }
    let now = settings.now();
    if let Some(stopwatch) = parts.get_mut() {
        *stopwatch = Stopwatch(Some(now));
    }
    if let Some(deadline) = parts.get_mut() {
        *deadline = Deadline(clock::expiry(|| now, settings.deadline));
    }
}

#[inline]
pub(super) fn elapsed(parts: &impl Parts, settings: &Settings<'_>) -> Option<Duration> {
    let started = parts.get::<Stopwatch>()?.0?;
    Some(settings.now().saturating_duration_since(started))
}

/// Until a call's `max_elapsed` or its own deadline.
#[inline]
pub(super) fn time_left(parts: &impl Parts, settings: &Settings<'_>) -> Option<Duration> {
    let Some(Stopwatch(started)) = parts.get() else {
        return deadline(parts).map(|at| at.saturating_duration_since(settings.now()));
    };
    let (started, now) = ((*started)?, settings.now());
    let left = settings.policy.max_elapsed.saturating_sub(now.saturating_duration_since(started));
    Some(deadline(parts).map_or(left, |at| left.min(at.saturating_duration_since(now))))
}

/// Neither `max_elapsed` nor the deadline applies until the next [`start`].
#[cfg(feature = "stream")]
#[inline]
pub(super) fn clear(parts: &mut impl Parts) {
    parts.get_mut().into_iter().for_each(|stopwatch| *stopwatch = Stopwatch(None));
    parts.get_mut().into_iter().for_each(|deadline| *deadline = Deadline(None));
}

#[inline]
pub(super) fn deadline(parts: &impl Parts) -> Option<Instant> {
    parts.get::<Deadline>()?.0
}

/// Counts time that did not really pass, because a test skipped a wait.
#[inline]
pub(super) fn advance(parts: &mut impl Parts, skipped: Duration) {
    let move_back =
        |instant: &mut Instant| *instant = instant.checked_sub(skipped).unwrap_or(*instant);
    if let Some(Stopwatch(Some(started))) = parts.get_mut() {
        move_back(started);
    }
    if let Some(Deadline(Some(deadline))) = parts.get_mut() {
        move_back(deadline);
    }
}
