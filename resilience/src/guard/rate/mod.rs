//! The rate limit: evenly spaced turns, a line for them, and the pause that a server asks for.

mod pace;
mod rate_limit;
mod resume;
mod turn;
mod turns;

pub(crate) use pace::Rate;
pub use rate_limit::RateLimit;
pub(crate) use turn::Turn;
pub(crate) use turns::Delay;
