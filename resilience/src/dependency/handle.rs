use super::config::DependencyConfig;
use super::guards::Guards;
use super::status::DependencyStatus;
use crate::guard::lanes::{Hold, Lanes};
use crate::observe::{Family, Subject};
use crate::platform::sync::{Arc, Mutex, lock};
use std::fmt;

/// Everything that makes calls to one service safe: a retry policy, a timeout, a deadline, a
/// concurrency limit, a pause for `Retry-After`, a retry budget and a circuit breaker.
/// Needs the `std` feature.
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
#[derive(Clone)]
pub struct Dependency {
    current: Arc<Lanes<Mutex<Hold<Version>>>>,
}

/// A call keeps the version that it started with.
pub(super) struct Version {
    pub(super) config: DependencyConfig,
    pub(super) guards: Arc<Guards>,
}

impl Dependency {
    /// A dependency that goes by `name` in its status, in logs and in metrics. Errors and events
    /// carry the name of the call.
    #[must_use]
    pub fn new(name: impl Into<String>, config: DependencyConfig) -> Self {
        Self::of(Subject::new(Family::new(name.into()), None), config)
    }

    /// Gives new calls this config, and keeps what was learned: an open breaker stays open, and
    /// running attempts stay counted. A changed limit holds at once, also for calls that wait.
    ///
    /// Turning the breaker off closes it, unless it was forced open.
    pub fn reconfigure(&self, config: DependencyConfig) {
        let mut lanes = self.current.all().map(lock);
        let guards = Arc::clone(&lanes[0].guards);
        let version = Arc::new(Version { config, guards: Arc::clone(&guards) });
        lanes.iter_mut().for_each(|lane| **lane = Hold::new(&version));
        drop(lanes);
        // Applying wakes waiters, so it runs without the lock. Should another thread reconfigure
        // meanwhile, the last to finish applies the newest config.
        loop {
            let version = self.version();
            guards.apply(&version.config);
            if std::ptr::eq(&*version, &*self.version()) {
                break;
            }
        }
        guards.publish();
    }

    /// A snapshot for a health page.
    #[must_use]
    pub fn status(&self) -> DependencyStatus {
        self.version().guards.status()
    }

    /// Opens the breaker and holds it open until [`reset`](Self::reset), even if it is turned off.
    pub fn force_open(&self) {
        let guards = &self.version().guards;
        guards.breaker.force_open();
        guards.publish();
    }

    /// Closes the breaker, which forgets every result so far.
    pub fn reset(&self) {
        let guards = &self.version().guards;
        guards.breaker.reset();
        guards.subject.forget_outage();
        guards.publish();
    }

    pub(super) fn of(subject: Subject, config: DependencyConfig) -> Self {
        let guards = Arc::new(Guards::new(subject, &config));
        let version = Arc::new(Version { config, guards });
        Self { current: Arc::new(Lanes::new(|| Mutex::new(Hold::new(&version)))) }
    }

    #[inline]
    pub(super) fn version(&self) -> Hold<Version> {
        lock(self.current.of_this_thread()).clone()
    }

    /// Whether a clone or a call exists, or someone relies on the breaker staying open.
    pub(super) fn is_in_use(&self) -> bool {
        let lanes = self.current.all().map(lock);
        let guards = &lanes[0].guards;
        Arc::strong_count(&self.current) > 1
            || lanes.iter().any(|version| version.has_clones())
            || Arc::strong_count(guards) > 1
            || guards.breaker.is_forced_open()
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
