//! Time under an operating system: tokio's inside its runtime, and otherwise the system's.

use core::pin::Pin;
use core::task::{Context, Poll};
use pin_project_lite::pin_project;

pub(crate) use std::time::Instant;

/// A task that wakes itself lets timers and I/O have their turn first.
pub(crate) const YIELDING_IS_FAIR: bool = true;

#[inline]
pub(crate) fn now() -> Instant {
    #[cfg(feature = "tokio")]
    return tokio::time::Instant::now().into_std();
    #[cfg(not(feature = "tokio"))]
    return Instant::now();
}

pub(crate) fn system_now() -> Instant {
    Instant::now()
}

/// The date and time of day, to compare with a server's.
#[cfg(feature = "http")]
pub(crate) fn calendar_time() -> std::time::SystemTime {
    std::time::SystemTime::now()
}

/// Whether `error` is what the runtime's own `timeout` function fails with.
pub(crate) fn is_timeout(error: &(dyn core::error::Error + 'static)) -> bool {
    #[cfg(not(feature = "tokio"))]
    use core::convert::Infallible as Elapsed;
    #[cfg(feature = "tokio")]
    use tokio::time::error::Elapsed;
    error.is::<Elapsed>()
}

/// Polls what may end an attempt. It can, even if the attempt has used up tokio's cooperative budget.
pub(crate) fn poll_limit<F: Future>(
    limit: Pin<&mut F>,
    context: &mut Context<'_>,
) -> Poll<F::Output> {
    #[cfg(feature = "tokio")]
    return Pin::new(&mut tokio::task::unconstrained(limit)).poll(context);
    #[cfg(not(feature = "tokio"))]
    return limit.poll(context);
}

#[cfg(feature = "tokio")]
type TokioSleep = tokio::time::Sleep;
#[cfg(not(feature = "tokio"))]
type TokioSleep = core::future::Pending<()>;

#[cfg(all(not(feature = "futures-timer"), feature = "embassy-time-05"))]
use embassy_time::Timer as PortableSleep;
#[cfg(feature = "futures-timer")]
use futures_timer::Delay as PortableSleep;
#[cfg(not(any(feature = "futures-timer", feature = "embassy-time-05")))]
type PortableSleep = core::future::Pending<()>;

pin_project! {
    #[project = SleepState]
    pub enum Sleep {
        Tokio { #[pin] sleep: TokioSleep },
        Portable { #[pin] sleep: PortableSleep, at: Instant },
    }
}

impl Sleep {
    /// Hands the sleep to `keep`. Returning it from two branches would copy it twice more.
    pub(crate) fn start(at: Instant, mut keep: impl FnMut(Self)) {
        #[cfg(feature = "tokio")]
        if !cfg!(any(feature = "futures-timer", feature = "embassy-time-05"))
            || tokio::runtime::Handle::try_current().is_ok()
        {
            return keep(Self::Tokio { sleep: tokio::time::sleep_until(at.into()) });
        }
        keep(Self::Portable { sleep: portable(at), at });
    }

    pub(crate) fn due_at(&self) -> Option<Instant> {
        match self {
            #[cfg(feature = "tokio")]
            Self::Tokio { sleep } => Some(sleep.deadline().into_std()),
            #[cfg(not(feature = "tokio"))]
            Self::Tokio { .. } => None,
            Self::Portable { at, .. } => Some(*at),
        }
    }
}

#[cfg(feature = "futures-timer")]
fn portable(at: Instant) -> PortableSleep {
    PortableSleep::new(super::clock::time_until(at))
}

#[cfg(all(not(feature = "futures-timer"), feature = "embassy-time-05"))]
fn portable(at: Instant) -> PortableSleep {
    PortableSleep::after_micros(super::clock::time_until(at).as_nanos().div_ceil(1000) as u64)
}

/// Never reached: `require_timer!` stops the build of any async use.
#[cfg(not(any(feature = "futures-timer", feature = "embassy-time-05")))]
fn portable(_: Instant) -> PortableSleep {
    core::future::pending()
}

impl Future for Sleep {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        match self.project() {
            SleepState::Tokio { sleep } => sleep.poll(context),
            SleepState::Portable { sleep, .. } => sleep.poll(context),
        }
    }
}
