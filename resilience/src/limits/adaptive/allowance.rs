//! How many background attempts an adaptive limit lets run. It is told the time.
//!
//! An urgent call cannot overtake in the service's own queue. So background attempts get only as many
//! permits as keep the service busy, in the manner of a low-priority transport such as LEDBAT (RFC 6817).
//!
//! A *round* measures what a response costs: its latency, and more if the service says "busy". It then
//! scales the allowance by the wanted cost over the measured one. A *drain* is a round with half the
//! allowance. It measures the cost without a queue anew, so a service that has only become slower is
//! not starved.

use super::lateness::UNKNOWN_LATENCY;
use super::sample::{Sample, Seconds};
use crate::call::outcome::Ending;
use crate::limits::queue::Id;
use crate::platform::clock::{self, Instant};
use std::collections::BTreeSet;
use std::time::Duration;

/// The wanted cost, as a multiple of the cost without a queue. It keeps the service busy, and adds
/// about half an attempt's time to an urgent call.
const WANTED_COST: f64 = 1.6;
/// A round ends once the error of its mean latency is below this share of that mean.
const CERTAIN: f64 = 0.1;
/// The fewest and the most attempts that a round needs to be certain.
const ROUND_SIZES: (u32, u32) = (4, 64);
/// Every round of so many is a drain.
const ROUNDS_PER_DRAIN: u32 = 8;
/// The cost is the latency divided by this power of the share that was served. So one "busy" in nine
/// costs as much as the wanted queue.
const BUSY_WEIGHT: i32 = 4;
/// A difference in latency below this is the timer's or the machine's.
const NOISE: Seconds = 0.001;
/// One more attempt may start when no response has come for twice the wanted latency, but no sooner
/// than this.
const LEAST_OVERDUE: Duration = Duration::from_millis(100);

pub(crate) struct Allowance {
    size: f64,
    running: BTreeSet<Id>,
    pub(crate) waiting: BTreeSet<Id>,
    round: Round,
    /// The cost without a queue.
    unloaded: Option<Seconds>,
    /// The cost in the round before.
    last_cost: Seconds,
    rounds_until_drain: u32,
    last_response_or_probe: Option<Instant>,
}

#[derive(Default)]
struct Round {
    /// Attempts that were sent earlier say nothing about the present allowance.
    began: Option<Instant>,
    most_running: usize,
    busy: u32,
    responses: u32,
    sum: Seconds,
    sum_of_squares: f64,
}

impl Round {
    /// `None` until the round has enough attempts. With fewer than were in flight, only the quickest
    /// would be counted.
    fn cost(&self) -> Option<Seconds> {
        let (attempts, responses) = (self.responses + self.busy, f64::from(self.responses));
        let mean = self.sum / responses;
        let variance = self.sum_of_squares / responses - mean * mean;
        let is_certain = self.busy == 0 && variance / responses <= (CERTAIN * mean).powi(2);
        let needed = if is_certain { ROUND_SIZES.0 } else { ROUND_SIZES.1 };
        (attempts >= needed && self.responses as usize >= self.most_running.max(1))
            .then(|| (mean + NOISE) / (responses / f64::from(attempts)).powi(BUSY_WEIGHT))
    }
}

impl Default for Allowance {
    fn default() -> Self {
        let (running, waiting, round, unloaded, last_cost, last_response_or_probe) =
            Default::default();
        let (size, rounds_until_drain) = (2.0, ROUNDS_PER_DRAIN);
        Self {
            size,
            running,
            waiting,
            round,
            unloaded,
            last_cost,
            rounds_until_drain,
            last_response_or_probe,
        }
    }
}

impl Allowance {
    pub(crate) fn has_room(&self) -> bool {
        let size = if self.rounds_until_drain == 0 { self.size / 2.0 } else { self.size };
        (self.running.len() as f64) < size.round().max(1.0)
    }

    pub(crate) fn start(&mut self, id: Id) {
        self.waiting.remove(&id);
        self.running.insert(id);
        self.round.most_running = self.round.most_running.max(self.running.len());
    }

    #[cold]
    pub(crate) fn forget(&mut self, id: Id) {
        self.running.remove(&id);
        self.waiting.remove(&id);
    }

    /// Those that run may hang, or not be polled. So one more may start whenever a response is overdue.
    /// Otherwise gives the time to ask again, for an attempt that has been waiting `since` then.
    pub(crate) fn probe(&mut self, since: Instant, now: Instant) -> Result<(), Instant> {
        let gap = (2.0 * WANTED_COST * self.unloaded.unwrap_or(UNKNOWN_LATENCY))
            .min(clock::FAR_FUTURE.as_secs_f64());
        let last_sign = self.last_response_or_probe.filter(|at| *at <= now).unwrap_or(since);
        let due = last_sign.max(since) + Duration::from_secs_f64(gap).max(LEAST_OVERDUE);
        if now < due {
            return Err(due);
        }
        self.last_response_or_probe = Some(now);
        Ok(())
    }

    /// `parked` of the running attempts may still wait for a rate limit.
    #[cold]
    pub(crate) fn record(&mut self, sample: &Sample, parked: usize) {
        if !sample.caller.is_held_to_allowance {
            return;
        }
        self.last_response_or_probe = Some(sample.ended);
        let (round, latency) = (&mut self.round, sample.latency.as_secs_f64());
        match sample.ending {
            // A clock may go back, as from one test's paused clock to the next.
            _ if round.began.is_some_and(|began| sample.sent < began && began <= sample.ended) => {
                return;
            }
            Ending::Busy => round.busy = round.busy.saturating_add(1).min(u32::MAX / 2),
            Ending::Response | Ending::TimedOut => {
                round.responses += 1;
                round.sum += latency;
                round.sum_of_squares += latency * latency;
            }
            Ending::Error | Ending::Abandoned | Ending::Unexplained => return,
        }
        let Some(cost) = round.cost() else { return };
        let used = round.most_running.saturating_sub(parked).max(1) as f64;
        self.end_round(cost, used);
        self.round = Round { began: Some(sample.ended), ..Round::default() };
    }

    fn end_round(&mut self, cost: Seconds, used: f64) {
        let unloaded = self.unloaded.get_or_insert(cost);
        let last_cost = std::mem::replace(&mut self.last_cost, cost);
        if self.rounds_until_drain == 0 {
            // A cost that the drain has lowered may hold a queue still.
            let is_own = cost >= (1.0 - 2.0 * CERTAIN) * last_cost;
            *unloaded = if is_own { cost } else { cost.min(*unloaded) };
            self.rounds_until_drain = ROUNDS_PER_DRAIN;
            return;
        }
        let scale = (WANTED_COST * *unloaded / cost).clamp(0.5, WANTED_COST);
        self.size =
            if scale < 1.0 { self.size.min(used * scale) } else { self.size.max(used * scale) };
        // A cut that has not helped calls for a drain at once.
        let is_in_doubt = cost.min(last_cost) > (1.0 + 2.0 * CERTAIN) * WANTED_COST * *unloaded;
        self.rounds_until_drain = if is_in_doubt { 0 } else { self.rounds_until_drain - 1 };
    }
}
