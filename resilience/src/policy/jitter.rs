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
    #[inline]
    fn from(enabled: bool) -> Self {
        if enabled { Self::Full } else { Self::None }
    }
}

/// A policy's jitter. It is apart from [`Jitter`], whose variants have no fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spread {
    Named(Jitter),
    /// Within this share of the ceiling, either way.
    Share {
        millionths: u32,
    },
}

impl Spread {
    pub(crate) const NONE: Self = Self::Named(Jitter::None);
    pub(crate) const MILLION: u32 = 1_000_000;

    pub(crate) const fn share(share: f64) -> Self {
        // The cast turns NaN into 0.
        Self::Share { millionths: (share.clamp(0.0, 1.0) * Self::MILLION as f64 + 0.5) as u32 }
    }
}
