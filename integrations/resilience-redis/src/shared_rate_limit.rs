use crate::link::{Link, RedisStore};
use resilience::RateLimit;
use resilience::store::StoredRateLimit;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};
use tokio::runtime::{Builder, Runtime};
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

/// The number is the version of the value's format.
const KEY_PREFIX: &str = "resilience:rate:1:";

/// One thread talks to Redis for all limits. So a limit can be made anywhere, outlives any runtime of the
/// program's, and never takes a busy executor for a slow Redis.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("resilience-redis").enable_io().enable_time();
    builder.build().expect("the system refused a thread for `resilience-redis`")
});

/// One quota for every process that uses the same key on the same Redis.
///
/// It goes wherever a [`RateLimit`] does in `rate = ...`, but not under `blocking`, and has
/// [`cost`](StoredRateLimit::cost) and [`settle`](StoredRateLimit::settle). Keep it in a field, an `Arc` or a
/// `static LazyLock`, since each has a connection of its own. [The crate's page](crate) has an example.
pub struct SharedRateLimit {
    limit: StoredRateLimit,
    link: Arc<Link>,
}

/// Whether a [`SharedRateLimit`] reaches Redis. For a health page.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SharedStatus {
    /// Redis decides. This is false during an outage, and until the first response.
    pub connected: bool,
    /// During an outage, what started it.
    pub error: Option<String>,
    /// The part of the quota, from 0 to 1, that this process uses during an outage.
    pub share: f64,
}

impl SharedRateLimit {
    /// A quota with the settings of `limit`, which should be the same in every process. `key` is any text.
    ///
    /// It connects in the background, so it neither waits nor fails if Redis is down.
    ///
    /// # Panics
    ///
    /// If this is the process's first limit, and the system refuses a thread.
    #[must_use]
    pub fn new(client: redis::Client, key: impl AsRef<str>, limit: RateLimit) -> Self {
        let link = Arc::new(Link::new(client, format!("{KEY_PREFIX}{}", key.as_ref())));
        let (limit, exchanges) = StoredRateLimit::new(limit, RedisStore(Arc::clone(&link)));
        // The log is that of this thread, or else the global one, which may be set later.
        if tracing::dispatcher::get_default(|log| log.is::<NoSubscriber>()) {
            RUNTIME.spawn(exchanges);
        } else {
            RUNTIME.spawn(exchanges.with_current_subscriber());
        }
        Self { limit, link }
    }

    /// How many processes share the quota. While Redis is away, a process with no recent use goes on at the
    /// rate divided by this. The default is 1, and 0 counts as 1.
    #[must_use]
    pub fn processes(self, count: u32) -> Self {
        self.link.state().processes = count.max(1);
        self
    }

    /// Asks nothing of Redis. An outage shows once a call has met it.
    #[must_use]
    pub fn status(&self) -> SharedStatus {
        let state = self.link.state();
        let error = state.outage.as_ref().map(|outage| outage.cause.clone());
        let connected = state.connection.is_some() && error.is_none();
        SharedStatus { connected, error, share: state.share() }
    }
}

impl Deref for SharedRateLimit {
    type Target = StoredRateLimit;

    fn deref(&self) -> &StoredRateLimit {
        &self.limit
    }
}

/// Leaves out the client, whose address may hold a password.
impl fmt::Debug for SharedRateLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SharedRateLimit")
            .field("key", &self.link.key)
            .field("limit", &self.limit)
            .field("status", &self.status())
            .finish()
    }
}
