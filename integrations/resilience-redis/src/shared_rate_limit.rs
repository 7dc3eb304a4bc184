use crate::link::{Link, RedisStore};
use crate::worker;
use resilience::RateLimit;
use resilience::store::StoredRateLimit;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// The number is the version of the value's format.
const KEY_PREFIX: &str = "resilience:rate:1:";

/// One quota for every process that uses the same key on the same Redis.
///
/// It goes wherever a [`RateLimit`] does in `rate = ...`, but not under `blocking`, and has
/// [`cost`](StoredRateLimit::cost) and [`settle`](StoredRateLimit::settle). Keep it in a field, an `Arc` or a
/// `static LazyLock`, and all on one server and login share a connection. [The crate's page](crate) has an example.
///
/// Dropping the last handle blocks until its settlements have been sent, for 2 s at most.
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
        let (runtime, server) = worker::for_client(client);
        let link = Link::new(server, format!("{KEY_PREFIX}{}", key.as_ref()));
        let (limit, exchanges) = StoredRateLimit::new(limit, RedisStore(Arc::clone(&link)));
        runtime.spawn(exchanges);
        let closing = Arc::clone(&link);
        Self { limit: limit.on_drop(move || closing.wait_until_settled()), link }
    }

    /// How many processes share the quota. While Redis is away, a process with no recent use goes on at the
    /// rate divided by this. The default is 10, and 0 counts as 1.
    #[must_use]
    pub fn processes(self, count: u32) -> Self {
        self.link.set_processes(count.max(1));
        self
    }

    /// Asks nothing of Redis. An outage shows once a call has met it.
    #[must_use]
    pub fn status(&self) -> SharedStatus {
        self.link.status()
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
