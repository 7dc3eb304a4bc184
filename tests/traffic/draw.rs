//! Services and loads at random.

use super::service::{Failure, Spec, Trouble, Victims, Work};
use super::world::{Callers, Case};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::ops::Range;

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
        Case { service, processes, callers, load, scored_from, scored_for: 30.0, seed }
    }

    /// The slow mode stays well within the timeout.
    pub fn two_modes(&mut self, service: &mut Spec) {
        service.work = Work::TwoModes(self.within(0.1..0.5));
        service.mean_work = service.mean_work.min(0.06);
    }
}
