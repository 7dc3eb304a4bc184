//! Without the `limits` feature there are no dependencies, so no call has a subject.

use super::RefusalLog;
use crate::policy::reason::Reason;

pub enum Subject {}

impl Subject {
    pub(crate) fn refusal_log(&self, _: Reason) -> Option<&RefusalLog> {
        match *self {}
    }
}

#[cfg(feature = "tracing")]
impl Subject {
    pub(super) fn names(&self) -> (&str, Option<&str>, Option<&str>) {
        match *self {}
    }

    pub(super) fn is_news(&self, _is_down: bool) -> bool {
        match *self {}
    }
}
