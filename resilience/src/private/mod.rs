//! The names that generated code uses: the steps of a call, and helpers for type inference and for
//! wording errors. They may change in any release, which is why the macro crate is pinned.

mod arguments;
mod conversions;
mod error_text;
mod hooks;
mod inspect;
mod outcome;

pub use arguments::*;
pub use conversions::*;
pub use error_text::*;
pub use hooks::*;
pub use inspect::Inspect;
pub use outcome::*;

pub use crate::__require_timer as require_timer;
pub use crate::call::cut_off::CutOff;
pub use crate::call::enclosed::{OnDependency, SingleLayer};
pub use crate::call::faults::*;
pub use crate::call::refused::{Cause, Refusals};
pub use crate::call::settings::{Settings, WhenOpen};
pub use crate::call::steps::Call;
pub use crate::call::stopwatch::{Deadline, Stopwatch};
pub use crate::call::wait::*;
pub use crate::dependency::using::Using;
pub use crate::guard::lent::Guards;
pub use crate::guard::protocol::Guard;
pub use crate::guard::queue::Pass;
pub use crate::observe::ErrorText;
pub use crate::platform::sync::OnceLock;

// The caller may have no prelude, or other things under these names.
pub use core::clone::Clone;
pub use core::convert::identity;
pub use core::option::Option::{self, None, Some};
pub use core::pin::Pin;
pub use core::result::Result::{Err, Ok};
pub use core::time::Duration;
