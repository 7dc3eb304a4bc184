use super::concurrency_limit::ConcurrencyLimit;
use super::permits::Permits;
use super::ticket::{PermitTicket, enclosing_attempt};
use crate::limits::queue::{Id, Shared};
use crate::platform::sync::Arc;
use std::fmt;

/// A place in a [`ConcurrencyLimit`], which is free again when this is dropped. It borrows nothing, so it
/// can go into a task or a stream.
#[must_use = "the place is free again as soon as this is dropped"]
pub struct Permit {
    limit: Arc<Shared<Permits>>,
    id: Id,
}

impl ConcurrencyLimit {
    /// The ticket must hold a place in this limit.
    pub(crate) fn permit_for(&self, ticket: &mut PermitTicket) -> Permit {
        Permit { limit: Arc::clone(self.shared()), id: ticket.hand_over() }
    }

    #[inline]
    pub(crate) fn take_free_place(&self) -> Option<Permit> {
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
