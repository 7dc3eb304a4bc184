use core::fmt;

/// A function that a setting brings along, so that a program without that setting does not link it.
///
/// It is for arithmetic on floats, which takes 3 kB on a microcontroller. One setting always has the
/// same function, so comparisons pass it over.
#[derive(Clone, Copy)]
pub(crate) struct Linked<F>(pub(super) F);

impl<F> PartialEq for Linked<F> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<F> fmt::Debug for Linked<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}
