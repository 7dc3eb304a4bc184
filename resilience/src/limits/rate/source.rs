//! Where a rate limit's tokens come from.

use super::pace::Pace;
use super::stock::Stock;
use crate::platform::clock::FAR_FUTURE;
use std::time::Duration;

pub(super) enum Source {
    /// The limit earns them at its `Pace`.
    Time,
    /// A store delivers them. The `Pace` then only keeps the pause, and serves for estimates.
    Store(Box<Stock>),
    /// The store has stopped working, so the limit earns them at a part of its rate.
    Alone(Box<Stock>),
}

impl Source {
    pub(super) fn is_time(&self) -> bool {
        !matches!(self, Self::Store(_))
    }

    /// Changes between `Store` and `Alone`.
    pub(super) fn set_alone(&mut self, is_alone: bool) {
        *self = match std::mem::replace(self, Self::Time) {
            Self::Time => Self::Time,
            Self::Store(stock) | Self::Alone(stock) if is_alone => Self::Alone(stock),
            Self::Store(stock) | Self::Alone(stock) => Self::Store(stock),
        };
    }

    pub(super) fn stock(&mut self) -> Option<&mut Stock> {
        if let Self::Store(stock) | Self::Alone(stock) = self { Some(stock) } else { None }
    }

    /// How long until `cost` is expected, or `None` if it can be taken now.
    pub(super) fn wait_for(&self, cost: u32, pace: &Pace) -> Option<Duration> {
        match self {
            Self::Time | Self::Alone(_) => (!pace.is_due(cost)).then(|| pace.due_in(cost, 0)),
            Self::Store(stock) if stock.holds(cost) && !pace.is_paused() => None,
            Self::Store(stock) => Some(stock.due_in(cost).max(pace.pause_left())),
        }
    }

    /// How long the first waiter may sleep.
    pub(super) fn sleep_for(&self, cost: u32, pace: &Pace) -> Duration {
        match self {
            Self::Time | Self::Alone(_) => pace.due_in(cost, 0),
            Self::Store(_) if pace.is_paused() => pace.pause_left(),
            // It is woken when tokens are delivered.
            Self::Store(_) => FAR_FUTURE,
        }
    }

    pub(super) fn has_held_for(&self, cost: u32, time: Duration, pace: &Pace) -> bool {
        match self {
            Self::Time | Self::Alone(_) => pace.has_been_due_for(cost, time),
            Self::Store(stock) => stock.holds(cost) && stock.unused_for >= time,
        }
    }

    pub(super) fn take(&mut self, cost: u32, has_waited: bool, pace: &mut Pace) {
        match self {
            Self::Time | Self::Alone(_) if has_waited => pace.take_after_wait(cost),
            Self::Time | Self::Alone(_) => pace.take(cost),
            Self::Store(stock) => stock.take(cost),
        }
    }

    pub(super) fn settle(&mut self, paid: u32, used: u32, pace: &mut Pace) {
        match self {
            Self::Time | Self::Alone(_) => pace.settle(paid, used),
            Self::Store(stock) => stock.settle(paid, used),
        }
    }
}
