//! The concurrency limit: a count of permits, a queue for them, and their sharing with nested calls.

mod concurrency_limit;
mod delay;
mod permit;
mod permits;
mod sharing;
mod ticket;

pub use concurrency_limit::ConcurrencyLimit;
pub use permit::Permit;
pub(crate) use permits::Size;
pub(crate) use ticket::PermitTicket;
