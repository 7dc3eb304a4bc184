//! Lets an argument's type decide between a spare clone and a borrow.
//!
//! ```text
//! let spare = Inspect(&x).spare_if_clone();
//! let result = async { body }.await;
//! x = if spare.is_missing() && spare.diverge_if_clone() { x } else { spare.take() };
//! ```
//!
//! For a `Clone` type the first branch is unreachable, so the borrow checker lets the body consume
//! `x`. Any other type is only borrowed.

use super::inspect::{Inspect, Otherwise};
use core::marker::PhantomData;

pub struct Spare<T>(T);
pub struct NoSpare;

impl<T: Clone> Inspect<'_, T> {
    pub fn spare_if_clone(&self) -> Spare<T> {
        Spare(self.0.clone())
    }
}

impl Otherwise {
    pub fn spare_if_clone(&self) -> NoSpare {
        NoSpare
    }
}

impl<T> Spare<T> {
    pub fn is_missing(&self) -> bool {
        false
    }

    pub fn diverge_if_clone(&self) -> ! {
        diverge()
    }

    pub fn take(self) -> T {
        self.0
    }
}

impl NoSpare {
    pub fn is_missing(&self) -> bool {
        true
    }

    pub fn diverge_if_clone(&self) -> bool {
        true
    }

    pub fn take<T>(self) -> T {
        diverge()
    }
}

/// A clone of an argument that `state` may borrow, from which each attempt gets a clone of its own.
pub struct Template<T>(T);
pub struct NoTemplate<T>(PhantomData<fn() -> T>);

impl<T: Clone> Inspect<'_, T> {
    pub fn template_if_clone(&self, argument: &T) -> Template<T> {
        Template(argument.clone())
    }
}

impl<T: Clone + Sync> Inspect<'_, T> {
    pub fn template_if_clone_and_sync(&self, argument: &T) -> Template<T> {
        Template(argument.clone())
    }
}

impl Otherwise {
    pub fn template_if_clone<T>(&self, _argument: &T) -> NoTemplate<T> {
        NoTemplate(PhantomData)
    }

    pub fn template_if_clone_and_sync<T>(&self, _argument: &T) -> NoTemplate<T> {
        NoTemplate(PhantomData)
    }
}

impl<T: Clone> Template<T> {
    pub fn is_missing(&self) -> bool {
        false
    }

    pub fn diverge_if_missing(&self) -> bool {
        true
    }

    pub fn diverge_if_present(&self) -> ! {
        diverge()
    }

    pub fn instance(&self) -> T {
        self.0.clone()
    }
}

impl<T> NoTemplate<T> {
    pub fn is_missing(&self) -> bool {
        true
    }

    pub fn diverge_if_missing(&self) -> ! {
        diverge()
    }

    pub fn diverge_if_present(&self) -> bool {
        true
    }

    pub fn instance(&self) -> T {
        diverge()
    }
}

/// Ends a branch that is never taken, so that the borrow checker skips what follows. Under
/// `retries = 0` it stands where the wait would be, which lets the body consume anything.
#[cold]
pub fn diverge() -> ! {
    unreachable!()
}

/// Declares a trait that clones a `T`, for the sake of its error. `Self` is a type with the
/// argument's name, which is the only way to get that name into the message.
macro_rules! clone_or_explain {
    ($name:ident, $message:literal, $note:literal) => {
        #[diagnostic::on_unimplemented(message = $message, label = "not `Clone`", note = $note)]
        pub trait $name<T> {
            fn spare(argument: &T) -> T;
        }

        #[diagnostic::do_not_recommend]
        impl<Name, T: Clone> $name<T> for Name {
            fn spare(argument: &T) -> T {
                argument.clone()
            }
        }
    };
}

clone_or_explain!(
    Consumed,
    "the body consumes `{Self}`, so a retry needs a clone of it, but `{T}` is not `Clone`",
    "pass it on with `&`, make its type `Clone`, or retry only a part with `resilience::retry!`"
);
clone_or_explain!(
    ConsumedSelf,
    "the body consumes `self`, so a retry needs a clone of it, but `{T}` is not `Clone`",
    "make its type `Clone`, or retry only a part with `resilience::retry!`"
);
clone_or_explain!(
    Fresh,
    "`fresh` clones an argument for each attempt, but `{T}` is not `Clone`",
    "make its type `Clone`, or name it in `keep` to carry its changes on"
);

/// Makes the enclosing `async` block capture `value` by `&mut`.
///
/// A capture by `&` would need `T: Sync` for the future to be `Send`. The plain function does not.
pub fn hold<T: ?Sized>(_value: &mut T) {}

/// Carries a hedged copy's own values into its `async` block. It is not `Copy`, so the block takes
/// them even where it could borrow.
pub struct Owned<T>(pub T);

impl<T> Owned<T> {
    pub fn take(self) -> T {
        self.0
    }
}

impl<T: Clone> Inspect<'_, T> {
    /// Under `hedge`, for an argument that the body may or may not consume.
    pub fn clone_or_borrow(&self, argument: &T) -> T {
        argument.clone()
    }
}

impl Otherwise {
    pub fn clone_or_borrow<'a, T>(&self, argument: &'a T) -> &'a T {
        argument
    }
}
