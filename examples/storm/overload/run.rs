//! What was measured in one run, and the figures that sum it up.

use super::service::{CAPACITY, STALL_STARTS};
use super::{Client, SECONDS};
use crate::flags::Overload;
use std::time::Duration;

/// How many seconds at the end of a run show the state that it has settled in.
pub const FINAL_SECONDS: usize = 10;
/// How many good seconds at the very end of a run show a recovery.
const FEWEST_GOOD_SECONDS: usize = 2;
/// The share of the possible goodput at which the service counts as working.
const WORKING: f64 = 0.8;
/// The share of the possible goodput below which the service counts as down.
const DOWN: f64 = 0.1;

#[derive(Debug, PartialEq)]
pub struct Run {
    pub client: Client,
    /// The requests that reached the service, retries included.
    pub sent: u32,
    /// This and `failed` include the calls that ended after the last second.
    pub succeeded: usize,
    pub failed: usize,
    /// The calls among those that a guard refused.
    pub refused: usize,
    /// The median time that the successes of the final seconds took.
    pub final_success_latency: Option<Duration>,
    pub seconds: Vec<Second>,
}

#[derive(Debug, PartialEq)]
pub struct Second {
    /// The calls that started in this second.
    pub started: usize,
    /// The calls that succeeded in this second.
    pub goodput: usize,
    /// The median time from start to result, of the calls that succeeded or failed in this second.
    pub latency: Option<Duration>,
    /// The most requests in the service's queue during this second.
    pub queued: usize,
    /// The concurrency limit at the end of this second, if there is one.
    pub limit: Option<usize>,
}

/// The state in which a run leaves the service.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// It works, and first did so this long after the end of the stall.
    Working {
        after: Duration,
    },
    /// It does not work yet, but its queue is shrinking.
    Draining,
    Degraded,
    Down,
}

impl Run {
    /// In successful calls a second.
    pub fn final_goodput(&self) -> usize {
        let total: usize = self.final_seconds().iter().map(|second| second.goodput).sum();
        (total + FINAL_SECONDS / 2) / FINAL_SECONDS
    }

    pub fn longest_queue(&self) -> usize {
        self.seconds.iter().map(|second| second.queued).max().unwrap_or(0)
    }

    pub fn outcome(&self, overload: &Overload) -> Outcome {
        let reaches = |share, seconds: &[Second]| {
            let goodput: usize = seconds.iter().map(|second| second.goodput).sum();
            goodput > 0 && goodput as f64 >= share * possible_goodput(overload, seconds)
        };
        let stall_ends = STALL_STARTS + overload.stall;
        // The seconds that follow must be good too, or one lucky second would count as a recovery.
        let recovery =
            (stall_ends.as_secs() as usize..=SECONDS - FEWEST_GOOD_SECONDS).find(|&second| {
                let following = &self.seconds[second..SECONDS.min(second + FINAL_SECONDS)];
                let last = &self.seconds[second.max(SECONDS - FINAL_SECONDS)..];
                [&following[..1], following, last].iter().all(|seconds| reaches(WORKING, seconds))
                    && (following.len() == FINAL_SECONDS || self.is_draining())
            });
        match recovery {
            Some(second) => {
                Outcome::Working { after: Duration::from_secs(second as u64 + 1) - stall_ends }
            }
            None if self.is_draining() => Outcome::Draining,
            None if reaches(DOWN, self.final_seconds()) => Outcome::Degraded,
            None => Outcome::Down,
        }
    }

    pub fn is_down_before_stall(&self, overload: &Overload) -> bool {
        let before = &self.seconds[..STALL_STARTS.as_secs() as usize];
        let last = &before[before.len() - FEWEST_GOOD_SECONDS..];
        let goodput: usize = last.iter().map(|second| second.goodput).sum();
        (goodput as f64) < DOWN * possible_goodput(overload, last)
    }

    /// Whether the queue has shrunk by more than chance would explain: half a second's work.
    fn is_draining(&self) -> bool {
        let [first, .., last] = self.final_seconds() else { return false };
        first.queued > last.queued + CAPACITY as usize / 2
    }

    fn final_seconds(&self) -> &[Second] {
        &self.seconds[SECONDS - FINAL_SECONDS..]
    }
}

/// How many calls would succeed in these seconds with no retries, no stall and no wasted work.
fn possible_goodput(overload: &Overload, seconds: &[Second]) -> f64 {
    let started: usize = seconds.iter().map(|second| second.started).sum();
    let served = started.min(CAPACITY as usize * seconds.len());
    served as f64 * (1.0 - f64::from(overload.errors) / 100.0)
}
