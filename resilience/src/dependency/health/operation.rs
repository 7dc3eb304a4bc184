//! The health of one operation.

use super::breaker::Breaker;
use super::passage::{Asker, Passage};
use super::quota::Quota;
use super::report::{Numbers, Report, Rules};
use crate::call::outcome::Change;
use crate::limits::tuning::STALE;
use crate::platform::clock::Instant;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) struct Operation {
    /// Unique in the process, since an operation may be forgotten and then watched anew.
    watch: u64,
    last_active: Instant,
    pub(super) breaker: Breaker,
    pub(super) quota: Quota,
}

impl Operation {
    pub(super) fn new(now: Instant) -> Self {
        static LAST_WATCH: AtomicU64 = AtomicU64::new(0);
        let watch = LAST_WATCH.fetch_add(1, Relaxed) + 1;
        Self { watch, last_active: now, breaker: Breaker::default(), quota: Quota::default() }
    }

    pub(super) fn ask(&mut self, asker: Asker, rules: Rules, now: Instant) -> Passage {
        self.last_active = now;
        match &mut self.breaker.outage {
            Some(outage) if rules.breaker => outage.ask(asker, now),
            _ if rules.quota => self.quota.ask(asker, now),
            _ => Passage::Send,
        }
    }

    pub(super) fn send(&mut self, is_first: bool, rules: Rules) -> Numbers {
        let for_breaker = self.breaker.send(is_first && rules.breaker);
        Numbers {
            watch: self.watch,
            for_breaker,
            for_quota: rules.quota.then(|| self.quota.send()),
        }
    }

    /// So many calls are `waiting` for its pace.
    pub(super) fn record(
        &mut self,
        report: &Report,
        rules: Rules,
        waiting: usize,
        now: Instant,
    ) -> Change {
        self.last_active = now;
        let numbers = Some(report.numbers).filter(|numbers| numbers.watch == self.watch);
        let report = Report { numbers: numbers.unwrap_or_default(), ..*report };
        if rules.quota {
            self.quota.record(&report, waiting, now);
        }
        rules.breaker.then(|| self.breaker.record(&report, now))?
    }

    /// Forgets all that belongs to a rule that is off.
    pub(super) fn limit_to(&mut self, rules: Rules) {
        if !rules.breaker {
            self.breaker = Breaker::default();
        }
        if !rules.quota {
            self.quota = Quota::default();
        }
    }

    /// Nobody has called it for a while, and it would hold back nobody who did.
    pub(super) fn is_idle(&self, now: Instant) -> bool {
        !(self.last_active..self.last_active + STALE).contains(&now)
            && self.quota.pace(now).is_none()
            && self.quota.paused_for(now).is_zero()
    }

    pub(super) fn is_calm(&self) -> bool {
        self.breaker.is_calm() && self.quota.is_calm()
    }
}
