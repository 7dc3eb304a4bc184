//! A rate limit whose count is kept outside the process, so that many processes can share one quota.
//! Needs the `limits` feature.
//!
//! This is for writing a crate such as `resilience-redis`. To use one, read
//! [the guide](crate::guide::quotas#one-quota-for-many-processes).
//!
//! The attempts of one process queue as they do at a [`RateLimit`]. One task orders tokens for those in
//! front, so a [`Store`] sees one exchange at a time, however many wait.
//!
//! ```
//! use resilience::store::{Delivery, Order, Store, StoredRateLimit};
//! use resilience::{RateLimit, retry};
//! use std::time::Duration;
//!
//! /// A quota that is never renewed.
//! struct Prepaid(i64);
//!
//! impl Store for Prepaid {
//!     async fn exchange(&mut self, order: &Order) -> Delivery {
//!         self.0 += order.refund;
//!         let mut delivery = Delivery::default();
//!         for &cost in &order.costs {
//!             if i64::from(cost) > self.0 {
//!                 delivery.next_in = Duration::from_secs(60);
//!                 break;
//!             }
//!             self.0 -= i64::from(cost);
//!             delivery.granted += 1;
//!         }
//!         delivery
//!     }
//! }
//!
//! # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
//! let (quota, supply) = StoredRateLimit::new(RateLimit::new(1, Duration::MAX), Prepaid(5));
//! tokio::spawn(supply);
//! let ask = || retry!(retries = 0, rate = quota.cost(3), queue_timeout = 1s, async {
//!     Ok::<_, resilience::Error>(())
//! });
//! assert!(ask().await.is_ok() && ask().await.is_err());
//! # }
//! ```

pub use crate::limits::rate::{Delivery, Order};

use crate::limits::rate::{Cost, RateLimit, Supply};
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;

/// Where the count of a [`StoredRateLimit`] is kept.
pub trait Store: Send + 'static {
    /// In one step: applies the order's refund and pause, and takes as many of its costs as the quota allows.
    ///
    /// A cost is due once the quota holds that many tokens, or is full, and none is due during a pause.
    /// Callers wait for the response, so a store that is slow or away should give one from an estimate.
    ///
    /// While a cost is put off, another order comes at its `next_in`, after half a second at the latest, and
    /// whenever the first cost changes. During a pause, orders come as often even if nobody waits.
    fn exchange(&mut self, order: &Order) -> impl Future<Output = Delivery> + Send;
}

/// A rate limit that gets its tokens from a [`Store`]. It goes wherever a [`RateLimit`] does in
/// `rate = ...`, and so does any type that dereferences to it, but not under `blocking`.
#[derive(Debug)]
pub struct StoredRateLimit(pub(crate) RateLimit);

impl StoredRateLimit {
    /// Takes the settings of `limit`. Spawn the future: it talks to the store, and ends once the limit has
    /// been dropped. No attempt starts before it runs.
    ///
    /// If the store panics, the limit goes on by itself at a tenth of the rate and burst, and asks again a
    /// second later. It does so for good if the future is dropped, or left behind by a `fork`.
    pub fn new<S: Store>(
        mut limit: RateLimit,
        mut store: S,
    ) -> (Self, impl Future<Output = ()> + Send + 'static) {
        let mut supply = Supply::of(&mut limit);
        let exchanges = async move {
            while let Some(order) = supply.next_order().await {
                match unless_panicking(async { store.exchange(&order).await }).await {
                    Some(delivery) => supply.deliver(&order, delivery),
                    None => supply.rest_after_panic().await,
                }
            }
        };
        (Self(limit), exchanges)
    }

    /// Runs `action` on the thread that drops the limit's last handle, in place of any earlier one. The store then
    /// gets its last order and is dropped. One on a thread of its own can be waited for here, so that a program does
    /// not end with a settlement unsent.
    #[must_use]
    pub fn on_drop(self, action: impl FnOnce() + Send + 'static) -> Self {
        self.0.on_last_drop(Box::new(action));
        self
    }

    /// As [`RateLimit::cost`].
    pub const fn cost(&self, tokens: u32) -> Cost<'_, Self> {
        Cost { limit: self, tokens }
    }

    /// As [`RateLimit::settle`]. It returns at once, and the store is told in the background.
    pub fn settle(&self, paid: u32, used: u32) {
        self.0.settle(paid, used);
    }

    /// The same quota as a plain [`RateLimit`], for a program that chooses at run time whether to share its
    /// quota. It goes on working after this value is dropped. Its `burst` can no longer be changed.
    #[must_use]
    pub fn to_rate_limit(&self) -> RateLimit {
        self.0.further_handle()
    }
}

async fn unless_panicking<T>(work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|task| match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(task))) {
        Ok(progress) => progress.map(Some),
        Err(_) => Poll::Ready(None),
    })
    .await
}
