use super::Method;

/// A call's name, kept for a later report. A method knows its own name, so either fits in the room of a name.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "std"), expect(dead_code))]
pub(crate) enum CallName {
    ByName(&'static str),
    AsMethod(Method),
}

impl Default for CallName {
    fn default() -> Self {
        Self::ByName("")
    }
}

impl CallName {
    pub(crate) fn new(name: &'static str, method: Method) -> Self {
        if method.name().is_some() { Self::AsMethod(method) } else { Self::ByName(name) }
    }

    #[cfg(feature = "std")]
    pub(crate) fn get(self) -> (&'static str, Method) {
        match self {
            Self::ByName(name) => (name, Method::NONE),
            Self::AsMethod(method) => (method.name().unwrap_or_default(), method),
        }
    }
}
