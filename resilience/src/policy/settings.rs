use super::backoff::Backoff;
use super::jitter::{Jitter, Spread};
use core::time::Duration;

/// How often to retry and how long to wait, as a value to share or to load from a file.
///
/// Its settings and their defaults are those of the attribute's [options](macro@crate::resilient#retrying).
/// With the `serde` feature, a policy reads from and writes to a [config file](crate::guide::config#a-policy).
///
/// ```
/// use resilience::{Backoff, Policy, resilient};
/// use std::time::Duration;
///
/// const PATIENT: Policy = Policy::new().retries(9).backoff(Backoff::fixed(Duration::from_secs(1)));
///
/// #[resilient(policy = PATIENT)]
/// async fn attempt(count: &mut u32) -> Result<(), &'static str> {
///     *count += 1;
///     Err("down")
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let mut count = 0;
/// assert_eq!(attempt(&mut count).await, Err("down"));
/// assert_eq!(count, 10);
/// # }
/// ```
///
/// # Spellings in a config file
///
/// A duration has units from `ns` to `h`. These spellings from Rust, TOML and YAML are read too, also in a `DependencyConfig`:
///
/// | Kind | Also accepted |
/// |---|---|
/// | a number | `1_000`, `+5`, `5.0`, `1e3`, `5u32`, `0x10`, `0o17`, `0b11` |
/// | a duration | `1_000ms`, `.5s`, `1e3ms`, `1d 12h` (a day is 24 hours), `PT30S`, `Duration::from_secs(5)`, serde's `{ secs, nanos }` |
/// | no limit | `forever`, `unlimited`, `inf`, `.inf`, `infinite`, `infinity`; `Duration::MAX`; for `max_elapsed`, `max_total_delay` and `reset_after`, also `off`, `none` and `never` |
/// | a switch | `yes`, `y`, `on`, `1`; `no`, `n`, `off`, `0`. `backoff = "off"` is `"none"`. |
///
/// In TOML, the keys below a `[backoff]` header belong to it, so put that table last.
#[doc(alias("RetryPolicy", "retry strategy"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    pub(crate) retries: Retries,
    // `None` is "not stated": these defaults depend on the other settings.
    pub(crate) backoff: Option<Backoff>,
    pub(crate) jitter: Option<Spread>,
    pub(crate) max_retry_after: Option<Duration>,
    pub(crate) max_elapsed: Duration,
    pub(crate) max_total_delay: Duration,
    pub(crate) reset_after: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Retries {
    AtMost(u32),
    Forever,
}

impl Retries {
    pub(crate) fn allow_more_than(self, used: u32) -> bool {
        match self {
            Self::AtMost(limit) => used < limit,
            Self::Forever => true,
        }
    }
}

impl Policy {
    /// The policy with every default.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            retries: Retries::AtMost(3),
            backoff: None,
            jitter: None,
            max_retry_after: None,
            max_elapsed: Duration::MAX,
            max_total_delay: Duration::MAX,
            reset_after: Duration::MAX,
        }
    }

    /// Allows this many retries after the first attempt.
    #[must_use]
    pub const fn retries(mut self, retries: u32) -> Self {
        self.retries = Retries::AtMost(retries);
        self
    }

    /// Allows any number of retries.
    ///
    /// The default `max_retry_after` no longer applies, and neither does the `deadline` or
    /// `single_layer` of an enclosing call.
    #[must_use]
    pub const fn forever(mut self) -> Self {
        self.retries = Retries::Forever;
        self
    }

    /// Sets how the waits grow. They have no jitter unless [`jitter`](Self::jitter) states one.
    #[must_use]
    pub const fn backoff(mut self, backoff: Backoff) -> Self {
        self.backoff = Some(backoff);
        self
    }

    /// Sets how the waits are randomised.
    #[must_use]
    pub const fn jitter(mut self, jitter: Jitter) -> Self {
        self.jitter = Some(Spread::named(jitter));
        self
    }

    /// Waits within this share of the backoff's ceiling either way, but never above its `max`.
    ///
    /// It replaces [`jitter`](Self::jitter). `share` is clamped to `0.0..=1.0`, and NaN counts as 0.
    #[must_use]
    pub const fn jitter_share(mut self, share: f64) -> Self {
        self.jitter = Some(Spread::share(share));
        self
    }

    /// Starts no wait that would take the sum of a call's waits above `limit`.
    ///
    /// Unlike [`max_elapsed`](Self::max_elapsed), it does not count attempts. `Duration::MAX` means
    /// no limit.
    #[must_use]
    pub const fn max_total_delay(mut self, limit: Duration) -> Self {
        self.max_total_delay = limit;
        self
    }

    /// Starts no wait that would end at or after `limit` from the call's start.
    ///
    /// It never cancels an attempt. `Duration::MAX` means no limit.
    #[must_use]
    pub const fn max_elapsed(mut self, limit: Duration) -> Self {
        self.max_elapsed = limit;
        self
    }

    /// Gives up at once when a server's hint, [`Verdict::After`](crate::Verdict::After), is longer
    /// than `limit`. `Duration::MAX` means no limit.
    #[must_use]
    pub const fn max_retry_after(mut self, limit: Duration) -> Self {
        self.max_retry_after = Some(limit);
        self
    }

    /// Starts the backoff afresh after an attempt that ran at least this long, as a reconnect loop
    /// should. The retry count goes on. `Duration::MAX` means never.
    #[must_use]
    pub const fn reset_after(mut self, healthy_run: Duration) -> Self {
        self.reset_after = healthy_run;
        self
    }

    pub(crate) fn is_endless(&self) -> bool {
        self.retries == Retries::Forever
            && self.max_elapsed == Duration::MAX
            && self.max_total_delay == Duration::MAX
    }

    pub(crate) fn effective_backoff(&self) -> &Backoff {
        self.backoff.as_ref().unwrap_or(&Backoff::DEFAULT)
    }

    pub(crate) fn effective_jitter(&self) -> Spread {
        self.jitter.unwrap_or(if self.backoff.is_none() { Spread::Full } else { Spread::None })
    }

    /// The policy for one wait, whose ceiling a closure has given. `None` allows no retry.
    pub(crate) fn with_ceiling(&self, ceiling: Option<Duration>) -> Self {
        let Some(ceiling) = ceiling else { return self.retries(0) };
        // Decorrelated jitter would replace the closure's growth.
        let jitter = self.jitter.filter(|jitter| !matches!(jitter, Spread::Decorrelated(_)));
        Self { jitter, ..self.backoff(Backoff::fixed(ceiling)) }
    }

    pub(crate) fn effective_max_retry_after(&self) -> Duration {
        self.max_retry_after.unwrap_or(match self.retries {
            Retries::AtMost(_) => Self::MAX_RETRY_AFTER,
            Retries::Forever => Duration::MAX,
        })
    }

    /// A call under `forever` may wait for a day, but does not make other calls wait so long.
    #[cfg(feature = "limits")]
    pub(crate) fn longest_shared_pause(&self) -> Duration {
        self.max_retry_after.unwrap_or(Self::MAX_RETRY_AFTER)
    }

    const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
}

impl Default for Policy {
    fn default() -> Self {
        Self::new()
    }
}
