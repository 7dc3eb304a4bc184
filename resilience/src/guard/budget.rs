use super::protocol::Guard;
use crate::platform::sync::AtomicU64;
use crate::policy::reason::Reason;
use std::sync::atomic::Ordering::Relaxed;

/// One retry, in the fixed-point unit of the budget. `u32::MAX` of them fit in a `u64`.
const RETRY: u64 = 1_000_000_000;

/// Caps retries at a share of all calls, so that an outage cannot multiply the load.
///
/// The budget starts with `burst` retries and earns `share` of one for each call, up to `burst`.
/// Over any period and any number of threads, `retries <= burst + share * calls`. First attempts
/// are never refused. While it is full, a call only reads it.
///
/// Keep it in a `static`, a field or an `Arc`. A `const` would be a new budget at every use.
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
#[derive(Debug)]
pub struct RetryBudget {
    earned_per_call: u64,
    capacity: u64,
    spent: AtomicU64,
}

impl RetryBudget {
    /// A budget that earns `share` of a retry for each call, with a burst of 100.
    ///
    /// `share` is clamped to `0.0..=1.0`, and NaN counts as 0.
    #[must_use]
    pub const fn new(share: f64) -> Self {
        // Rounds down, after allowing for a decimal such as 0.29 being stored a little low.
        let earned_per_call = (share.clamp(0.0, 1.0) * RETRY as f64 + 1e-3) as u64;
        Self { earned_per_call, capacity: 100 * RETRY, spent: AtomicU64::new(0) }
    }

    /// Sets how many retries the budget starts with and can save up. At 0 it allows none.
    #[must_use]
    pub const fn burst(mut self, retries: u32) -> Self {
        self.capacity = retries as u64 * RETRY;
        self
    }

    #[cold]
    fn repay(&self) {
        self.try_update(|spent| Some(spent.saturating_sub(self.earned_per_call)));
    }

    fn try_update(&self, update: impl FnMut(u64) -> Option<u64>) -> bool {
        // Relaxed is enough: the one number guards no other memory.
        self.spent.fetch_update(Relaxed, Relaxed, update).is_ok()
    }
}

#[doc(hidden)]
impl Guard for RetryBudget {
    type Ticket = ();

    #[inline]
    fn count(&self) {
        if self.spent.load(Relaxed) != 0 {
            self.repay();
        }
    }

    fn pay_for_retry(&self) -> Result<(), Reason> {
        let is_paid =
            self.try_update(|spent| Some(spent + RETRY).filter(|spent| *spent <= self.capacity));
        if is_paid { Ok(()) } else { Err(Reason::BudgetEmpty) }
    }
}
