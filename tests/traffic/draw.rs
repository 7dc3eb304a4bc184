//! Services and loads at random.

use super::quota::Quota;
use super::service::{Failure, Spec, Trouble, Victims, Work};
use super::world::{Callers, Case};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::ops::Range;
use std::time::Duration;

pub const OVERLOAD: Range<f64> = 1.2..4.0;

pub struct Draw(SmallRng);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(SmallRng::seed_from_u64(seed))
    }

    /// Evenly on a logarithmic scale.
    pub fn within(&mut self, range: Range<f64>) -> f64 {
        self.0.random_range(range.start.ln()..range.end.ln()).exp()
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())]
    }

    /// A healthy service below its capacity.
    pub fn calm(&mut self, seed: u64) -> Case {
        let workers = self.within(6.0..100.0);
        let service = Spec {
            workers: workers as usize,
            mean_work: self.within(workers / 700.0..0.15),
            work: if self.0.random_ratio(1, 6) { Work::Constant } else { Work::Varied },
            sheds: false,
            victims: Victims::None,
            failure: Failure::Broken,
            quota: None,
            trouble: Trouble::None,
        };
        let processes = self.within(1.0..(workers / 2.0).min(16.0)) as usize;
        let (callers, load) = (Callers::Arriving, self.within(0.5..0.85));
        let scored_from = None;
        Case {
            service,
            processes,
            callers,
            load,
            scored_from,
            scored_for: 30.0,
            timeouts: [10.0; 2],
            seed,
        }
    }

    /// Draws each trait by itself, so that there is no list of kinds to tune the guards to.
    pub fn any_traits(&mut self, case: &mut Case) {
        self.any_healthy_traits(case);
        if self.chance(0.3) {
            case.load = self.within(0.9..3.0);
        }
        let service = &mut case.service;
        service.sheds = self.chance(0.15);
        if self.chance(0.5) {
            let (share, run) = (self.within(0.03..0.8), self.within(10.0..200.0) as usize);
            let kinds = [
                Victims::Replica(share),
                Victims::Tenant(share),
                Victims::Operation,
                Victims::Records(run),
                Victims::Stretches(run),
            ];
            service.victims = self.one_of(&kinds);
            let hint = Failure::RetryAfter(Duration::from_secs_f64(self.within(1.0..80.0)));
            service.failure =
                self.one_of(&[Failure::Broken, Failure::Busy, Failure::TimedOut, hint]);
        }
        if self.chance(0.2) {
            let (per_second, window) =
                (service.capacity() * self.within(0.1..1.0), self.within(0.5..60.0));
            let (is_token_bucket, sends_hints) = (self.chance(0.5), self.chance(0.5));
            service.quota = Some(Quota { per_second, window, is_token_bucket, sends_hints });
        }
        if self.chance(0.5) {
            let (time, share) = (self.within(0.1..50.0), self.within(0.05..0.8));
            let kinds = [
                Trouble::Down(time),
                Trouble::Silent(time),
                Trouble::Stall(time),
                Trouble::Flaps(share),
                Trouble::Workers(share),
                Trouble::QuotaEnds,
            ];
            service.trouble = self.one_of(&kinds);
        }
        if case.callers == Callers::Arriving && self.chance(0.3) {
            let time = self.within(0.5..25.0);
            case.callers = self.one_of(&[Callers::Leaving(time), Callers::Frozen(time)]);
        }
        if self.chance(0.3) {
            case.timeouts[0] = self.within(0.2..10.0);
        }
    }

    /// The traits that need not make any request fail, though most of them add latency.
    pub fn any_healthy_traits(&mut self, case: &mut Case) {
        let (share, ratio) = (self.within(0.05..0.8), self.within(2.0..50.0));
        let service = &mut case.service;
        let kinds = [
            Work::Constant,
            Work::Varied,
            Work::LongTail,
            Work::TwoModes(share),
            Work::Cached(share),
            Work::ByOperation(ratio),
        ];
        service.work = self.one_of(&kinds);
        if self.chance(0.4) {
            // As slow as this, but with the same capacity.
            let factor = self.within(1.0..20.0);
            (service.mean_work, service.workers) =
                (service.mean_work * factor, (service.workers as f64 * factor) as usize);
        }
        if self.chance(0.3) {
            let kinds = [
                Trouble::Moves(self.within(0.1..6.0)),
                Trouble::Work(self.within(0.3..2.0)),
                Trouble::Stall(self.within(0.5..6.0)),
            ];
            service.trouble = self.one_of(&kinds);
        }
        (case.load, case.scored_from, case.scored_for) = (self.within(0.05..0.9), Some(0.0), 90.0);
        if self.chance(0.3) {
            let width = self.within(1.0..1000.0) as usize;
            (case.callers, case.processes) =
                (Callers::Batch { calls: 2000, width }, case.processes.min(width));
        } else if self.chance(0.3) {
            case.callers = Callers::Surging(self.within(2.0..50.0));
        }
    }

    fn chance(&mut self, share: f64) -> bool {
        self.0.random_bool(share)
    }

    /// The slow mode stays well within the timeout.
    pub fn two_modes(&mut self, service: &mut Spec) {
        service.work = Work::TwoModes(self.within(0.1..0.5));
        service.mean_work = service.mean_work.min(0.06);
    }
}
