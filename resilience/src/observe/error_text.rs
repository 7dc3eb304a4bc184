use core::error::Error;
use core::fmt::Display;

/// What the log can say about a failure. The failure's type decides which of these it has.
#[derive(Clone, Copy)]
pub struct ErrorText<'a> {
    pub message: Option<&'a dyn Display>,
    pub source: Option<&'a (dyn Error + 'static)>,
}

impl ErrorText<'_> {
    pub const NONE: Self = Self { message: None, source: None };
}
