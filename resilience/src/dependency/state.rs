//! What a dependency has learned. It outlives every change of the config.

use super::config::{DependencyConfig, Opening};
use super::health::{Operations, Rules};
use super::status::DependencyStatus;
use crate::guard::breaker::{CircuitBreaker, thresholds::Thresholds};
use crate::guard::budget::RetryBudget;
use crate::limits::concurrency::{ConcurrencyLimit, Size};
use crate::limits::rate::RateLimit;
use crate::limits::tuning::PROBE_GAP;
use crate::observe::Subject;
use crate::platform::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A guard that is off is still there, with settings that never act. So it goes on counting, and
/// calls that are under way need not know when it is turned on.
pub(super) struct State {
    pub(super) subject: Arc<Subject>,
    pub(super) breaker: CircuitBreaker,
    pub(super) operations: Operations,
    pub(super) budget: RetryBudget,
    pub(super) concurrency: ConcurrencyLimit,
    pub(super) rate: RateLimit,
    /// The dependency counts these two itself, since a call may bring limits of its own.
    pub(super) in_flight: AtomicUsize,
    pub(super) waiting: AtomicUsize,
    #[cfg(feature = "metrics")]
    gauges: crate::observe::gauges::Share,
}

impl State {
    pub(super) fn new(subject: Subject, config: &DependencyConfig) -> Self {
        let subject = Arc::new(subject);
        let state = Self {
            breaker: CircuitBreaker::adjustable(&subject),
            operations: Operations::default(),
            budget: RetryBudget::new(0.0),
            concurrency: ConcurrencyLimit::of(config.concurrency),
            rate: RateLimit::of(config.effective_rate()),
            in_flight: AtomicUsize::new(0),
            waiting: AtomicUsize::new(0),
            #[cfg(feature = "metrics")]
            gauges: crate::observe::gauges::Share::new(&subject.family.name),
            subject,
        };
        state.apply(config);
        state
    }

    pub(super) fn apply(&self, config: &DependencyConfig) {
        self.breaker.set_thresholds(match config.breaker {
            // It opens only when it is forced to.
            Opening::Adaptive => Thresholds::new(u32::MAX, PROBE_GAP),
            Opening::At(thresholds) => thresholds,
        });
        self.operations.limit_to(Rules::of(config));
        self.budget.set_funding(config.budget);
        self.concurrency.resize(config.concurrency);
        self.rate.set(config.effective_rate(), config.shares_retry_after == Some(true));
    }

    pub(super) fn status(&self) -> DependencyStatus {
        let (concurrency_limit, in_flight, waiting) = self.load();
        let (circuit, pause) = self.operations.worst();
        DependencyStatus {
            name: self.subject.family.name.to_string(),
            key: self.subject.key.as_deref().map(str::to_owned),
            circuit: self.breaker.state().or_worse(circuit),
            concurrency_limit,
            in_flight,
            waiting,
            budget_left: self.budget.left(),
            paused_for: Some(self.rate.pause_left().max(pause)).filter(|left| !left.is_zero()),
        }
    }

    /// Brings the gauges up to date.
    #[inline]
    pub(super) fn publish(&self) {
        #[cfg(feature = "metrics")]
        self.gauges.publish(|| {
            let (limit, in_flight, waiting) = self.load();
            let circuit = self.breaker.state().or_worse(self.operations.worst().0);
            crate::observe::gauges::Reading {
                limit: limit.unwrap_or(0),
                in_flight,
                waiting,
                circuit,
            }
        });
    }

    /// The limit, the attempts that run, and those that wait for either limit.
    fn load(&self) -> (Option<usize>, usize, usize) {
        let limit =
            Some(self.concurrency.limit()).filter(|limit| Size::Fixed(*limit) != Size::UNLIMITED);
        (limit, self.in_flight.load(Relaxed), self.waiting.load(Relaxed))
    }
}
