//! The names that generated code uses: the steps of a call, and helpers for type inference and for
//! wording errors. They may change in any release, which is why the macro crate is pinned.

mod arguments;
mod backoff;
mod conversions;
mod derive;
mod error_text;
mod hooks;
mod inspect;
mod kept;
pub mod options;
mod outcome;
#[cfg(feature = "limits")]
mod rates;
mod register;
mod shared;

pub use arguments::*;
pub use backoff::*;
pub use conversions::*;
pub use derive::*;
pub use error_text::*;
pub use hooks::*;
pub use inspect::Inspect;
pub use kept::*;
pub use outcome::*;
#[cfg(feature = "limits")]
pub use rates::*;
#[cfg(feature = "std")]
pub use register::*;
pub use shared::*;

pub use crate::call::cancel::cancel_on;
pub use crate::call::cut_off::CutOff;
pub use crate::call::failure::Answer;
pub use crate::call::kept::{Stopwatch, Timeline};
pub use crate::call::settings::Settings;
pub use crate::call::shared_retrier::*;
pub use crate::call::steps::{Attempt, Call};
pub use crate::call::wait::*;
pub use crate::context::enclosing::Enclosing;
pub use crate::guard::breaker::{Breaker, WhenOpen};
pub use crate::observe::{ErrorText, Method, RefusalLog};
pub use crate::platform::clock::Clock;
pub use crate::platform::sync::OnceLock;
#[cfg(feature = "stream")]
pub use crate::stream::*;
pub use crate::{
    __error_text as error_text, __register as register, __require_threads as require_threads,
    __require_timer as require_timer, __this_method as this_method, __with_limits as with_limits,
    __with_std as with_std, __with_streams as with_streams,
};
#[cfg(feature = "limits")]
pub use crate::{
    dependency::guard::Beside,
    dependency::steps::CallOn,
    dependency::using::Using,
    hedge::{Latencies, Race, admit_copy},
    limits::Limits,
};
pub use resilience_macros::__defaults;

// The caller may have no prelude, or other things under these names.
pub use core::clone::Clone;
pub use core::convert::identity;
pub use core::option::Option::{self, None, Some};
pub use core::pin::{Pin, pin};
pub use core::result::Result::{self, Err, Ok};
pub use core::time::Duration;
