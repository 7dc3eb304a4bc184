//! The operations that are being watched. One is watched from a failure until it has been calm for a while.

use super::by_operation::ByOperation;
use super::hold::Held;
use super::operation::{Operation, Report, Serial, Sign, Trouble};
use crate::call::settings::OperationId;
use crate::limits::queue::Signal;
use crate::platform::clock::{Clock, Instant};
use crate::platform::sync::{Arc, Mutex, lock};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

type Woken = Vec<Arc<Signal>>;

#[derive(Default)]
pub(crate) struct Operations {
    /// Whether any operation is being watched. Written only under the lock.
    is_watching: AtomicBool,
    watched: Mutex<ByOperation<Operation>>,
}

impl Operations {
    #[inline]
    pub(crate) fn is_watching(&self) -> bool {
        self.is_watching.load(Relaxed)
    }

    pub(crate) fn trouble(&self, id: OperationId, clock: Clock) -> Option<Trouble> {
        self.update(clock, |all, now, _| all.get(id)?.trouble(now))
    }

    /// For a call that gives up in any trouble. Lets it through, or says how long until the next probe.
    pub(crate) fn probe(&self, id: OperationId, clock: Clock) -> Result<(), Duration> {
        self.update(clock, |all, now, _| {
            all.get(id).map_or(Ok(()), |operation| operation.probe(now))
        })
    }

    /// Lets a throttled call's retry go, or gives the time to ask again.
    pub(crate) fn ask(
        &self,
        id: OperationId,
        retry: &Held,
        is_new: bool,
        clock: Clock,
    ) -> Result<(), Instant> {
        self.update(clock, |all, now, woken| {
            let hold = all.get(id).and_then(|operation| operation.hold.as_mut());
            hold.map_or(Ok(()), |hold| hold.ask(retry, is_new, now, woken))
        })
    }

    pub(crate) fn leave(&self, id: OperationId, retry: &Held) {
        self.update(Clock::Timer, |all, _, woken| {
            all.get(id)?.hold.as_mut().map(|hold| hold.leave(retry, woken))
        });
    }

    #[cold]
    pub(crate) fn send(&self, id: OperationId, is_first: bool, callers: usize) -> Option<Serial> {
        self.update(Clock::Timer, |all, _, woken| Some(all.get(id)?.send(is_first, callers, woken)))
    }

    /// Says whether the operation's outage has begun or ended, and what trouble it is in.
    #[cold]
    pub(crate) fn record(
        &self,
        id: OperationId,
        report: &Report,
        holds: bool,
        clock: Clock,
    ) -> (bool, Option<Trouble>) {
        self.update(clock, |all, now, woken| {
            let operation = match report.sign {
                Sign::Success { .. } | Sign::Nothing => all.get(id),
                Sign::Failure | Sign::Throttled(_) => Some(all.get_or_insert(id, Operation::new)),
            };
            let Some(operation) = operation else {
                all.retain(|operation| !operation.is_forgettable(now));
                return (false, None);
            };
            operation.record(report, holds, now, woken);
            let trouble = operation.trouble(now);
            let is_down = trouble == Some(Trouble::Down);
            let is_news = std::mem::replace(&mut operation.was_down, is_down) != is_down;
            if operation.is_forgettable(now) {
                all.remove(id);
            }
            (is_news, trouble)
        })
    }

    pub(crate) fn end_holds(&self) {
        self.update(Clock::Timer, |all, _, woken| {
            all.values().for_each(|operation| operation.end_hold(woken))
        });
    }

    pub(crate) fn reset(&self) {
        self.end_holds();
        self.update(Clock::Timer, |all, _, _| all.retain(|_| false));
    }

    /// Whether any operation is down, and how much longer any is expected to be throttled.
    pub(crate) fn worst(&self) -> (bool, Duration) {
        if !self.is_watching() {
            return (false, Duration::ZERO);
        }
        self.update(Clock::Timer, |all, now, _| {
            all.values().fold((false, Duration::ZERO), |(is_down, pause), operation| {
                let own = operation
                    .hold
                    .as_ref()
                    .map(|hold| hold.next_try.saturating_duration_since(now));
                (
                    is_down || operation.trouble(now) == Some(Trouble::Down),
                    pause.max(own.unwrap_or_default()),
                )
            })
        })
    }

    /// The clock is read under the lock, so that no thread brings an earlier time than the last. Waking
    /// runs the executor's code, so it follows the unlock.
    fn update<R>(
        &self,
        clock: Clock,
        change: impl FnOnce(&mut ByOperation<Operation>, Instant, &mut Woken) -> R,
    ) -> R {
        let (mut all, mut woken) = (lock(&self.watched), Vec::new());
        let outcome = change(&mut all, clock.now(), &mut woken);
        self.is_watching.store(!all.is_empty(), Relaxed);
        drop(all);
        woken.iter().for_each(|signal| signal.raise());
        outcome
    }
}
