use super::concurrency_limit::ConcurrencyLimit;
use super::permits::Permits;
use super::ticket::enclosing_attempt;
use crate::error::Error;
use crate::limits::queue::{Id, Shared};
use crate::limits::{Limits, by_hand};
use crate::platform::sync::Arc;
use std::fmt;

/// A place in a [`ConcurrencyLimit`], which is free again when this is dropped. It borrows nothing, so it
/// can go into a task or a stream.
#[must_use = "the place is free again as soon as this is dropped"]
pub struct Permit {
    pub(super) limit: Arc<Shared<Permits>>,
    pub(super) id: Id,
}

impl ConcurrencyLimit {
    /// Waits for a place, in the same queue as the calls that name this limit. Dropping the future leaves the queue.
    ///
    /// An adaptive limit counts the permit, but learns nothing from it. A call on this limit that you make while
    /// you hold the permit needs a place of its own.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")] async fn main() {
    /// let streams = resilience::ConcurrencyLimit::new(1);
    /// let permit = streams.acquire().await;
    /// assert!(streams.try_acquire().is_err());
    /// drop(permit);
    /// assert!(streams.try_acquire().is_ok());
    /// # }
    /// ```
    #[inline]
    pub async fn acquire(&self) -> Permit {
        match self.take_free_place() {
            Some(permit) => permit,
            None => {
                Box::pin(by_hand::wait_for(Limits::NONE.concurrency(self))).await.into_permit(self)
            }
        }
    }

    /// Takes a place if that needs no wait.
    ///
    /// # Errors
    ///
    /// [`Error::Limited`] if the limit is full.
    #[inline]
    pub fn try_acquire(&self) -> Result<Permit, Error> {
        match self.take_free_place() {
            Some(permit) => Ok(permit),
            None => Ok(by_hand::ask_once(Limits::NONE.concurrency(self))?.into_permit(self)),
        }
    }

    #[inline]
    fn take_free_place(&self) -> Option<Permit> {
        let limit = self.shared();
        let outer = enclosing_attempt(limit);
        let id = limit.lock().try_take(outer, false)?;
        Some(Permit { limit: Arc::clone(limit), id })
    }
}

impl Drop for Permit {
    #[inline]
    fn drop(&mut self) {
        self.limit.update(|permits| permits.release(self.id));
    }
}

impl fmt::Debug for Permit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Permit").finish_non_exhaustive()
    }
}
