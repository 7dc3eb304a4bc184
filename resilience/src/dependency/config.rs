use super::faults::Faults;
use super::trouble::Rules;
use crate::guard::breaker::{CircuitBreaker, WhenOpen, thresholds::Thresholds};
use crate::limits::adaptive::Bounds;
use crate::limits::concurrency::Size;
use crate::limits::rate::Rate;
use crate::platform::clock::is_limit;
use crate::policy::{backoff::Backoff, jitter::Jitter, settings::Policy};
use std::time::Duration;

/// The settings of a [`Dependency`](crate::Dependency), as plain data.
///
/// [The defaults](crate::guide::dependencies#the-defaults) need no tuning. With the `serde` feature, it
/// reads from and writes to a [config file](crate::guide::config#a-dependency) under the same names.
/// Each method says how to turn its setting off. Needs the `limits` feature.
///
/// A breaker or a budget with written numbers applies to all operations together, and ends a call at once.
#[derive(Clone, Debug, PartialEq)]
pub struct DependencyConfig {
    pub(crate) policy: Policy,
    /// `None` where it is not written. The default depends on the deadline.
    pub(crate) timeout: Option<Duration>,
    pub(crate) deadline: Duration,
    pub(crate) concurrency: Size,
    pub(crate) rate: Rate,
    pub(crate) queue_timeout: Duration,
    pub(crate) shares_retry_after: Option<bool>,
    pub(crate) budget: Funding,
    pub(crate) breaker: Opening,
    pub(crate) when_open: Option<WhenOpen>,
    pub(crate) faults: Faults,
}

/// How a dependency's budget earns its retries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Funding {
    ShareOfCalls(f64),
    Adaptive,
    Unlimited,
}

impl Funding {
    fn share_of_calls(share: f64) -> Self {
        Self::ShareOfCalls(if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) })
    }
}

/// When a dependency's breaker opens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Opening {
    /// For each operation by itself, in an outage.
    Adaptive,
    At(Thresholds),
}

/// A timeout that is not written is at least the first of these, and grows with a written deadline up
/// to the second.
const DEFAULT_TIMEOUTS: (Duration, Duration) = (Duration::from_secs(10), Duration::from_secs(120));

/// A third of the deadline leaves room for two retries.
pub(super) fn default_timeout(deadline: Duration) -> Duration {
    let (least, most) = DEFAULT_TIMEOUTS;
    if is_limit(deadline) { (deadline / 3).clamp(least, most) } else { least }
}

