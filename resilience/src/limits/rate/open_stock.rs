//! The two ways in which a limit stops waiting for its store: it is dropped, or the store is gone.

use super::tokens::Tokens;
use crate::limits::queue::Shared;
use crate::observe;
use crate::platform::clock;
use crate::platform::sync::Arc;

/// Shared by the handles of a stored limit. It lets the supply end once the last one is dropped.
pub(super) struct OpenStock {
    limit: Arc<Shared<Tokens>>,
    /// The process that runs the supply.
    #[cfg(unix)]
    process: u32,
}

impl OpenStock {
    pub(super) fn of(limit: Arc<Shared<Tokens>>) -> Self {
        Self {
            limit,
            #[cfg(unix)]
            process: std::process::id(),
        }
    }

    /// A `fork` copies the limit, but not the thread that supplies it.
    pub(super) fn notice_fork(&self) {
        #[cfg(unix)]
        if self.process != std::process::id() {
            go_alone(&self.limit, "the limit was made before a fork");
        }
    }
}

impl Drop for OpenStock {
    fn drop(&mut self) {
        let action = self.limit.update(|tokens| {
            tokens.call_for_stock();
            let stock = tokens.source.stock()?;
            stock.is_closed = true;
            stock.on_drop.take()
        });
        action.into_iter().for_each(|action| action());
    }
}

pub(super) fn go_alone(limit: &Shared<Tokens>, cause: &str) {
    let is_first_time = limit.update(|tokens| tokens.go_alone(clock::now()));
    if is_first_time {
        observe::store_stopped(cause);
    }
}
