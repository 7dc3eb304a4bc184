//! A pretend service with so many workers. Like most real ones, it finishes a request whose caller
//! has left.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

/// How the work of a request varies around its mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Constant,
    /// Half is fixed, and half is exponential.
    Varied,
    /// This share of the requests takes twenty times as long as the others, as on a cache miss.
    TwoModes(f64),
}

/// What happens to the service at [`ONSET`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    None,
    /// Every request fails at once, for so many seconds.
    Down(f64),
    /// It accepts requests but does no work, for so many seconds.
    Stall(f64),
    /// From then on, requests take this many times the work.
    Work(f64),
    /// From then on, it has this many times the workers.
    Workers(f64),
}

/// In seconds, like every `f64` time here.
pub const ONSET: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub workers: usize,
    pub mean_work: f64,
    pub work: Work,
    /// It answers "busy" instead of queueing.
    pub sheds: bool,
    /// The share of requests that fail after their work is done, whatever the load.
    pub errors: f64,
    /// How they fail. For `TimedOut`, the answer is lost.
    pub error: Failure,
    pub trouble: Trouble,
}

impl Spec {
    /// Requests a second, before the trouble.
    pub fn capacity(&self) -> f64 {
        self.workers as f64 / self.mean_work
    }

    pub fn final_capacity(&self) -> f64 {
        match self.trouble {
            Trouble::Work(factor) => self.capacity() / factor,
            _ => self.final_workers() as f64 / self.mean_work,
        }
    }

    pub fn final_workers(&self) -> usize {
        match self.trouble {
            Trouble::Workers(factor) => (self.workers as f64 * factor).ceil() as usize,
            _ => self.workers,
        }
    }

    /// From when on the service no longer changes.
    pub fn steady_from(&self) -> f64 {
        match self.trouble {
            Trouble::Down(seconds) | Trouble::Stall(seconds) => ONSET + seconds,
            _ => ONSET,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Broken,
    Busy,
    TimedOut,
    Refused,
}

pub struct Service {
    spec: Spec,
    workers_free_at: BinaryHeap<Reverse<Duration>>,
    random: SmallRng,
}

impl Service {
    pub fn new(spec: Spec, seed: u64) -> Self {
        let workers_free_at = vec![Reverse(Duration::ZERO); spec.workers].into();
        Self { spec, workers_free_at, random: SmallRng::seed_from_u64(seed) }
    }

    /// When a request that arrives `now` is answered, and how.
    pub fn accept(&mut self, now: Duration) -> (Duration, Result<(), Failure>) {
        let (spec, at_once) = (self.spec, now + Duration::from_millis(1));
        let is_in_outage =
            |time: Duration| (ONSET..spec.steady_from()).contains(&time.as_secs_f64());
        if now.as_secs_f64() >= ONSET {
            self.resize(spec.final_workers());
        }
        if matches!(spec.trouble, Trouble::Down(_)) && is_in_outage(now) {
            return (at_once, Err(Failure::Broken));
        }
        let mut start = self.workers_free_at.peek().unwrap().0.max(now);
        if spec.sheds && start > now {
            return (at_once, Err(Failure::Busy));
        }
        let mut work = spec.mean_work * self.draw_work();
        match spec.trouble {
            Trouble::Stall(_) if is_in_outage(start) => {
                start = Duration::from_secs_f64(spec.steady_from())
            }
            Trouble::Work(factor) if start.as_secs_f64() >= ONSET => work *= factor,
            _ => {}
        }
        let end = start + Duration::from_secs_f64(work);
        self.workers_free_at.pop();
        self.workers_free_at.push(Reverse(end));
        match self.random.random_bool(spec.errors).then_some(spec.error) {
            Some(Failure::TimedOut) => (end + Duration::from_secs(3600), Ok(())),
            failure => (end, failure.map_or(Ok(()), Err)),
        }
    }

    fn resize(&mut self, workers: usize) {
        while self.workers_free_at.len() > workers {
            self.workers_free_at.pop();
        }
        let missing = workers - self.workers_free_at.len();
        self.workers_free_at.extend(std::iter::repeat_n(Reverse(Duration::ZERO), missing));
    }

    /// A multiple of the mean.
    fn draw_work(&mut self) -> f64 {
        let exponential = -(1.0 - self.random.random::<f64>()).ln();
        match self.spec.work {
            Work::Constant => 1.0,
            Work::Varied => (1.0 + exponential) / 2.0,
            Work::TwoModes(slow) => {
                let mode = if self.random.random_bool(slow) { 20.0 } else { 1.0 };
                mode / (1.0 + 19.0 * slow) * (0.9 + exponential / 10.0)
            }
        }
    }
}
