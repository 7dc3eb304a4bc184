use super::balances::Balances;
use super::config::DependencyConfig;
use super::handle::Dependency;
use super::status::DependencyStatus;
use crate::observe::{Family, Subject};
use crate::platform::sync::{Arc, Mutex, lock};
use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Display, Write};

/// One [`Dependency`] for each host or tenant, so that one that fails does not stop the others.
/// Needs the `limits` feature.
///
/// It keeps about `capacity` of them, and forgets those that have not been asked for lately. One
/// that has a clone, a running call or a config of its own, or was forced open, is never forgotten. Nor is what a
/// key has spent of its `rate`: that takes some 25 bytes until it has refilled.
/// Clones share their state. Metrics are sums over all the keys, and logs have the key.
///
/// ```
/// use resilience::{Dependencies, DependencyConfig, resilient};
///
/// #[resilient(dependency = hosts.get(host))]
/// async fn ping(hosts: &Dependencies, host: &str) -> Result<(), String> {
///     Ok(())
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let hosts = Dependencies::new("webhooks", DependencyConfig::new(), 1000);
/// hosts.get("a.example").force_open();
/// assert!(ping(&hosts, "a.example").await.is_err());
/// assert!(ping(&hosts, "b.example").await.is_ok());
/// assert_eq!(hosts.statuses().len(), 2);
/// # }
/// ```
#[doc(alias("registry", "per host", "keyed"))]
#[derive(Clone)]
pub struct Dependencies {
    family: Arc<Family>,
    table: Arc<Mutex<Table>>,
}

struct Table {
    config: DependencyConfig,
    capacity: usize,
    entries: HashMap<Arc<str>, Entry>,
    /// Every key, in the order in which they are next considered for eviction.
    rotation: VecDeque<Arc<str>>,
    balances: Balances,
}

struct Entry {
    dependency: Dependency,
    /// Asked for again since it was last considered for eviction.
    is_recent: bool,
}

impl Dependencies {
    /// Each key gets a dependency with this name and config. A `capacity` of 0 counts as 1.
    #[must_use]
    pub fn new(name: impl Into<String>, config: DependencyConfig, capacity: usize) -> Self {
        let (entries, rotation) = Default::default();
        let balances = Balances::new(config.effective_rate());
        let table = Table { config, capacity: capacity.max(1), entries, rotation, balances };
        Self { family: Family::new(name.into()), table: Arc::new(Mutex::new(table)) }
    }

    /// The dependency for `key`, which is made if there is none. Keys with the same text are the same.
    #[must_use]
    pub fn get(&self, key: impl Display) -> Dependency {
        // Kept from call to call, so that finding a known key allocates nothing.
        thread_local!(static TEXT: Cell<String> = const { Cell::new(String::new()) });
        let mut text = TEXT.try_with(Cell::take).unwrap_or_default();
        text.clear();
        write!(text, "{key}").expect("a `Display` implementation returned an error");
        let dependency = self.get_by_text(&text);
        _ = TEXT.try_with(|kept| kept.set(text));
        dependency
    }

    fn get_by_text(&self, key: &str) -> Dependency {
        let mut table = lock(&self.table);
        if let Some(entry) = table.entries.get_mut(key) {
            entry.is_recent = true;
            return entry.dependency.clone();
        }
        let (key, evicted) = (Arc::<str>::from(key), table.make_room());
        let subject = Subject::new(Arc::clone(&self.family), Some(Arc::clone(&key)));
        let dependency = Dependency::of(subject, table.config.clone());
        if let Some(spent) = table.balances.take(&key) {
            dependency.version().state.rate.set_spent(spent);
        }
        table.rotation.push_back(Arc::clone(&key));
        table.entries.insert(key, Entry { dependency: dependency.clone(), is_recent: false });
        // Dropping a dependency calls the metrics recorder.
        drop((table, evicted));
        dependency
    }

    /// Gives every key this config, as [`Dependency::reconfigure`] does, and also the keys to come.
    ///
    /// It leaves alone a key that was given a config of its own. To undo that, give the key the common one.
    pub fn reconfigure(&self, config: DependencyConfig) {
        let mut table = lock(&self.table);
        table.balances.set_rate(config.effective_rate());
        let usual = std::mem::replace(&mut table.config, config);
        let dependencies = table.entries.values().map(|entry| &entry.dependency);
        let changed = Vec::from_iter(
            dependencies.filter(|key| key.replace_config(Some(&usual), &table.config)).cloned(),
        );
        drop(table);
        changed.iter().for_each(Dependency::apply_config);
    }

    /// The status of every key that is kept, in the order of the keys.
    #[must_use]
    pub fn statuses(&self) -> Vec<DependencyStatus> {
        let mut statuses: Vec<_> = self.all().iter().map(Dependency::status).collect();
        statuses.sort_by(|first, second| first.key.cmp(&second.key));
        statuses
    }

    fn all(&self) -> Vec<Dependency> {
        lock(&self.table).entries.values().map(|entry| entry.dependency.clone()).collect()
    }
}

impl Table {
    /// Evicts until one more entry fits. With many in use it gives up early and lets the table grow,
    /// so that a call's work stays bounded. Later calls shrink it again.
    fn make_room(&mut self) -> Vec<Entry> {
        const MOST_IN_USE: usize = 32;
        let (mut evicted, mut in_use) = (Vec::new(), 0);
        while self.entries.len() >= self.capacity && in_use < MOST_IN_USE {
            let Some(key) = self.rotation.pop_front() else { break };
            let Some(entry) = self.entries.get_mut(&key) else { continue };
            let is_in_use = entry.dependency.is_in_use(&self.config);
            in_use += usize::from(is_in_use);
            if is_in_use || std::mem::take(&mut entry.is_recent) {
                self.rotation.push_back(key);
            } else {
                self.balances.keep(&key, entry.dependency.version().state.rate.spent());
                evicted.extend(self.entries.remove(&key));
            }
        }
        evicted
    }
}

impl fmt::Debug for Dependencies {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = lock(&self.table).entries.len();
        formatter
            .debug_struct("Dependencies")
            .field("name", &self.family.name)
            .field("keys", &keys)
            .finish_non_exhaustive()
    }
}
