/// A call's name, kept for a later report. It takes no room in a build that reports nothing.
#[derive(Default)]
pub(crate) struct CallName([&'static str; IS_REPORTED as usize]);

const IS_REPORTED: bool = cfg!(any(feature = "tracing", feature = "metrics"));

impl CallName {
    #[inline]
    pub(crate) fn new(name: &'static str) -> Self {
        Self([name; IS_REPORTED as usize])
    }

    #[cfg(feature = "std")]
    pub(crate) fn get(&self) -> &'static str {
        self.0.first().unwrap_or(&"")
    }
}
