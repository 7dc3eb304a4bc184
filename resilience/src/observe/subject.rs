//! The dependency that a log event or a metric is about.

use super::refusal_log::RefusalLog;
use crate::policy::reason::Reason;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What all the keys of a `Dependencies` have in common. A lone `Dependency` is a family of one.
pub(crate) struct Family {
    pub(crate) name: Arc<str>,
    refused_by_breaker: RefusalLog,
    refused_by_limit: RefusalLog,
}

#[derive(Clone)]
pub struct Subject {
    pub(crate) family: Arc<Family>,
    pub(crate) key: Option<Arc<str>>,
    /// The name given to `Dependency::operation`.
    pub(crate) operation: Option<String>,
    /// The log has said that the breaker opened, and not yet that it closed.
    is_known_down: Arc<AtomicBool>,
}

impl Family {
    pub(crate) fn new(name: String) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            refused_by_breaker: RefusalLog::new(),
            refused_by_limit: RefusalLog::new(),
        })
    }
}

impl Subject {
    pub(crate) fn new(family: Arc<Family>, key: Option<Arc<str>>) -> Self {
        Self { family, key, operation: None, is_known_down: Arc::default() }
    }

    /// The refusals of all the keys of a `Dependencies` share their warnings.
    pub(crate) fn refusal_log(&self, reason: Reason) -> Option<&RefusalLog> {
        match reason {
            Reason::CircuitOpen => Some(&self.family.refused_by_breaker),
            Reason::Limited => Some(&self.family.refused_by_limit),
            _ => None,
        }
    }

    pub(crate) fn with_operation(&self, name: String) -> Self {
        Self { operation: Some(name), ..self.clone() }
    }

    pub(crate) fn forget_outage(&self) {
        self.is_known_down.store(false, Relaxed);
    }
}

#[cfg(feature = "tracing")]
impl Subject {
    /// The names of the dependency, of its key and of the operation.
    pub(super) fn names(&self) -> (&str, Option<&str>, Option<&str>) {
        (&self.family.name, self.key.as_deref(), self.operation.as_deref())
    }

    /// Whether the log has yet to hear that the dependency is down, or is back.
    pub(super) fn is_news(&self, is_down: bool) -> bool {
        self.is_known_down.swap(is_down, Relaxed) != is_down || !is_down
    }
}
