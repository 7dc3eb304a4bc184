//! The names that generated code uses: the steps of a call, and helpers for type inference and for
//! wording errors. They may change in any release, which is why the macro crate is pinned.

mod arguments;
mod conversions;
mod error_text;
mod hooks;
mod inspect;
pub mod options;
mod outcome;

pub use arguments::*;
pub use conversions::*;
pub use error_text::*;
pub use hooks::*;
pub use inspect::Inspect;
pub use outcome::*;

pub use crate::call::cancel::cancel_on;
pub use crate::call::cut_off::CutOff;
pub use crate::call::enclosed::SingleLayer;
pub use crate::call::refused::{Cause, Refusals};
pub use crate::call::settings::{Settings, WhenOpen};
pub use crate::call::shared_retrier::policy_of;
pub use crate::call::steps::Call;
pub use crate::call::stopwatch::{Deadline, StartsAtOnce, Stopwatch};
pub use crate::call::wait::*;
pub use crate::guard::lent::Guards;
pub use crate::guard::protocol::Guard;
pub use crate::observe::ErrorText;
pub use crate::platform::sync::OnceLock;
pub use crate::policy::schedule::Waited;
pub use crate::{
    __error_text as error_text, __require_threads as require_threads,
    __require_timer as require_timer, __with_std as with_std, __with_streams as with_streams,
};
#[cfg(feature = "stream")]
pub use crate::{call::items::Flowing, stream::*};
#[cfg(feature = "std")]
pub use crate::{
    call::{
        blocking::*, enclosed::OnDependency, faults::*, hedge::Latencies, in_line::wait_in_line,
    },
    dependency::using::Using,
    guard::queue::Pass,
};

// The caller may have no prelude, or other things under these names.
pub use core::clone::Clone;
pub use core::convert::identity;
pub use core::option::Option::{self, None, Some};
pub use core::pin::{Pin, pin};
pub use core::result::Result::{self, Err, Ok};
pub use core::time::Duration;
