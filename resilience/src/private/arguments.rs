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

/// Makes the enclosing `async` block capture `value` by `&mut`.
///
/// A capture by `&` would need `T: Sync` for the future to be `Send`. The plain function does not.
#[inline]
pub fn hold<T: ?Sized>(_value: &mut T) {}
