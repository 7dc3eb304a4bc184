//! Questions about syntax that several stages ask.

mod basics;
pub mod hygiene;
pub mod known_macros;
pub mod receiver;

pub use basics::*;
