//! Waiting, on whichever timer suits the target and the executor.

use super::clock::{FAR_FUTURE, Instant, now};
use super::time::{Sleep, YIELDING_IS_FAIR};
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;
use pin_project_lite::pin_project;

#[cfg(feature = "std")]
pub(crate) use super::time::is_timeout;
pub(crate) use super::time::poll_limit;

pin_project! {
    /// A future that ends at a given time.
    #[project = TimerState]
    pub enum Timer {
        Never,
        // Registered with the runtime on the first poll, so an attempt that finishes at once never
        // pays for a timer.
        Unarmed { at: Instant },
        Armed { #[pin] sleep: Sleep },
        Yield { done: bool },
        // Ready on every poll. It lets a wait remember when it ended, in no extra space.
        Ended { at: Instant },
    }
}

impl Timer {
    pub(crate) fn at(time: Option<Instant>) -> Self {
        match time {
            Some(at) => Self::Unarmed { at },
            None => Self::Never,
        }
    }

    /// Ends after `delay`. Even a zero delay gives other tasks a turn.
    pub(crate) fn after(delay: Duration) -> Self {
        if delay.is_zero() && YIELDING_IS_FAIR {
            Self::Yield { done: false }
        } else {
            Self::Unarmed { at: now() + delay.min(FAR_FUTURE) }
        }
    }

    /// When a timer that was made by [`at`](Self::at) ends.
    pub(crate) fn due_at(&self) -> Option<Instant> {
        match self {
            Self::Unarmed { at } => Some(*at),
            Self::Armed { sleep } => sleep.due_at(),
            _ => None,
        }
    }
}

impl Future for Timer {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if let Self::Unarmed { at } = *self {
            Sleep::start(at, |sleep| self.set(Self::Armed { sleep }));
        }
        match self.project() {
            TimerState::Never | TimerState::Unarmed { .. } => Poll::Pending,
            TimerState::Armed { sleep } => sleep.poll(context),
            TimerState::Yield { done: true } | TimerState::Ended { .. } => Poll::Ready(()),
            TimerState::Yield { done } => {
                *done = true;
                context.waker().wake_by_ref();
                Poll::Pending
            }
        }
    }
}
