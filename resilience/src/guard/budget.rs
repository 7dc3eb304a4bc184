use crate::call::guard::Guard;
use crate::call::settings::Settings;
use crate::platform::sync::AtomicU64;
use crate::policy::reason::Reason;
use core::sync::atomic::Ordering::Relaxed;

/// One retry, in the fixed-point unit of the budget. `u32::MAX` of them fit in a `u64`.
const RETRY: u64 = 1_000_000_000;

const DEFAULT_CAPACITY: u64 = 100 * RETRY;

/// Caps retries at a share of all calls, so that an outage cannot multiply the load.
///
/// The budget starts with `burst` retries and earns `share` of one for each call, up to `burst`.
/// Over any period and any number of threads, `retries <= burst + share * calls`. First attempts
/// are never refused, and background calls leave half of `burst` to the others. While it is full, a call only reads it.
///
/// Keep it in a `static`, a field or an `Arc`.
///
/// ```
/// use resilience::{RetryBudget, resilient};
///
/// static BUDGET: RetryBudget = RetryBudget::new(0.1).burst(2);
///
/// #[resilient(retries = 9, budget = BUDGET)]
/// async fn attempt(count: &mut u32) -> Result<(), &'static str> {
///     *count += 1;
///     Err("down")
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let mut count = 0;
/// assert!(attempt(&mut count).await.is_err());
/// assert_eq!(count, 3);
/// # }
/// ```
#[doc(alias("retry quota", "retry throttling"))]
#[derive(Debug)]
pub struct RetryBudget {
    /// A dependency changes it while the budget is in use.
    earned_per_call: AtomicU64,
    capacity: u64,
    spent: AtomicU64,
}

impl RetryBudget {
    /// A budget that earns `share` of a retry for each call, with a burst of 100.
    ///
    /// `share` is clamped to `0.0..=1.0`, and NaN counts as 0.
    #[must_use]
    pub const fn new(share: f64) -> Self {
        Self {
            earned_per_call: AtomicU64::new(fixed_point(share)),
            capacity: DEFAULT_CAPACITY,
            spent: AtomicU64::new(0),
        }
    }

    /// Sets how many retries the budget starts with and can save up. At 0 it allows none.
    #[must_use]
    pub const fn burst(mut self, retries: u32) -> Self {
        self.capacity = retries as u64 * RETRY;
        self
    }

    /// In whole retries.
    pub(crate) fn left(&self) -> u32 {
        (self.capacity.saturating_sub(self.spent.load(Relaxed)) / RETRY) as u32
    }

    #[cold]
    fn earn(&self, earned: u64) {
        self.try_update(|spent| (earned > 0).then(|| spent.saturating_sub(earned)));
    }

    fn try_update(&self, update: impl FnMut(u64) -> Option<u64>) -> bool {
        // Relaxed is enough: the one number guards no other memory.
        self.spent.fetch_update(Relaxed, Relaxed, update).is_ok()
    }
}

/// For a dependency, whose config says how its budget earns.
#[cfg(feature = "limits")]
impl RetryBudget {
    /// What is spent stays spent.
    pub(crate) fn set_share(&self, share: f64) {
        self.earned_per_call.store(fixed_point(share), Relaxed);
    }

    #[inline]
    pub(crate) fn earn_retries(&self, retries: u32) {
        if self.spent.load(Relaxed) != 0 {
            self.earn(u64::from(retries) * RETRY);
        }
    }

    pub(crate) fn is_over_half(&self) -> bool {
        self.spent.load(Relaxed) < self.capacity / 2
    }
}

#[doc(hidden)]
impl Guard for &RetryBudget {
    type Ticket = ();

    #[inline]
    fn count_call(&self) {
        if self.spent.load(Relaxed) != 0 {
            self.earn(self.earned_per_call.load(Relaxed));
        }
    }

    fn has_room_to_spare(&self) -> bool {
        self.left() > 0
    }

    /// A background call leaves half of the budget to the others.
    fn pay_for_retry(&self, settings: &Settings<'_>) -> Result<(), Reason> {
        let usable = self.capacity - if settings.is_background() { self.capacity / 2 } else { 0 };
        let is_paid = self.try_update(|spent| Some(spent + RETRY).filter(|spent| *spent <= usable));
        if is_paid { Ok(()) } else { Err(Reason::BudgetEmpty) }
    }
}

/// Rounds down, after allowing for a decimal such as 0.29 being stored a little low.
const fn fixed_point(share: f64) -> u64 {
    (share.clamp(0.0, 1.0) * RETRY as f64 + 1e-3) as u64
}
