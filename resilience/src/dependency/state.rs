//! What a dependency has learned. It outlives every change of the config.

use super::config::{DependencyConfig, Funding, Opening};
use super::status::DependencyStatus;
use super::trouble::{Operations, PROBE_GAP};
use crate::call::outcome::Change;
use crate::circuit_state::CircuitState;
use crate::guard::breaker::{CircuitBreaker, thresholds::Thresholds};
use crate::guard::budget::RetryBudget;
use crate::limits::adaptive::Finding;
use crate::limits::concurrency::{ConcurrencyLimit, Size};
use crate::limits::rate::RateLimit;
use crate::observe::Subject;
use crate::platform::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// A guard that is off is still there, with settings that never act. So it goes on counting, and
/// calls that are under way need not know when it is turned on.
pub(super) struct State {
    pub(super) subject: Arc<Subject>,
    pub(super) breaker: CircuitBreaker,
    pub(super) operations: Operations,
    pub(super) budget: RetryBudget,
    pub(super) concurrency: ConcurrencyLimit,
    pub(super) rate: RateLimit,
    /// How many calls are under way, to any operation.
    pub(super) calls: AtomicUsize,
    /// What the log and the hooks were last told about the adaptive limit.
    pub(super) was_silent: AtomicBool,
    /// The dependency counts these two itself, since a call may bring limits of its own.
    pub(super) in_flight: AtomicUsize,
    pub(super) waiting: AtomicUsize,
    /// The breaker is the adaptive one.
    shows_outages: AtomicBool,
    #[cfg(feature = "metrics")]
    gauges: crate::observe::gauges::Share,
    /// The task that refreshes the gauges holds a clone.
    #[cfg(feature = "metrics")]
    refresher: Arc<()>,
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
            calls: AtomicUsize::new(0),
            was_silent: AtomicBool::new(false),
            in_flight: AtomicUsize::new(0),
            waiting: AtomicUsize::new(0),
            shows_outages: AtomicBool::new(false),
            #[cfg(feature = "metrics")]
            gauges: crate::observe::gauges::Share::new(&subject.family.name),
            #[cfg(feature = "metrics")]
            refresher: Arc::new(()),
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
        if !config.rules().quota {
            self.operations.end_holds();
        }
        if let Funding::ShareOfCalls(share) = config.budget {
            self.budget.set_share(share);
        }
        self.shows_outages.store(config.rules().breaker, Relaxed);
        self.concurrency.resize(config.concurrency);
        self.rate.set(config.effective_rate(), config.shares_retry_after == Some(true));
    }

    pub(super) fn status(&self, budget: Funding) -> DependencyStatus {
        let (concurrency_limit, in_flight, waiting) = self.load();
        let (is_down, pause) = self.operations.worst();
        DependencyStatus {
            name: self.subject.family.name.to_string(),
            key: self.subject.key.as_deref().map(str::to_owned),
            circuit: self.circuit(is_down),
            concurrency_limit,
            in_flight,
            waiting,
            budget_left: (budget != Funding::Unlimited).then(|| self.budget.left()),
            paused_for: Some(self.rate.pause_left().max(pause)).filter(|left| !left.is_zero()),
        }
    }

    fn circuit(&self, is_any_operation_down: bool) -> CircuitState {
        let is_down = is_any_operation_down && self.shows_outages.load(Relaxed);
        if is_down || self.concurrency.finding() == Finding::Silent {
            CircuitState::Open
        } else {
            self.breaker.state()
        }
    }

    /// The circuit's new state, if a silence has begun or ended since this was last asked.
    #[cold]
    pub(super) fn news_of_silence(&self) -> Change {
        let is_silent = self.concurrency.finding() == Finding::Silent;
        let state = if is_silent { CircuitState::Open } else { CircuitState::Closed };
        (self.was_silent.swap(is_silent, Relaxed) != is_silent).then_some(state)
    }

    /// Brings the gauges up to date.
    pub(super) fn publish(&self) {
        #[cfg(feature = "metrics")]
        self.gauges.publish(|| {
            let (limit, in_flight, waiting) = self.load();
            let circuit = self.circuit(self.operations.worst().0);
            crate::observe::gauges::Reading {
                limit: limit.unwrap_or(0),
                in_flight,
                waiting,
                circuit,
            }
        });
    }

    /// Time alone ends an open circuit, and no call may come to publish that.
    #[cfg(feature = "metrics")]
    pub(super) fn keep_publishing_while_open(self: &Arc<Self>) {
        const PERIOD: std::time::Duration = std::time::Duration::from_secs(1);
        let may_change =
            |state: &Self| state.gauges.shows_open_circuit() && !state.breaker.is_forced_open();
        if Arc::strong_count(&self.refresher) == 1 && may_change(self) {
            let (state, running) = (std::sync::Arc::downgrade(self), Arc::clone(&self.refresher));
            crate::platform::background::repeat(PERIOD, move || {
                let _running = &running;
                state
                    .upgrade()
                    .inspect(|state| state.publish())
                    .is_some_and(|state| may_change(&state))
            });
        }
    }

    /// The limit, the attempts that run, and those that wait for either limit.
    fn load(&self) -> (Option<usize>, usize, usize) {
        let limit =
            Some(self.concurrency.limit()).filter(|limit| Size::Fixed(*limit) != Size::UNLIMITED);
        (limit, self.in_flight.load(Relaxed), self.waiting.load(Relaxed))
    }
}
