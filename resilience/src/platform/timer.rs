//! Waiting, on whichever timer suits the executor.

use super::clock::{FAR_FUTURE, Instant, now};
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

/// Whether `error` is what the runtime's own `timeout` function fails with.
pub(crate) fn is_timeout(error: &(dyn std::error::Error + 'static)) -> bool {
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
type Elapsed = tokio::time::error::Elapsed;
#[cfg(not(feature = "tokio"))]
type Elapsed = std::convert::Infallible;

#[cfg(feature = "tokio")]
type TokioSleep = tokio::time::Sleep;
#[cfg(not(feature = "tokio"))]
type TokioSleep = std::future::Pending<()>;

#[cfg(feature = "futures-timer")]
type PortableSleep = futures_timer::Delay;
#[cfg(not(feature = "futures-timer"))]
type PortableSleep = std::future::Pending<()>;

pin_project! {
    /// A future that ends at a given time, on whichever timer suits the executor that polls it.
    #[project = TimerState]
    pub enum Timer {
        Never,
        // Registered with the runtime on the first poll, so an attempt that finishes at once never
        // pays for a timer.
        Unarmed { at: Instant },
        Tokio { #[pin] sleep: TokioSleep },
        Portable { #[pin] sleep: PortableSleep, at: Instant },
        Yield { done: bool },
        // Ready on every poll. It lets a wait remember when it ended, in no extra space.
        Ended { at: Instant },
    }
}

impl Timer {
    #[inline]
    pub(crate) fn at(time: Option<Instant>) -> Self {
        match time {
            Some(at) => Self::Unarmed { at },
            None => Self::Never,
        }
    }

    /// Ends after `delay`. Even a zero delay gives other tasks a turn.
    #[inline]
    pub(crate) fn after(delay: Duration) -> Self {
        if delay.is_zero() {
            Self::Yield { done: false }
        } else {
            Self::armed(now() + delay.min(FAR_FUTURE))
        }
    }

    /// When a timer that was made by [`at`](Self::at) ends.
    #[inline]
    pub(crate) fn due_at(&self) -> Option<Instant> {
        match self {
            Self::Unarmed { at } | Self::Portable { at, .. } => Some(*at),
            #[cfg(feature = "tokio")]
            Self::Tokio { sleep } => Some(sleep.deadline().into_std()),
            _ => None,
        }
    }

    #[cold]
    fn arm_and_poll(mut self: Pin<&mut Self>, at: Instant, context: &mut Context<'_>) -> Poll<()> {
        self.set(Self::armed(at));
        self.poll(context)
    }

    #[cfg(all(feature = "tokio", feature = "futures-timer"))]
    #[inline]
    fn armed(at: Instant) -> Self {
        if tokio::runtime::Handle::try_current().is_ok() {
            Self::on_tokio(at)
        } else {
            Self::portable(at)
        }
    }

    #[cfg(all(feature = "tokio", not(feature = "futures-timer")))]
    fn armed(at: Instant) -> Self {
        Self::on_tokio(at)
    }

    #[cfg(all(not(feature = "tokio"), feature = "futures-timer"))]
    fn armed(at: Instant) -> Self {
        Self::portable(at)
    }

    /// Never reached: `require_timer!` stops the build of any async use.
    #[cfg(not(any(feature = "tokio", feature = "futures-timer")))]
    fn armed(_: Instant) -> Self {
        Self::Never
    }

    #[cfg(feature = "tokio")]
    fn on_tokio(at: Instant) -> Self {
        Self::Tokio { sleep: tokio::time::sleep_until(at.into()) }
    }

    #[cfg(feature = "futures-timer")]
    fn portable(at: Instant) -> Self {
        Self::Portable { sleep: PortableSleep::new(at.saturating_duration_since(now())), at }
    }
}

impl Future for Timer {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        match self.as_mut().project() {
            TimerState::Never => Poll::Pending,
            TimerState::Unarmed { at: &mut at } => self.arm_and_poll(at, context),
            TimerState::Tokio { sleep } => sleep.poll(context),
            TimerState::Portable { sleep, .. } => sleep.poll(context),
            TimerState::Yield { done: true } | TimerState::Ended { .. } => Poll::Ready(()),
            TimerState::Yield { done } => {
                *done = true;
                context.waker().wake_by_ref();
                Poll::Pending
            }
        }
    }
}

#[cfg(any(feature = "tokio", feature = "futures-timer"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_timer {
    () => {};
}

#[cfg(not(any(feature = "tokio", feature = "futures-timer")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_timer {
    () => {
        ::core::compile_error!(
            "async retries need a timer: enable the `tokio` or `futures-timer` feature of \
             `resilience`"
        );
    };
}
