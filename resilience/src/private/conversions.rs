//! The types that settings accept. The traits exist to word the error for any other type.

use crate::policy::{backoff::Backoff, jitter::Jitter, settings::Policy, verdict::Verdict};
use core::time::Duration;

#[diagnostic::on_unimplemented(
    message = "a count must be an unsigned integer, but this is `{Self}`",
    label = "expected `u32`, `usize` or another unsigned integer"
)]
pub trait Count {
    fn clamped(self) -> u32;
}

macro_rules! unsigned_counts {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Count for $type {
            fn clamped(self) -> u32 {
                u32::try_from(self).unwrap_or(u32::MAX)
            }
        }
    )*};
}

unsigned_counts!(u8 u16 u32 u64 u128 usize);

/// The type that Rust gives to `if fast { 1 } else { 5 }`.
#[diagnostic::do_not_recommend]
impl Count for i32 {
    fn clamped(self) -> u32 {
        u32::try_from(self).unwrap_or(0)
    }
}

pub fn count(count: impl Count) -> u32 {
    count.clamped()
}

#[diagnostic::on_unimplemented(
    message = "a limit must be a `Duration` or an `Option<Duration>`, but this is `{Self}`",
    label = "write a literal such as `5s`, or make a `std::time::Duration`"
)]
pub trait Limit {
    fn or_unlimited(self) -> Duration;
}

impl Limit for Duration {
    fn or_unlimited(self) -> Duration {
        self
    }
}

impl Limit for Option<Duration> {
    fn or_unlimited(self) -> Duration {
        self.unwrap_or(Duration::MAX)
    }
}

pub fn limit(limit: impl Limit) -> Duration {
    limit.or_unlimited()
}

/// A change to a policy that depends on a setting's type.
#[derive(Clone, Copy)]
pub enum Adjustment {
    Nothing,
    Backoff(Backoff),
    Jitter(Jitter),
    JitterShare(f64),
}

impl Policy {
    #[doc(hidden)]
    #[must_use]
    pub const fn __with(self, adjustment: Adjustment) -> Self {
        match adjustment {
            Adjustment::Nothing => self,
            Adjustment::Backoff(backoff) => self.backoff(backoff),
            Adjustment::Jitter(jitter) => self.jitter(jitter),
            Adjustment::JitterShare(share) => self.jitter_share(share),
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "`jitter` must be a `Jitter`, a `bool` or an `f64` share, but this is `{Self}`",
    label = "or write `full`, `equal`, `decorrelated`, `none` or a share such as `20%`"
)]
pub trait IntoJitter: Sized {
    fn into_jitter(self) -> Adjustment;
}

#[diagnostic::do_not_recommend]
impl<T: Into<Jitter>> IntoJitter for T {
    fn into_jitter(self) -> Adjustment {
        Adjustment::Jitter(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl IntoJitter for f64 {
    fn into_jitter(self) -> Adjustment {
        Adjustment::JitterShare(self)
    }
}

pub fn jitter(jitter: impl IntoJitter) -> Adjustment {
    jitter.into_jitter()
}

#[diagnostic::on_unimplemented(
    message = "a predicate must return `bool` or `Verdict`, but this one returns `{Self}`",
    label = "return `true` to retry and `false` to stop"
)]
pub trait IntoVerdict: Sized {
    fn into_verdict(self) -> Verdict;
}

#[diagnostic::do_not_recommend]
impl<T: Into<Verdict>> IntoVerdict for T {
    fn into_verdict(self) -> Verdict {
        self.into()
    }
}

pub fn verdict(verdict: impl IntoVerdict) -> Verdict {
    verdict.into_verdict()
}

pub fn factor(factor: impl Into<f64>) -> f64 {
    factor.into()
}

/// Copies a policy out from behind any references or smart pointers.
pub fn policy(policy: &Policy) -> Policy {
    *policy
}
