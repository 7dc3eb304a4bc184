//! One call's hold on its dependency. Generated code takes its settings and guards from here.

use super::faults::Fault;
use super::handle::{Dependency, Version};
use crate::context::holders;
use crate::guard::breaker::CircuitBreaker;
use crate::guard::budget::RetryBudget;
use crate::guard::concurrency::ConcurrencyLimit;
use crate::guard::lanes::Hold;
use crate::guard::rate::RateLimit;
use crate::observe::{self, Subject};
use crate::policy::settings::Policy;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub struct Using {
    version: Hold<Version>,
    is_nested: bool,
    has_outcome: AtomicBool,
}

impl Using {
    #[inline]
    pub fn new(dependency: &Dependency) -> Self {
        let mut using =
            Self { version: dependency.version(), is_nested: false, has_outcome: false.into() };
        using.is_nested = holders::is_inside(using.address());
        using
    }

    #[inline]
    pub fn policy(&self) -> &Policy {
        &self.version.config.policy
    }

    #[inline]
    pub fn timeout(&self) -> Duration {
        self.version.config.timeout
    }

    #[inline]
    pub fn deadline(&self) -> Duration {
        self.version.config.deadline
    }

    #[inline]
    pub fn queue_timeout(&self) -> Duration {
        self.version.config.queue_timeout
    }

    /// The enclosing attempt has passed the breaker for a nested call, and reports to it.
    #[inline]
    pub fn breaker(&self) -> &CircuitBreaker {
        static NEVER_OPENS: CircuitBreaker = CircuitBreaker::new(u32::MAX, Duration::ZERO);
        if self.is_nested { &NEVER_OPENS } else { &self.version.guards.breaker }
    }

    #[inline]
    pub fn budget(&self) -> &RetryBudget {
        &self.version.guards.budget
    }

    #[inline]
    pub fn concurrency(&self) -> &ConcurrencyLimit {
        &self.version.guards.concurrency
    }

    #[inline]
    pub fn rate(&self) -> &RateLimit {
        &self.version.guards.rate
    }

    #[inline]
    pub fn draw_fault(&self) -> Fault {
        self.version.config.faults.draw()
    }

    /// Whether the call runs inside an attempt on the same dependency.
    #[inline]
    pub(crate) fn is_nested(&self) -> bool {
        self.is_nested
    }

    /// Tells dependencies apart, whatever their configs.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        std::ptr::from_ref(&*self.version.guards).addr()
    }

    #[inline]
    pub(crate) fn subject(&self) -> &Subject {
        &self.version.guards.subject
    }

    #[inline]
    pub(crate) fn publish(&self) {
        self.version.guards.publish();
    }

    #[inline]
    pub(crate) fn count_outcome(&self, outcome: &'static str) {
        if cfg!(feature = "metrics") && !self.has_outcome.swap(true, Relaxed) {
            observe::call_ended(self.subject(), outcome);
        }
    }
}

impl Drop for Using {
    #[inline]
    fn drop(&mut self) {
        self.count_outcome("dropped");
        self.publish();
    }
}
