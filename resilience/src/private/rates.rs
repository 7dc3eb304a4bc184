//! What `rate = ...` accepts.

use crate::limits::rate::{Cost, RateLimit};
use crate::store::StoredRateLimit;
use core::ops::Deref;
use core::time::Duration;

/// A rate limit, with or without a cost, behind any references, `Arc`s, lock guards and `Option`s.
///
/// `Way` is inferred. It only keeps the implementations apart, since `Option` might one day dereference.
#[diagnostic::on_unimplemented(
    message = "`rate` takes a `RateLimit`, but this is `{Self}`",
    label = "not a rate limit",
    note = "write `rate = 100/s`, `rate = COUNT/s`, `rate = LIMIT`, `rate = LIMIT.cost(n)`, or several of those in \
            square brackets"
)]
pub trait Rate<Way> {
    type Limit;
    fn charge(&self) -> Cost<'_>;
}

#[diagnostic::do_not_recommend]
impl Rate<()> for RateLimit {
    type Limit = Self;

    fn charge(&self) -> Cost<'_> {
        self.cost(1)
    }
}

#[diagnostic::do_not_recommend]
impl Rate<()> for StoredRateLimit {
    type Limit = Self;

    fn charge(&self) -> Cost<'_> {
        self.0.cost(1)
    }
}

#[diagnostic::do_not_recommend]
impl<L: Rate<()>> Rate<()> for Cost<'_, L> {
    type Limit = L::Limit;

    fn charge(&self) -> Cost<'_> {
        Cost { tokens: self.tokens, ..self.limit.charge() }
    }
}

#[diagnostic::do_not_recommend]
impl<Way, P: Deref<Target: Rate<Way>> + ?Sized> Rate<(Way,)> for P {
    type Limit = <P::Target as Rate<Way>>::Limit;

    fn charge(&self) -> Cost<'_> {
        (**self).charge()
    }
}

#[diagnostic::do_not_recommend]
impl<Way, R: Rate<Way>> Rate<[Way; 1]> for Option<R> {
    type Limit = R::Limit;

    fn charge(&self) -> Cost<'_> {
        static NONE: RateLimit = RateLimit::new(1, Duration::ZERO).share_retry_after(false);
        self.as_ref().map_or(NONE.cost(0), R::charge)
    }
}

#[diagnostic::on_unimplemented(
    message = "a quota that processes share does not go with `blocking`",
    label = "its tokens come over the network",
    note = "make the function async, or give it a `RateLimit` of its own with this process's share"
)]
pub trait InProcess {}

#[diagnostic::do_not_recommend]
impl InProcess for RateLimit {}

pub fn rate<Way, R: Rate<Way> + ?Sized>(rate: &R) -> Cost<'_> {
    rate.charge()
}

pub fn rate_for_blocking<Way, R: Rate<Way, Limit: InProcess> + ?Sized>(rate: &R) -> Cost<'_> {
    rate.charge()
}
