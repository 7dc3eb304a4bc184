//! The rate limit: evenly spaced tokens, and a queue for them.

mod demand;
mod open_stock;
mod pace;
mod rate_limit;
mod resume;
mod source;
mod stock;
mod supply;
mod token;
mod tokens;

pub(crate) use pace::Rate;
pub use rate_limit::{Cost, RateLimit};
pub(crate) use supply::Supply;
pub use supply::{Delivery, Order};
pub(crate) use token::{Costs, Token};
