use super::Method;

/// A call's name, kept for a later report. It takes no room in a build that reports nothing.
#[derive(Default)]
#[cfg_attr(not(feature = "std"), expect(dead_code))]
pub(crate) struct CallName([&'static str; IS_REPORTED as usize], Method);

const IS_REPORTED: bool = cfg!(any(feature = "tracing", feature = "metrics"));

impl CallName {
    #[inline]
    pub(crate) fn new(name: &'static str, method: Method) -> Self {
        Self([name; IS_REPORTED as usize], method)
    }

    #[cfg(feature = "std")]
    pub(crate) fn get(&self) -> (&'static str, Method) {
        (self.0.first().unwrap_or(&""), self.1)
    }
}
