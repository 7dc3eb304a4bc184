//! What was measured in one run, and the figures that sum it up.

use super::service::{CAPACITY, STALL_STARTS};
use super::{Client, SECONDS};
use crate::flags::Overload;
use std::time::Duration;

/// How many seconds at the end of a run show the state that it has settled in.
pub const FINAL_SECONDS: usize = 10;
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
    /// The requests in the service's queue at the end of this second.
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
        if !reaches(DOWN, self.final_seconds()) {
            return Outcome::Down;
        }
        let stall_ends = STALL_STARTS + overload.stall;
        // The seconds that follow must be good too, or one lucky second would count as a recovery.
        let recovery = (stall_ends.as_secs() as usize..=SECONDS - FINAL_SECONDS).find(|&second| {
            let following = &self.seconds[second..second + FINAL_SECONDS];
            reaches(WORKING, &following[..1]) && reaches(WORKING, following)
        });
        match recovery {
            Some(second) if reaches(WORKING, self.final_seconds()) => {
                Outcome::Working { after: Duration::from_secs(second as u64 + 1) - stall_ends }
            }
            _ => Outcome::Degraded,
        }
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
