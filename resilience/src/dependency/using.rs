//! One call's hold on its dependency. Generated code takes its settings from here.

use super::config::{DependencyConfig, default_timeout};
use super::handle::{Dependency, Version};
use super::state::State;
use super::trouble::Rules;
use crate::call::settings::Settings;
use crate::event::GiveUp;
use crate::observe::{self, Loudness, RefusalLog, Subject};
use crate::platform::clock::Clock;
use crate::platform::sync::Arc;
use crate::policy::settings::Policy;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Its future may move between threads while its guards borrow it, hence the atomics.
pub struct Using {
    version: Arc<Version>,
    operation: Option<Arc<Subject>>,
    default_timeout: Option<Duration>,
    /// The call is made inside an attempt on the same dependency, and counts as a part of that.
    pub(super) is_nested: bool,
    /// Its last attempt was told "busy".
    pub(super) was_throttled: AtomicBool,
    /// Its last attempt failed while its operation was down.
    pub(super) has_met_outage: AtomicBool,
    has_outcome: AtomicBool,
    pub written: Written,
}

/// The options that are written beside the dependency, and so take the place of its own.
#[derive(Clone, Copy, Default)]
pub struct Written {
    pub policy: bool,
    pub timeout: bool,
    pub deadline: bool,
    pub queue_timeout: bool,
    pub budget: bool,
}

impl Using {
    pub fn new(dependency: &Dependency) -> Self {
        let version = dependency.version();
        let is_nested = version.state.concurrency.encloses_caller();
        version.state.calls.fetch_add(1, Relaxed);
        let (operation, default_timeout) =
            (dependency.operation.clone(), dependency.default_timeout);
        let (was_throttled, has_met_outage, has_outcome) = Default::default();
        Self {
            version,
            operation,
            default_timeout,
            is_nested,
            was_throttled,
            has_met_outage,
            has_outcome,
            written: Written::default(),
        }
    }

    /// No handle is left if the call's expression has made a new dependency, whose guards will never see another call.
    pub fn warn_if_sole_owner(&self, name: &'static str, log: &RefusalLog) {
        // After a `reconfigure`, the handles lead to a newer version, which shares the state.
        if cfg!(feature = "tracing")
            && Arc::strong_count(&self.version) == 1
            && Arc::strong_count(&self.version.state) == 1
            && !matches!(log.count(Clock::Timer), Loudness::Quiet)
        {
            observe::dependency_made_anew(name, self.subject());
        }
    }

    /// Fills in what the dependency supplies.
    #[inline]
    pub fn supply<'a>(&'a self, own: &Settings<'a>) -> Settings<'a> {
        let (Version { config, timeout, rules, .. }, written) = (&*self.version, self.written);
        let keeps_timeout = written.timeout || own.is_blocking;
        let timeout = match config.timeout.or(self.default_timeout) {
            _ if keeps_timeout => own.timeout,
            Some(timeout) => timeout,
            None if written.deadline => default_timeout(own.deadline),
            None => *timeout,
        };
        Settings {
            operation: self.subject().operation.as_deref().unwrap_or(own.operation),
            subject: Some(self.subject()),
            policy: if written.policy { own.policy } else { &config.policy },
            timeout,
            has_default_timeout: !keeps_timeout && config.timeout.is_none(),
            deadline: if written.deadline { own.deadline } else { config.deadline },
            heeds_hints: rules.quota,
            queue_timeout: if written.queue_timeout {
                own.queue_timeout
            } else {
                config.queue_timeout
            },
            is_part_of_attempt: self.is_nested,
            reports_elapsed: own.reports_elapsed || cfg!(feature = "metrics"),
            ..*own
        }
    }

    pub fn policy(&self) -> &Policy {
        &self.version.config.policy
    }

    pub fn give_up(&self, event: &GiveUp) {
        self.count_outcome(event.reason.label());
    }

    pub(super) fn state(&self) -> &State {
        &self.version.state
    }

    pub(super) fn config(&self) -> &DependencyConfig {
        &self.version.config
    }

    pub(super) fn rules(&self) -> Rules {
        self.version.rules
    }

    pub(super) fn subject(&self) -> &Subject {
        self.operation.as_deref().unwrap_or(&self.state().subject)
    }

    pub(super) fn count_outcome(&self, outcome: &'static str) {
        if cfg!(feature = "metrics") && !self.has_outcome.swap(true, Relaxed) {
            observe::call_ended(&self.state().subject, outcome);
        }
    }
}

impl Drop for Using {
    fn drop(&mut self) {
        self.count_outcome("dropped");
        self.state().calls.fetch_sub(1, Relaxed);
        self.state().publish();
        #[cfg(feature = "metrics")]
        self.version.state.keep_publishing_while_open();
    }
}
