//! `hedge`: copies of one attempt that run side by side.
//!
//! ```text
//! admit -> Race::new -> start a copy -> next <-- a copy is due --> admit_copy -> start a copy
//!                                            \-> a copy has ended -> (predicate) -> finish, or is_ended_by
//! ```

mod admission;
mod latencies;
mod race;

pub use admission::admit_copy;
pub use latencies::Latencies;
pub use race::Race;
