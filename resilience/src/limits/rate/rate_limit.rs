use super::open_stock::OpenStock;
use super::pace::Rate;
use super::source::Source;
use super::stock::Stock;
use super::tokens::Tokens;
use crate::limits::queue::Shared;
use crate::observe::RefusalLog;
use crate::platform::clock::Clock;
use crate::platform::sync::{Arc, OnceLock};
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Spaces out the starts of attempts, to keep within a quota. Retries count too.
/// Needs the `limits` feature.
///
/// Name it in `rate = ...`. It is a token bucket: it earns `count` tokens in each `period`, holds up to
/// `burst`, and an attempt takes one, or its [`cost`](Self::cost). So at most `count + burst - 1` attempts start in
/// any `period`, and the others wait in a queue. Give the calls a `deadline` or a `queue_timeout`, or it grows for as long as they
/// come too fast. A server's `Retry-After` [pauses every caller](crate::guide::quotas#when-the-server-says-to-wait).
///
/// Keep it in a `static`, a field or an `Arc`.
///
/// ```
/// use resilience::{RateLimit, resilient};
/// use std::time::Duration;
///
/// static QUOTA: RateLimit = RateLimit::new(10, Duration::from_secs(1)).burst(2);
///
/// #[resilient(retries = 3, rate = QUOTA)]
/// async fn ask() -> Result<(), String> {
///     Ok(())
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let started = tokio::time::Instant::now();
/// for at in [0, 0, 100, 200] {
///     ask().await.unwrap();
///     assert_eq!(started.elapsed().as_millis(), at);
/// }
/// # }
/// ```
#[doc(alias("token bucket", "TokenBucket", "throttle", "quota", "GCRA", "RateLimiter"))]
pub struct RateLimit {
    rate: Rate,
    shares_retry_after: AtomicBool,
    /// A copy of [`Tokens::is_wide_open`], which spares a dependency without a rate the lock and the
    /// clock. Written only under the lock.
    is_wide_open: AtomicBool,
    /// Made at the first use, since a `const fn` cannot allocate.
    shared: OnceLock<Arc<Shared<Tokens>>>,
    pub(super) open_stock: Option<Arc<OpenStock>>,
    pub(crate) refusals: RefusalLog,
}

impl RateLimit {
    /// A limit of `count` attempts in each `period`, evenly spaced.
    ///
    /// A `count` of 0 admits nothing. A call is then refused at once. Without an [option that makes errors](crate::guide::guards#errors),
    /// such as `queue_timeout`, it logs a warning and waits for [another rate](Self::reconfigure).
    #[must_use]
    pub const fn new(count: u32, period: Duration) -> Self {
        Self::of(Rate::new(count, period))
    }

    /// Lets the limit save up this many tokens in an idle time, so that as many attempts can start at
    /// once. The default is 1, and 0 counts as 1.
    #[must_use]
    pub const fn burst(mut self, tokens: u32) -> Self {
        self.rate = self.rate.with_burst(tokens);
        self
    }

    /// Whether one attempt's [`Verdict::After`](crate::Verdict::After) pauses every caller. By
    /// default it does. Turn that off if the server's hints concern single requests.
    #[must_use]
    pub const fn share_retry_after(mut self, share: bool) -> Self {
        self.shares_retry_after = AtomicBool::new(share);
        self
    }

