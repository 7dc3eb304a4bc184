//! A guard that the user keeps, behind any references, `Arc`s and lock guards. Each has a trait of its own,
//! which words the error for another type.

use crate::guard::breaker::CircuitBreaker;
use crate::guard::budget::RetryBudget;
#[cfg(feature = "limits")]
use crate::limits::concurrency::ConcurrencyLimit;
use core::ops::Deref;

macro_rules! shared {
    ($function:ident, $trait:ident, $guard:ident, $message:tt, $note:tt) => {
        #[diagnostic::on_unimplemented(message = $message, label = "not a guard to share", note = $note)]
        pub trait $trait {
            fn guard(&self) -> &$guard;
        }

        #[diagnostic::do_not_recommend]
        impl $trait for $guard {
            fn guard(&self) -> &Self {
                self
            }
        }

        #[diagnostic::do_not_recommend]
        impl<P: Deref<Target: $trait> + ?Sized> $trait for P {
            fn guard(&self) -> &$guard {
                (**self).guard()
            }
        }

        pub fn $function<G: $trait + ?Sized>(shared: &G) -> &$guard {
            shared.guard()
        }
    };
}

shared!(
    shared_breaker,
    SharedBreaker,
    CircuitBreaker,
    "`breaker = ...` takes a `CircuitBreaker`, but this is `{Self}`",
    "for one of this function's own, write `breaker(failures = 5, open_for = 30s)`"
);
shared!(
    shared_budget,
    SharedBudget,
    RetryBudget,
    "`budget` takes a literal such as `10%` or a `RetryBudget`, but this is `{Self}`",
    "for a share that has a name, declare `static BUDGET: RetryBudget = RetryBudget::new(SHARE);` and write \
     `budget = BUDGET`; to turn a dependency's off, set `budget(None)` on its `DependencyConfig`"
);
#[cfg(feature = "limits")]
shared!(
    shared_concurrency,
    SharedConcurrency,
    ConcurrencyLimit,
    "`concurrency` takes a literal number, `adaptive` or a `ConcurrencyLimit`, but this is `{Self}`",
    "for a size that has a name, declare `static LIMIT: ConcurrencyLimit = ConcurrencyLimit::new(SIZE);` or keep \
     one in a field, and write `concurrency = LIMIT`"
);
