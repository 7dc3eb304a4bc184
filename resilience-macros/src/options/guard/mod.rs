//! One file for each guard. It parses the guard's option, and says which steps the guard is lent to.

pub mod breaker;
pub mod budget;
mod shared;
