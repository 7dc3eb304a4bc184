//! The circuit breaker: a state machine behind a lock, and a summary that spares healthy calls the lock.

mod circuit;
mod circuit_breaker;
mod permit;
mod state;
mod window;

pub use circuit_breaker::CircuitBreaker;
pub use permit::Permit;
pub use state::CircuitState;
pub(crate) use state::Health;