impl DependencyConfig {
    /// The config with every default.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            policy: Policy::new(),
            timeout: None,
            deadline: Duration::MAX,
            concurrency: Size::ADAPTIVE,
            rate: Rate::UNLIMITED,
            queue_timeout: Duration::MAX,
            shares_retry_after: None,
            budget: Funding::Adaptive,
            breaker: Opening::Adaptive,
            when_open: None,
            faults: Faults::NONE,
        }
    }

    /// Sets every retry setting at once.
    #[must_use]
    pub const fn policy(mut self, policy: Policy) -> Self {
        self.policy = policy;
        self
    }

    /// As [`Policy::retries`].
    #[must_use]
    pub const fn retries(self, retries: u32) -> Self {
        Self { policy: self.policy.retries(retries), ..self }
    }

    /// As [`Policy::forever`].
    #[must_use]
    pub const fn forever(self) -> Self {
        Self { policy: self.policy.forever(), ..self }
    }

    /// As [`Policy::backoff`].
    #[must_use]
    pub const fn backoff(self, backoff: Backoff) -> Self {
        Self { policy: self.policy.backoff(backoff), ..self }
    }

    /// As [`Policy::jitter`].
    #[must_use]
    pub const fn jitter(self, jitter: Jitter) -> Self {
        Self { policy: self.policy.jitter(jitter), ..self }
    }

    /// As [`Policy::jitter_share`].
    #[must_use]
    pub const fn jitter_share(self, share: f64) -> Self {
        Self { policy: self.policy.jitter_share(share), ..self }
    }

    /// As [`Policy::max_total_delay`].
    #[must_use]
    pub const fn max_total_delay(self, limit: Duration) -> Self {
        Self { policy: self.policy.max_total_delay(limit), ..self }
    }

    /// As [`Policy::max_elapsed`].
    #[must_use]
    pub const fn max_elapsed(self, limit: Duration) -> Self {
        Self { policy: self.policy.max_elapsed(limit), ..self }
    }

    /// As [`Policy::max_retry_after`]. It also bounds the shared pause.
    #[must_use]
    pub const fn max_retry_after(self, limit: Duration) -> Self {
        Self { policy: self.policy.max_retry_after(limit), ..self }
    }

    /// As [`Policy::reset_after`].
    #[must_use]
    pub const fn reset_after(self, healthy_run: Duration) -> Self {
        Self { policy: self.policy.reset_after(healthy_run), ..self }
    }

    /// Drops an attempt after this long. Zero counts as a nanosecond.
    ///
    /// The default is 10 s, or a third of a written deadline if that is longer, up to 2 minutes.
    #[must_use]
    pub fn timeout(self, limit: impl Into<Option<Duration>>) -> Self {
        Self { timeout: Some(time_limit(limit.into())), ..self }
    }

    /// Limits the whole call, with its waits. By default nothing does. Zero counts as a nanosecond.
    #[must_use]
    pub fn deadline(self, limit: impl Into<Option<Duration>>) -> Self {
        Self { deadline: time_limit(limit.into()), ..self }
    }

    /// Lets a fixed number of attempts run at once, or with `None` any number. 0 counts as 1.
    #[must_use]
    pub fn concurrency(self, limit: impl Into<Option<usize>>) -> Self {
        let most = u32::MAX as usize;
        let fixed = |limit: usize| Size::Fixed(limit.clamp(1, most));
        Self { concurrency: limit.into().map_or(Size::UNLIMITED, fixed), ..self }
    }

    /// Makes the limit adaptive, within `min..=max`, as
    /// [`ConcurrencyLimit::between`](crate::ConcurrencyLimit::between) does. If `min` is above `max`, `max` wins.
    #[must_use]
    pub const fn concurrency_between(self, min: usize, max: usize) -> Self {
        // A config file holds 32 bits, and any more is as good as no maximum.
        let counts = Bounds::new(1, u32::MAX as usize);
        let max = if max < counts.max { max } else { Bounds::WIDEST.max };
        Self { concurrency: Size::Adaptive(Bounds::new(counts.clamp(min), max)), ..self }
    }

    /// Lets `count` attempts start in each `period`, as [`RateLimit::new`](crate::RateLimit::new)
    /// does. A `period` of zero means no rate.
    #[must_use]
    pub const fn rate(self, count: u32, period: Duration) -> Self {
        Self { rate: Rate::new(count, period).with_burst(self.rate.burst), ..self }
    }

    /// Lets this many attempts start at once after an idle time, as
    /// [`RateLimit::burst`](crate::RateLimit::burst) does. Without a [`rate`](Self::rate) it does nothing.
    #[must_use]
    pub const fn burst(self, attempts: u32) -> Self {
        Self { rate: self.rate.with_burst(attempts), ..self }
    }

    /// Refuses an attempt that has waited this long for the limits. With `None`, it waits
    /// [as long as the limit allows](crate::guide::limits#choose-how-long-a-call-may-wait).
    #[must_use]
    pub fn queue_timeout(self, limit: impl Into<Option<Duration>>) -> Self {
        Self { queue_timeout: limit.into().unwrap_or(Duration::MAX), ..self }
    }

    /// With `true`, one attempt's [`Verdict::After`](crate::Verdict::After) pauses every caller. With
    /// `false`, nothing does. By default, the retries of a batch
    /// [are held](crate::guide::dependencies#a-quota) once all its attempts are told to wait.
    #[must_use]
    pub const fn share_retry_after(self, share: bool) -> Self {
        Self { shares_retry_after: Some(share), ..self }
    }

    /// Caps retries at this share of all calls, as [`RetryBudget::new`](crate::RetryBudget::new)
    /// does, or with `None` not at all.
    #[must_use]
    pub fn budget(self, share: impl Into<Option<f64>>) -> Self {
        Self { budget: share.into().map_or(Funding::Unlimited, Funding::share_of_calls), ..self }
    }

    /// Takes the settings of this breaker, and nothing of its state. With `None`, the dependency's
    /// breaker opens only when it is forced to.
    #[must_use]
    pub fn breaker(self, breaker: impl Into<Option<CircuitBreaker>>) -> Self {
        let thresholds = breaker.into().map_or(Thresholds::OFF, |breaker| breaker.thresholds());
        Self { breaker: Opening::At(thresholds), ..self }
    }

    /// What a call does while the breaker is open. Under [`WhenOpen::GiveUp`], the default guards
    /// [refuse a call](crate::guide::dependencies#when-the-service-is-in-trouble) that they would otherwise hold.
    #[must_use]
    pub const fn when_open(self, when_open: WhenOpen) -> Self {
        Self { when_open: Some(when_open), ..self }
    }

    /// Fails the share `fail` of all attempts with [`Error::Injected`](crate::Error::Injected) before
    /// their body runs. Delays the share `slow` by `delay`, within their timeout.
    ///
    /// The shares are clamped to `0.0..=1.0`. Needs the `fault-injection` feature.
    #[cfg(feature = "fault-injection")]
    #[must_use]
    pub const fn faults(self, fail: f64, slow: f64, delay: Duration) -> Self {
        Self { faults: Faults::new(fail, slow, delay), ..self }
    }
}

impl DependencyConfig {
    pub(super) fn rules(&self) -> Rules {
        Rules {
            breaker: self.breaker == Opening::Adaptive,
            quota: self.shares_retry_after != Some(false),
        }
    }

    pub(crate) fn effective_rate(&self) -> Rate {
        if self.rate.period.is_zero() { Rate::UNLIMITED } else { self.rate }
    }
}

impl Default for DependencyConfig {
    fn default() -> Self {
        Self::new()
    }
}

/// A config file cannot hold a zero, since people write that both for "none" and by mistake.
fn time_limit(limit: Option<Duration>) -> Duration {
    limit.unwrap_or(Duration::MAX).max(Duration::from_nanos(1))
}
