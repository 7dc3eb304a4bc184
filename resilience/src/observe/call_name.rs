use super::Method;

/// A call's name, kept for a later report. It takes no room in a build that reports nothing.
#[derive(Default)]
pub(crate) struct CallName([Known; IS_REPORTED as usize]);

const IS_REPORTED: bool = cfg!(any(feature = "tracing", feature = "metrics"));

/// A method knows its own name, so either fits in the room of a name.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "std"), expect(dead_code))]
enum Known {
    ByName(&'static str),
    AsMethod(Method),
}

impl Default for Known {
    fn default() -> Self {
        Self::ByName("")
    }
}

impl CallName {
    pub(crate) fn new(name: &'static str, method: Method) -> Self {
        let known =
            if method.name().is_some() { Known::AsMethod(method) } else { Known::ByName(name) };
        Self([known; IS_REPORTED as usize])
    }

    #[cfg(feature = "std")]
    pub(crate) fn get(&self) -> (&'static str, Method) {
        match self.0.first().copied().unwrap_or_default() {
            Known::ByName(name) => (name, Method::NONE),
            Known::AsMethod(method) => (method.name().unwrap_or_default(), method),
        }
    }
}
