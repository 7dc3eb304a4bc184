//! The rate limit: evenly spaced tokens, and a queue for them.

mod pace;
mod rate_limit;
mod token;
mod tokens;

pub(crate) use pace::Rate;
pub use rate_limit::RateLimit;
pub(crate) use token::Token;
