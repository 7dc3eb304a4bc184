//! Gives each attempt the arguments as they were passed.
//!
//! ```text
//! let spare = Probe(&x).spare_if_clone();
//! let result = async { body }.await;
//! match spare.take() {
//!     Ok(spare) => x = spare,
//!     Err(lent) => lent.carry_on(),
//! }
//! ```
//!
//! For a `Clone` type `carry_on` never returns, so the borrow checker sees `x` assigned on every
//! path and lets the body consume it. Any other type is only lent.

use super::{Otherwise, Probe};
use std::convert::Infallible;

pub struct Spare<T>(T);
pub struct NoSpare;
pub struct NeverLent(Infallible);

impl<T: Clone> Probe<'_, T> {
    #[inline]
    pub fn spare_if_clone(&self) -> Spare<T> {
        Spare(self.0.clone())
    }
}

impl Otherwise {
    #[inline]
    pub fn spare_if_clone(&self) -> NoSpare {
        NoSpare
    }
}

impl<T> Spare<T> {
    #[inline]
    pub fn take(self) -> Result<T, NeverLent> {
        Ok(self.0)
    }
}

impl NoSpare {
    #[inline]
    pub fn take<T>(self) -> Result<T, Self> {
        Err(self)
    }

    #[inline]
    pub fn carry_on(self) {}
}

impl NeverLent {
    #[inline]
    pub fn carry_on(self) -> ! {
        match self.0 {}
    }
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
            #[inline]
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
#[inline]
pub fn hold<T: ?Sized>(_value: &mut T) {}
