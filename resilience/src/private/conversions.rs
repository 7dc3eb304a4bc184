//! The types that settings accept. The traits exist to word the error for any other type.

use crate::policy::{jitter::Jitter, settings::Policy, verdict::Verdict};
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
            #[inline]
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
    #[inline]
    fn clamped(self) -> u32 {
        u32::try_from(self).unwrap_or(0)
    }
}

#[inline]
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
    #[inline]
    fn or_unlimited(self) -> Duration {
        self
    }
}

impl Limit for Option<Duration> {
    #[inline]
    fn or_unlimited(self) -> Duration {
        self.unwrap_or(Duration::MAX)
    }
}

#[inline]
pub fn limit(limit: impl Limit) -> Duration {
    limit.or_unlimited()
}

#[diagnostic::on_unimplemented(
    message = "`jitter` must be a `Jitter` or a `bool`, but this is `{Self}`",
    label = "or write `full`, `equal`, `decorrelated` or `none`"
)]
pub trait IntoJitter: Sized {
    fn into_jitter(self) -> Jitter;
}

#[diagnostic::do_not_recommend]
impl<T: Into<Jitter>> IntoJitter for T {
    #[inline]
    fn into_jitter(self) -> Jitter {
        self.into()
    }
}

#[inline]
pub fn jitter(jitter: impl IntoJitter) -> Jitter {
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
    #[inline]
    fn into_verdict(self) -> Verdict {
        self.into()
    }
}

#[inline]
pub fn verdict(verdict: impl IntoVerdict) -> Verdict {
    verdict.into_verdict()
}

#[inline]
pub fn factor(factor: impl Into<f64>) -> f64 {
    factor.into()
}

/// Copies a policy out from behind any references or smart pointers.
#[inline]
pub fn policy(policy: &Policy) -> Policy {
    *policy
}

#[diagnostic::on_unimplemented(
    message = "a `backoff` closure must return a `Duration` or an `Option<Duration>`, but this one \
               returns `{Self}`",
    label = "return the longest wait before retry `n`, or `None` to give up"
)]
pub trait Ceiling {
    fn into_ceiling(self) -> Option<Duration>;
}

#[diagnostic::do_not_recommend]
impl<T: Into<Option<Duration>>> Ceiling for T {
    #[inline]
    fn into_ceiling(self) -> Option<Duration> {
        self.into()
    }
}

#[inline]
pub fn ceiling(ceiling: impl Ceiling) -> Option<Duration> {
    ceiling.into_ceiling()
}
