//! A service that queues what it cannot do at once. Like most real ones, it finishes a request whose
//! caller has left, and that wasted work is what can keep it down.

use crate::flags::Overload;
use rand::{RngExt, rngs::SmallRng};
use rand_distr::Exp1;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::error::Error;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};

pub const WORKERS: u32 = 5;
pub const MEAN_WORK: Duration = Duration::from_millis(50);
/// In requests a second.
pub const CAPACITY: u32 = WORKERS * 1000 / MEAN_WORK.as_millis() as u32;
pub const STALL_STARTS: Duration = Duration::from_secs(10);

/// Not a `String`, which would format a message for each of the many timeouts in a run.
pub type Failure = Box<dyn Error + Send + Sync>;

pub struct Service {
    stall: Range<Instant>,
    error_share: f64,
    state: Mutex<State>,
}

struct State {
    workers_free_at: BinaryHeap<Reverse<Instant>>,
    /// When the work on each queued request will start, earliest first.
    queue: VecDeque<Instant>,
    longest_queue: usize,
    received: u32,
    random: SmallRng,
}

impl Service {
    pub fn start(overload: &Overload, random: SmallRng) -> Self {
        let now = Instant::now();
        let workers_free_at = vec![Reverse(now); WORKERS as usize].into();
        let queue = VecDeque::new();
        Self {
            stall: now + STALL_STARTS..now + STALL_STARTS + overload.stall,
            error_share: f64::from(overload.errors) / 100.0,
            state: State { workers_free_at, queue, longest_queue: 0, received: 0, random }.into(),
        }
    }

    pub async fn request(&self) -> Result<(), Failure> {
        let (answered_at, fails) = self.schedule();
        sleep_until(answered_at).await;
        if fails { Err("internal error".into()) } else { Ok(()) }
    }

    /// Gives a request to the worker that is free first. Returns when it ends and whether it fails.
    fn schedule(&self) -> (Instant, bool) {
        let mut state = self.state.lock().unwrap();
        let Reverse(free_at) = state.workers_free_at.pop().expect("there are workers");
        let mut start = free_at.max(Instant::now());
        if self.stall.contains(&start) {
            start = self.stall.end;
        }
        // Half of the work is fixed, and half varies.
        let end = start + MEAN_WORK.mul_f64((1.0 + state.random.sample::<f64, _>(Exp1)) / 2.0);
        state.workers_free_at.push(Reverse(end));
        state.queue.push_back(start);
        state.longest_queue = state.queued().max(state.longest_queue);
        state.received += 1;
        (end, state.random.random_bool(self.error_share))
    }

    /// The most requests that have waited for a worker since this was last called.
    pub fn take_longest_queue(&self) -> usize {
        let mut state = self.state.lock().unwrap();
        let queued = state.queued();
        std::mem::replace(&mut state.longest_queue, queued)
    }

    pub fn received(&self) -> u32 {
        self.state.lock().unwrap().received
    }
}

impl State {
    fn queued(&mut self) -> usize {
        let now = Instant::now();
        let started = self.queue.partition_point(|start| *start <= now);
        self.queue.drain(..started);
        self.queue.len()
    }
}
