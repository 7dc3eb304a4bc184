use super::arithmetic::{between, times};
use super::backoff::Backoff;
use super::linked::Linked;
use core::time::Duration;

/// How a wait is randomised, so that callers who failed together do not retry together.
///
/// Jitter applies after the cap: no wait exceeds the backoff's `max`, and waits still spread there.
/// Where none is stated, the default backoff has [`Full`](Self::Full) and a chosen one has
/// [`None`](Self::None).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Jitter {
    /// Waits exactly the backoff's ceiling.
    None,
    /// Waits between zero and the ceiling.
    Full,
    /// Waits between half of the ceiling and all of it.
    Equal,
    /// Waits between the backoff's base and three times the previous wait, cut to its `max`.
    ///
    /// This replaces the backoff's own growth. A fixed backoff leaves it no room to vary.
    Decorrelated,
}

impl From<bool> for Jitter {
    /// `true` is [`Jitter::Full`] and `false` is [`Jitter::None`].
    fn from(enabled: bool) -> Self {
        if enabled { Self::Full } else { Self::None }
    }
}

/// A policy's jitter. It is apart from [`Jitter`], whose variants have no fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spread {
    None,
    Full,
    Equal,
    Decorrelated(Linked<fn(&mut u32, &Backoff) -> Duration>),
    /// Within this share of the ceiling, either way.
    Share {
        millionths: u32,
    },
}

impl Spread {
    pub(crate) const MILLION: u32 = 1_000_000;

    pub(crate) const fn named(jitter: Jitter) -> Self {
        match jitter {
            Jitter::None => Self::None,
            Jitter::Full => Self::Full,
            Jitter::Equal => Self::Equal,
            Jitter::Decorrelated => Self::Decorrelated(Linked(next_decorrelated)),
        }
    }

    pub(crate) const fn share(share: f64) -> Self {
        // The cast turns NaN into 0.
        Self::Share { millionths: (share.clamp(0.0, 1.0) * Self::MILLION as f64 + 0.5) as u32 }
    }
}

/// `previous` holds the bits of the last wait as `f32` seconds, which fit any wait into four bytes.
fn next_decorrelated(previous: &mut u32, backoff: &Backoff) -> Duration {
    let last = Duration::try_from_secs_f32(f32::from_bits(*previous)).unwrap_or(Duration::MAX);
    let wait = between(backoff.base, times(last.max(backoff.base), 3)).min(backoff.max);
    *previous = wait.as_secs_f32().to_bits();
    wait
}
