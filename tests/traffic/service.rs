//! A pretend service with so many workers. Like most real ones, it finishes a request whose caller
//! has left.

use super::quota::{Meter, Quota};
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
    /// This share of the requests is served from a cache, without a worker.
    Cached(f64),
    /// Log-normal: one request in a hundred takes ten times the median.
    LongTail,
    /// The second operation takes this many times the work of the first.
    ByOperation(f64),
}

/// What the service sees of a call.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    /// Its number among the calls.
    pub number: usize,
    /// 0 or 1, which are equally common.
    pub operation: usize,
    /// From 0 to 1.
    pub tenant: f64,
}

/// Which requests fail, whatever the load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Victims {
    None,
    /// This share of the attempts, after their work is done.
    Replica(f64),
    /// Every attempt of this share of the calls.
    Tenant(f64),
    /// Every attempt at the second operation.
    Operation,
    /// Every attempt of so many calls in a row, from the 500th on.
    Records(usize),
    /// The same for every third stretch of so many calls.
    Stretches(usize),
}

impl Victims {
    /// No client could complete this call.
    pub fn include(self, order: Order) -> bool {
        match self {
            Self::None | Self::Replica(_) => false,
            Self::Tenant(share) => order.tenant < share,
            Self::Operation => order.operation == 1,
            Self::Records(count) => (500..500 + count).contains(&order.number),
            Self::Stretches(count) => order.number / count % 3 == 1,
        }
    }

    pub fn share_of_attempts(self) -> f64 {
        if let Self::Replica(share) = self { share } else { 0.0 }
    }
}

/// What happens to the service at [`ONSET`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    None,
    /// Every request fails at once, for so many seconds.
    Down(f64),
    /// No request gets a response, for so many seconds.
    Silent(f64),
    /// From then on, it is down for the first so many seconds of every five.
    Flaps(f64),
    /// From then on, each response is so many seconds on its way.
    Moves(f64),
    /// It accepts requests but does no work, for so many seconds.
    Stall(f64),
    /// From then on, requests take this many times the work.
    Work(f64),
    /// From then on, it has this many times the workers.
    Workers(f64),
    /// From then on, it has no quota.
    QuotaEnds,
}

/// In seconds, like every `f64` time here.
pub const ONSET: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub workers: usize,
    pub mean_work: f64,
    pub work: Work,
    /// It says "busy" instead of queueing.
    pub sheds: bool,
    pub victims: Victims,
    /// How they fail. For `TimedOut`, the response is lost.
    pub failure: Failure,
    pub quota: Option<Quota>,
    pub trouble: Trouble,
}

impl Spec {
    /// Requests a second, before the trouble.
    pub fn capacity(&self) -> f64 {
        let hits = if let Work::Cached(share) = self.work { share } else { 0.0 };
        let of_workers = self.workers as f64 / self.mean_work / (1.0 - hits);
        self.quota.map_or(of_workers, |quota| quota.per_second.min(of_workers))
    }