    /// This limit, for a call whose every attempt takes so many tokens. Write it in `rate = ...`, which
    /// reads `tokens` once for the call.
    ///
    /// An attempt starts once the limit holds that many, or is full. It then takes them all, in debt if
    /// need be, so no cost is too large. Smaller calls do not overtake it.
    /// [The guide](crate::guide::quotas) has an example.
    pub const fn cost(&self, tokens: u32) -> Cost<'_> {
        Cost { limit: self, tokens }
    }

    /// Corrects an estimated [`cost`](Self::cost): gives back the tokens that were `paid` and not `used`,
    /// or takes those that were used beyond it. The limit never holds more than its burst.
    pub fn settle(&self, paid: u32, used: u32) {
        self.settle_on(Clock::Timer, paid, used);
    }

    /// The whole tokens that the limit holds now, some of which may be due to callers that wait. It is 0 in debt,
    /// during a pause, and if the tokens come from a store.
    #[must_use]
    pub fn available(&self) -> u32 {
        self.read(|tokens| tokens.available(Clock::Timer.now()))
    }

    /// Takes the settings of `other`, at once also for the calls that wait.
    ///
    /// What was spent stays spent, up to the new burst, and so does a debt. So only a larger burst adds tokens.
    pub fn reconfigure(&self, other: Self) {
        self.set(other.read(|tokens| tokens.rate), other.shares_retry_after.load(Relaxed));
    }

    /// Reading does not count as a use, so that `burst` still works after it.
    fn read<T>(&self, read: impl FnOnce(&mut Tokens) -> T) -> T {
        match self.shared.get() {
            Some(shared) => read(&mut shared.lock()),
            None => read(&mut Tokens::new(self.rate)),
        }
    }

    pub(crate) fn spent(&self) -> f64 {
        self.read(|tokens| tokens.spent(Clock::Timer.now()))
    }

    pub(crate) fn set_spent(&self, spent: f64) {
        self.shared().lock().set_spent(spent, Clock::Timer.now());
    }

    /// The server has throttled an attempt that paid `cost`, and so has not counted it.
    #[cold]
    pub(crate) fn forgive_debt(&self, cost: u32, clock: Clock) {
        if cost > 1 {
            self.shared().update(|tokens| tokens.forgive_debt(cost, clock.now()));
        }
    }

    pub(super) fn settle_on(&self, clock: Clock, paid: u32, used: u32) {
        self.shared().update(|tokens| tokens.settle(paid, used, clock.now()));
    }

    pub(crate) const fn of(rate: Rate) -> Self {
        Self {
            rate,
            shares_retry_after: AtomicBool::new(true),
            is_wide_open: AtomicBool::new(false),
            shared: OnceLock::new(),
            open_stock: None,
            refusals: RefusalLog::new(),
        }
    }

    pub(super) fn set_stock(&mut self, stock: Stock) {
        self.shared().lock().source = Source::Store(stock.into());
        self.is_wide_open.store(false, Relaxed);
        self.open_stock = Some(Arc::new(OpenStock::of(Arc::clone(self.shared()))));
    }

    pub(crate) fn on_last_drop(&self, action: Box<dyn FnOnce() + Send>) {
        let _earlier =
            self.shared().lock().source.stock().map(|stock| stock.on_drop.replace(action));
    }

    /// Another value for the same limit, if that gets its tokens from a store.
    pub(crate) fn further_handle(&self) -> Self {
        let open_stock = self.open_stock.clone();
        let same_settings =
            Self::of(self.rate).share_retry_after(self.shares_retry_after.load(Relaxed));
        same_settings.shared.get_or_init(|| Arc::clone(self.shared()));
        Self { open_stock, ..same_settings }
    }

    pub(crate) fn pause_left(&self) -> Duration {
        self.shared().lock().pause_left(Clock::Timer.now())
    }

    pub(crate) fn end_pause(&self) {
        self.shared().update(|tokens| tokens.end_pause(Clock::Timer.now()));
    }

    pub(crate) fn set(&self, rate: Rate, shares_retry_after: bool) {
        self.shares_retry_after.store(shares_retry_after, Relaxed);
        self.shared().update(|tokens| {
            tokens.set_rate(rate, shares_retry_after, Clock::Timer.now());
            self.is_wide_open.store(tokens.is_wide_open(), Relaxed);
        });
    }

    /// Takes the tokens if that needs no wait.
    #[inline]
    pub(crate) fn try_take(&self, cost: u32, clock: Clock) -> bool {
        self.is_wide_open.load(Relaxed) || self.try_take_under_lock(cost, clock)
    }

    #[inline]
    fn try_take_under_lock(&self, cost: u32, clock: Clock) -> bool {
        // The clock is read under the lock, so that no thread brings an earlier time than the last.
        let mut tokens = self.shared().lock();
        let is_taken = tokens.try_take(cost, clock.now());
        if tokens.is_wide_open() {
            self.is_wide_open.store(true, Relaxed);
        }
        is_taken
    }

    #[cold]
    pub(crate) fn heed_retry_after(&self, hint: Duration, clock: Clock) {
        if self.shares_retry_after.load(Relaxed) {
            self.shared().update(|tokens| {
                tokens.heed_hint(hint, clock.now());
                self.is_wide_open.store(tokens.is_wide_open(), Relaxed);
            });
        }
    }

    #[inline]
    pub(super) fn shared(&self) -> &Arc<Shared<Tokens>> {
        self.shared.get_or_init(|| Shared::new(Tokens::new(self.rate)))
    }
}

/// A rate limit, and how many of its tokens each attempt of a call takes. Made by [`RateLimit::cost`].
#[derive(Debug)]
#[must_use = "this takes no tokens by itself; write it in `rate = ...`"]
pub struct Cost<'a, Limit = RateLimit> {
    pub(crate) limit: &'a Limit,
    pub(crate) tokens: u32,
}

// By hand, since a derive would ask the same of the limit.
impl<Limit> Copy for Cost<'_, Limit> {}

impl<Limit> Clone for Cost<'_, Limit> {
    fn clone(&self) -> Self {
        *self
    }
}

impl fmt::Debug for RateLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("RateLimit")
            .field("rate", &self.read(|tokens| tokens.rate))
            .field("shares_retry_after", &self.shares_retry_after)
            .finish_non_exhaustive()
    }
}
