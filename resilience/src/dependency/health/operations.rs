//! The operations that are being watched. One is watched from a failure until it is calm or idle.

use super::operation::Operation;
use super::pace::PerSecond;
use super::passage::{Asker, Passage};
use super::report::{Numbers, Report, Rules, Sign};
use crate::call::outcome::Change;
use crate::call::settings::OperationId;
use crate::circuit_state::CircuitState;
use crate::limits::by_operation::ByOperation;
use crate::limits::rate::{Rate, RateLimit};
use crate::platform::clock::{Clock, Instant};
use crate::platform::sync::{Arc, Mutex, lock};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Operations {
    /// Whether any operation is being watched. Written only under the lock.
    is_watching: AtomicBool,
    /// How many calls are under way, to any operation.
    pub(crate) calls: Arc<AtomicUsize>,
    watched: Mutex<ByOperation<Watched>>,
}

struct Watched {
    operation: Operation,
    /// Keeps the operation's pace, if it has one.
    limit: Option<Arc<RateLimit>>,
}

impl Operations {
    #[inline]
    pub(crate) fn is_watching(&self) -> bool {
        self.is_watching.load(Relaxed)
    }

    pub(crate) fn pace(&self, id: OperationId, clock: Clock) -> Option<Arc<RateLimit>> {
        self.with(id, clock, |watched, now| {
            watched.operation.quota.pace(now).and(watched.limit.clone())
        })?
    }

    pub(crate) fn ask(&self, id: OperationId, asker: Asker, rules: Rules, clock: Clock) -> Passage {
        let passage = self.with(id, clock, |watched, now| watched.operation.ask(asker, rules, now));
        passage.unwrap_or(Passage::Send)
    }

    #[cold]
    pub(crate) fn send(&self, id: OperationId, is_first: bool, rules: Rules) -> Numbers {
        let mut all = lock(&self.watched);
        all.get(id).map(|watched| watched.operation.send(is_first, rules)).unwrap_or_default()
    }

    #[cold]
    pub(crate) fn record(
        &self,
        id: OperationId,
        report: &Report,
        rules: Rules,
        clock: Clock,
    ) -> Change {
        let (mut all, now) = (lock(&self.watched), clock.now());
        if report.sign == Sign::Success && all.get(id).is_none() {
            // The service is up, so an operation that nobody calls any more must not show as down for ever.
            all.retain(|watched| !watched.operation.is_idle(now));
            self.is_watching.store(!all.is_empty(), Relaxed);
        }
        let Watched { operation, limit } = match report.sign {
            Sign::Success | Sign::Nothing => all.get(id)?,
            _ => all.get_or_insert(id, || Watched { operation: Operation::new(now), limit: None }),
        };
        let pace_before = operation.quota.pace(now);
        let change =
            operation.record(report, rules, limit.as_ref().map_or(0, |limit| limit.waiting()), now);
        let pace = operation.quota.pace(now);
        let to_set = match pace {
            None => limit.take(),
            _ if pace == pace_before => None,
            _ => Some(Arc::clone(
                limit.get_or_insert_with(|| RateLimit::self_tuning(Arc::clone(&self.calls)).into()),
            )),
        };
        if operation.is_calm() {
            all.remove(id);
        }
        self.is_watching.store(!all.is_empty(), Relaxed);
        // A new rate wakes waiters, and so runs the executor's code.
        drop(all);
        to_set.inspect(|limit| limit.set(rate(pace), false));
        change
    }

    /// Ends whatever belongs to a rule that is off.
    pub(crate) fn limit_to(&self, rules: Rules) {
        self.change_all(|watched| watched.operation.limit_to(rules), !rules.quota);
    }

    /// Ends every outage, pause and pace.
    pub(crate) fn reset(&self) {
        self.change_all(|watched| watched.operation = Operation::new(Clock::Timer.now()), true);
    }

    fn change_all(&self, change: impl Fn(&mut Watched), ends_paces: bool) {
        let mut ended = Vec::new();
        for watched in lock(&self.watched).values() {
            change(watched);
            ended.extend(watched.limit.take_if(|_| ends_paces));
        }
        ended.iter().for_each(|limit| limit.set(Rate::UNLIMITED, false));
    }

    pub(crate) fn circuit(&self, id: OperationId, clock: Clock) -> CircuitState {
        let state = self.with(id, clock, |watched, now| watched.operation.breaker.state(now));
        state.unwrap_or(CircuitState::Closed)
    }

    /// The worst state of a circuit, and the longest pause.
    pub(crate) fn worst(&self) -> (CircuitState, Duration) {
        let mut worst = (CircuitState::Closed, Duration::ZERO);
        if self.is_watching() {
            let now = Clock::Timer.now();
            for Watched { operation, .. } in lock(&self.watched).values() {
                worst = (
                    worst.0.or_worse(operation.breaker.state(now)),
                    worst.1.max(operation.quota.paused_for(now)),
                );
            }
        }
        worst
    }

    /// The clock is read under the lock, so that no thread brings an earlier time than the last.
    fn with<R>(
        &self,
        id: OperationId,
        clock: Clock,
        work: impl FnOnce(&mut Watched, Instant) -> R,
    ) -> Option<R> {
        lock(&self.watched).get(id).map(|watched| work(watched, clock.now()))
    }
}

fn rate(pace: Option<PerSecond>) -> Rate {
    pace.map_or(Rate::UNLIMITED, |pace| Rate::new(1, Duration::from_secs(1).div_f64(pace)))
}
