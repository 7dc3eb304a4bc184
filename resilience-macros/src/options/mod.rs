//! The options: one table of them, a parser for each kind of value, and the checks between them.

mod bindings;
mod callable;
pub mod defaults;
mod duration;
mod guard;
mod hedge;
mod on_break;
mod parse;
mod queries;
mod read_once;
mod resume;
mod row;
mod schedule;
pub mod suggest;
mod table;
mod units;
mod validate;
mod value;

pub use bindings::{Names, StateVariable};
pub use callable::{Callable, Hook, MaybeAsync};
pub use duration::{DurationValue, to_code as duration_code};
pub use hedge::{Delay, Hedge};
pub use on_break::OnBreak;
pub use resume::PlaceName;
pub use row::Property;
#[cfg(test)]
pub use row::Row;
pub use schedule::{Backoff, Jitter, Retries};
pub use table::{Given, Options, ROWS};
pub use value::{Asked, Composite, GuardUse, Number, Source};
