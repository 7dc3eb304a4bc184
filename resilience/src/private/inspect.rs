/// Lets method resolution choose by the type of a value: a method of `Inspect<T>` wins where its
/// bounds hold, and the method of the same name on `Otherwise` serves the rest.
pub struct Inspect<'a, T>(pub &'a T);

pub struct Otherwise;

impl<T> core::ops::Deref for Inspect<'_, T> {
    type Target = Otherwise;

    fn deref(&self) -> &Otherwise {
        &Otherwise
    }
}
