//! `hedge`: copies of one attempt that run side by side.
//!
//! ```text
//! admit -> race -> start a copy -> next <-- a copy is due --> admit_copy -> start a copy
//!                                       \-> a copy has ended -> (predicate) -> settle
//! ```

mod admission;
mod latencies;
mod race;

pub use latencies::Latencies;
