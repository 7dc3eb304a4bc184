//! The concurrency limit: a count of places, a line for them, and loans to nested calls.

mod adaptive;
mod bounds;
mod concurrency_limit;
mod loans;
mod place;
mod places;

pub use concurrency_limit::ConcurrencyLimit;
pub(crate) use place::Place;
pub(crate) use places::Size;
