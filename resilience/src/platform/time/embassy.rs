//! Time on a microcontroller, from embassy's driver.

use core::ops::Add;
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;

pub(crate) use now as system_now;

/// A task that wakes itself goes to the back of the executor's queue.
pub(crate) const YIELDING_IS_FAIR: bool = true;

/// The time since the start. Unlike embassy's own, it adds the durations of `core`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

pub(crate) fn now() -> Instant {
    Instant(Duration::from_micros(embassy_time::Instant::now().as_micros()))
}

impl Instant {
    pub(crate) fn saturating_duration_since(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }

    pub(crate) fn checked_sub(self, duration: Duration) -> Option<Self> {
        self.0.checked_sub(duration).map(Self)
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration))
    }
}

pub(crate) fn poll_limit<F: Future>(
    limit: Pin<&mut F>,
    context: &mut Context<'_>,
) -> Poll<F::Output> {
    limit.poll(context)
}

pub struct Sleep {
    at: Instant,
    timer: embassy_time::Timer,
}

impl Sleep {
    pub(crate) fn start(at: Instant, keep: impl FnOnce(Self)) {
        keep(Self::until(at));
    }

    fn until(at: Instant) -> Self {
        // Rounded up twice, to microseconds and then to ticks, so that the time has passed when it ends.
        let micros = at.0.as_secs().saturating_mul(1_000_000);
        let micros = micros.saturating_add(at.0.subsec_nanos().div_ceil(1000).into());
        let ticks =
            embassy_time::Duration::try_from_micros(micros).unwrap_or(embassy_time::Duration::MAX);
        Self {
            at,
            timer: embassy_time::Timer::at(embassy_time::Instant::MIN.saturating_add(ticks)),
        }
    }

    pub(crate) fn due_at(&self) -> Option<Instant> {
        Some(self.at)
    }
}

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        Pin::new(&mut self.timer).poll(context)
    }
}