    pub fn final_capacity(&self) -> f64 {
        match self.trouble {
            Trouble::Work(factor) => self.capacity() / factor,
            _ => self.capacity() * self.final_workers() as f64 / self.workers as f64,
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
            Trouble::Down(seconds) | Trouble::Silent(seconds) | Trouble::Stall(seconds) => {
                ONSET + seconds
            }
            _ => ONSET,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Broken,
    Busy,
    RetryAfter(Duration),
    TimedOut,
    Refused,
}

pub struct Service {
    spec: Spec,
    workers_free_at: BinaryHeap<Reverse<Duration>>,
    meter: Meter,
    random: SmallRng,
}

impl Service {
    pub fn new(spec: Spec, seed: u64) -> Self {
        let workers_free_at = vec![Reverse(Duration::ZERO); spec.workers].into();
        Self {
            spec,
            workers_free_at,
            meter: Meter::default(),
            random: SmallRng::seed_from_u64(seed),
        }
    }

    /// When a request that arrives `now` gets its response, and which.
    pub fn accept(&mut self, order: Order, now: Duration) -> (Duration, Result<(), Failure>) {
        let (spec, time) = (self.spec, now.as_secs_f64());
        let (at, result) = match self.turn_away(order, time) {
            Some(failure) => (time, Err(failure)),
            None => self.serve(order, time),
        };
        let on_its_way = match spec.trouble {
            _ if result == Err(Failure::TimedOut) => 3600.0,
            Trouble::Moves(seconds) if time >= ONSET => seconds,
            _ => 0.0,
        };
        (Duration::from_secs_f64((at + on_its_way).max(time + 0.001)), result)
    }

    fn turn_away(&mut self, order: Order, now: f64) -> Option<Failure> {
        let (spec, since_onset) = (self.spec, now - ONSET);
        match spec.trouble {
            Trouble::Down(time) if (0.0..time).contains(&since_onset) => Some(Failure::Broken),
            Trouble::Silent(time) if (0.0..time).contains(&since_onset) => Some(Failure::TimedOut),
            Trouble::Flaps(time) if (0.0..time).contains(&(since_onset % 5.0)) => {
                Some(Failure::Broken)
            }
            _ if spec.victims.include(order) => Some(spec.failure),
            Trouble::QuotaEnds if since_onset >= 0.0 => None,
            _ => {
                let quota = spec.quota?;
                let wait = self.meter.count(quota, now).err()?;
                Some(if quota.sends_hints { Failure::RetryAfter(wait) } else { Failure::Busy })
            }
        }
    }

    fn serve(&mut self, order: Order, now: f64) -> (f64, Result<(), Failure>) {
        let spec = self.spec;
        if now >= ONSET {
            self.resize(spec.final_workers());
        }
        if matches!(spec.work, Work::Cached(hits) if self.random.random_bool(hits)) {
            return (now, Ok(()));
        }
        let mut start = self.workers_free_at.peek().unwrap().0.as_secs_f64().max(now);
        if spec.sheds && start > now {
            return (now, Err(Failure::Busy));
        }
        let mut work = spec.mean_work * self.draw_work(order);
        match spec.trouble {
            Trouble::Stall(_) if start >= ONSET => start = start.max(spec.steady_from()),
            Trouble::Work(factor) if start >= ONSET => work *= factor,
            _ => {}
        }
        self.workers_free_at.pop();
        self.workers_free_at.push(Reverse(Duration::from_secs_f64(start + work)));
        let fails = self.random.random_bool(spec.victims.share_of_attempts());
        (start + work, if fails { Err(spec.failure) } else { Ok(()) })
    }

    fn resize(&mut self, workers: usize) {
        while self.workers_free_at.len() > workers {
            self.workers_free_at.pop();
        }
        let missing = workers - self.workers_free_at.len();
        self.workers_free_at.extend(std::iter::repeat_n(Reverse(Duration::ZERO), missing));
    }

    /// A multiple of the mean.
    fn draw_work(&mut self, order: Order) -> f64 {
        let exponential = -(1.0 - self.random.random::<f64>()).ln();
        match self.spec.work {
            Work::Constant => 1.0,
            Work::Varied | Work::Cached(_) => (1.0 + exponential) / 2.0,
            Work::ByOperation(ratio) => {
                [1.0, ratio][order.operation] * (1.0 + exponential) / (1.0 + ratio)
            }
            Work::LongTail => {
                let angle = self.random.random_range(0.0..std::f64::consts::TAU);
                ((2.0 * exponential).sqrt() * angle.cos() - 0.5).exp()
            }
            Work::TwoModes(slow) => {
                let mode = if self.random.random_bool(slow) { 20.0 } else { 1.0 };
                mode / (1.0 + 19.0 * slow) * (0.9 + exponential / 10.0)
            }
        }
    }
}
