use super::config::{DependencyConfig, default_timeout};
use super::state::State;
use super::status::DependencyStatus;
use super::trouble::Rules;
use crate::observe::{Family, Subject};
use crate::platform::sync::{Arc, Mutex, lock};
use std::fmt;
use std::time::Duration;

/// Everything that makes calls to one service safe: a retry policy, a timeout, and guards against
/// an overload, an outage and a quota.
/// Needs the `limits` feature.
///
/// Keep one for each service that a program calls, and name it in `dependency = ...`. The
/// [defaults](crate::guide::dependencies#the-defaults) need no tuning, but they do retry: give an operation that is not
/// safe to repeat a predicate such as [`unsent`](crate::unsent). Clones share their state.
///
/// ```
/// use resilience::{CircuitState, Dependency, DependencyConfig, resilient};
/// use std::{io, time::Duration};
///
/// struct Shop {
///     stock: Dependency,
/// }
///
/// impl Shop {
///     #[resilient(dependency = self.stock, retry_on = resilience::transient)]
///     async fn count(&self) -> io::Result<u32> {
///         Ok(7)
///     }
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let config = DependencyConfig::new().timeout(Duration::from_secs(1));
/// let shop = Shop { stock: Dependency::new("stock", config) };
/// assert_eq!(shop.count().await.unwrap(), 7);
///
/// shop.stock.force_open();
/// assert!(shop.count().await.is_err());
/// assert_eq!(shop.stock.status().circuit, CircuitState::Open);
/// # }
/// ```
///
/// While no attempt fails, the default guards do nothing.
#[doc(alias("pipeline", "resilience pipeline", "upstream"))]
#[derive(Clone)]
pub struct Dependency {
    current: Arc<Mutex<Arc<Version>>>,
    /// The subject of its calls, if the user has named their operation.
    pub(super) operation: Option<Arc<Subject>>,
    pub(super) default_timeout: Option<Duration>,
}

/// A call keeps the version that it started with.
pub(super) struct Version {
    pub(super) config: DependencyConfig,
    // These follow from the config, and are worked out once because each step of a call reads them.
    pub(super) timeout: Duration,
    pub(super) rules: Rules,
    pub(super) state: Arc<State>,
}

impl Version {
    fn new(config: DependencyConfig, state: Arc<State>) -> Arc<Self> {
        let timeout = config.timeout.unwrap_or(default_timeout(config.deadline));
        Arc::new(Self { timeout, rules: config.rules(), config, state })
    }
}

impl Dependency {
    /// A dependency that goes by `name` in its status, in logs and in metrics. Errors and events
    /// carry the name of the call.
    #[must_use]
    pub fn new(name: impl Into<String>, config: DependencyConfig) -> Self {
        Self::of(Subject::new(Family::new(name.into()), None), config)
    }

    /// A handle on the same dependency, whose calls count as the operation `name`, in place of the
    /// function that makes them.
    ///
    /// The guards judge each [operation](crate::guide::dependencies#operations) by itself. So use this
    /// where one function makes unlike requests. Logs show the name, and metrics do not.
    /// Only calls are affected: `status`, `force_open`, `reset` and `reconfigure` still cover the whole dependency.
    ///
    /// ```
    /// # use resilience::{Dependency, DependencyConfig, resilient};
    /// #[resilient(dependency = shop.operation(table))]
    /// async fn count(shop: &Dependency, table: &str) -> Result<u32, String> {
    ///     Ok(7)
    /// }
    /// # #[tokio::main(flavor = "current_thread")] async fn main() {
    /// let shop = Dependency::new("shop", DependencyConfig::new());
    /// assert_eq!(count(&shop, "orders").await, Ok(7));
    /// # }
    /// ```
    #[must_use]
    pub fn operation(&self, name: impl fmt::Display) -> Self {
        let named = self.version().state.subject.with_operation(name.to_string());
        Self { operation: Some(Arc::new(named)), ..self.clone() }
    }

    /// A handle on the same dependency, whose calls get this timeout unless one is written, in the
    /// config or beside `dependency`.
    ///
    /// It is for a library that knows better than the usual 10 s or share of a deadline, and leaves the last word to its user.
    #[must_use]
    pub fn with_default_timeout(self, timeout: Duration) -> Self {
        Self { default_timeout: Some(timeout), ..self }
    }

    /// Gives new calls this config, and keeps what was learned: an open breaker stays open, and
    /// running attempts stay counted. A changed limit holds at once, also for calls that wait.
    ///
    /// Turning the breaker off closes it, unless it was forced open.
    pub fn reconfigure(&self, config: DependencyConfig) {
        self.replace_config(None, &config);
        self.apply_config();
    }

    /// Says whether it has done so, which it does not if the config is other than the one `expected`.
    pub(super) fn replace_config(
        &self,
        expected: Option<&DependencyConfig>,
        config: &DependencyConfig,
    ) -> bool {
        let mut current = lock(&self.current);
        let is_expected = expected.is_none_or(|expected| *expected == current.config);
        if is_expected {
            *current = Version::new(config.clone(), Arc::clone(&current.state));
        }
        is_expected
    }

    /// This wakes waiters, so it runs without a lock. Should another thread reconfigure meanwhile, the last
    /// to finish applies the newest config.
    pub(super) fn apply_config(&self) {
        loop {
            let version = self.version();
            version.state.apply(&version.config);
            if Arc::ptr_eq(&version, &self.version()) {
                return version.state.publish();
            }
        }
    }

    /// A snapshot for a health page.
    #[must_use]
    pub fn status(&self) -> DependencyStatus {
        let version = self.version();
        version.state.status(version.config.budget)
    }

    /// Opens the breaker and holds it open until [`reset`](Self::reset), even if it is turned off.
    pub fn force_open(&self) {
        let state = &self.version().state;
        state.breaker.force_open();
        state.publish();
    }

    /// Closes the breaker, opens the adaptive limit and ends any pause. They forget every result so far.
    pub fn reset(&self) {
        let state = &self.version().state;
        state.breaker.reset();
        state.operations.reset();
        state.concurrency.reset();
        state.rate.end_pause();
        state.subject.forget_outage();
        state.publish();
    }

    pub(super) fn of(subject: Subject, config: DependencyConfig) -> Self {
        let state = Arc::new(State::new(subject, &config));
        Self {
            current: Arc::new(Mutex::new(Version::new(config, state))),
            operation: None,
            default_timeout: None,
        }
    }

    pub(super) fn version(&self) -> Arc<Version> {
        Arc::clone(&lock(&self.current))
    }

    /// Whether a clone or a call exists, or a new dependency with the `usual` config would undo
    /// something that was done to this one by hand.
    pub(super) fn is_in_use(&self, usual: &DependencyConfig) -> bool {
        let version = lock(&self.current);
        Arc::strong_count(&self.current) > 1
            || Arc::strong_count(&version) > 1
            || Arc::strong_count(&version.state) > 1
            || version.state.breaker.is_forced_open()
            || version.config != *usual
    }
}

impl fmt::Debug for Dependency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Dependency")
            .field("status", &self.status())
            .field("config", &self.version().config)
            .finish()
    }
}
