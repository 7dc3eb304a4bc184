//! The steps that every call on a dependency takes.
//!
//! Each adds the dependency's settings and guards to those that are written, and then takes the step of
//! `call/steps.rs`. All functions share this code, so the compiler sees one short call in each of them.

use super::composed::Tickets;
use super::guard::Beside;
use super::using::Using;
use crate::call::cut_off::{CutOff, TimeLimit};
use crate::call::failure::{Answer, Failed, Scheduled};
use crate::call::guard::{Guard, Ticket};
use crate::call::kept::{Stopwatch, Timeline};
use crate::call::settings::Settings;
use crate::call::steps::{Attempt, Call};
use crate::context::enclosing::Enclosing;
use crate::error::Error;
use crate::event;
use crate::observe::ErrorText;
use crate::policy::verdict::Verdict;
use std::ops::{Deref, DerefMut};

/// A call on a dependency. It derefs to the plain call, for the steps that only some options need.
pub struct CallOn<'a> {
    call: Call<Enclosing, Timeline>,
    using: &'a Using,
}

type AttemptOn<'a, C> = Attempt<Stopwatch, Tickets<'a, <C as Guard>::Ticket>>;

impl<'a> CallOn<'a> {
    pub fn start(written: &Settings<'_>, using: &'a Using) -> Self {
        let call = Call::start(&using.supply(written));
        if !using.written.budget {
            call.count(using.budget());
        }
        Self { call, using }
    }

    #[inline(never)]
    pub fn admit<C: Guard, const RATES: usize>(
        &self,
        written: &Settings<'_>,
        attempt: &mut AttemptOn<'a, C>,
        beside: Beside<'_, C, RATES>,
    ) -> Answer {
        self.call.admit::<true, _, _>(&self.using.supply(written), attempt, beside.with(self.using))
    }

    #[inline(never)]
    pub fn begin<K: Ticket>(
        &self,
        written: &Settings<'_>,
        attempt: &mut Attempt<Stopwatch, K>,
    ) -> TimeLimit {
        self.call.begin(&self.using.supply(written), attempt)
    }

    pub fn cut_off_error(&self, written: &Settings<'_>, cut_off: CutOff) -> Error {
        self.call.cut_off_error(&self.using.supply(written), cut_off)
    }

    #[inline(never)]
    pub fn record_success<C: Guard, const RATES: usize>(
        &self,
        written: &Settings<'_>,
        attempt: &mut AttemptOn<'a, C>,
        beside: Beside<'_, C, RATES>,
    ) -> Option<event::Circuit> {
        self.using.count_outcome("success");
        self.call.record_success(&self.using.supply(written), attempt, beside.with(self.using))
    }

    #[inline(never)]
    pub fn record_failure<C: Guard, const RATES: usize>(
        &self,
        written: &Settings<'_>,
        attempt: &mut AttemptOn<'a, C>,
        cut_off: Option<CutOff>,
        verdict: Verdict,
        beside: Beside<'_, C, RATES>,
    ) -> Failed {
        let (settings, guards) = (self.using.supply(written), beside.with(self.using));
        self.call.record_failure(&settings, attempt, cut_off, verdict, guards)
    }

    #[inline(never)]
    pub fn decide<C: Guard, const RATES: usize>(
        &mut self,
        written: &Settings<'_>,
        failed: Failed,
        error: ErrorText<'_>,
        beside: Beside<'_, C, RATES>,
    ) -> Result<Scheduled, event::GiveUp> {
        self.call.decide(&self.using.supply(written), failed, error, beside.with(self.using))
    }
}

impl Deref for CallOn<'_> {
    type Target = Call<Enclosing, Timeline>;

    fn deref(&self) -> &Self::Target {
        &self.call
    }
}

impl DerefMut for CallOn<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.call
    }
}
