//! How many background attempts an adaptive limit lets run. It is told the time.
//!
//! The limit itself tolerates a queue at the service, as long as that fails nobody. But an urgent call cannot
//! overtake there. So background attempts get only as many permits as keep the service busy, in the manner of
//! a low-priority transport such as LEDBAT (RFC 6817).
//!
//! By Little's law, a busy service's latency is in proportion to the attempts in flight. So each round scales
//! the allowance by the wanted latency over the measured one. The latency without a queue is measured anew in
//! a *drain*, a round with half the allowance, so a service that has only become slower is not starved.

mod round;

use super::lateness::UNKNOWN_LATENCY;
use super::sample::{Sample, Seconds};
use crate::call::outcome::Ending;
use crate::limits::queue::Id;
use crate::platform::clock::{self, Instant};
use round::{CERTAIN_MEAN, Reading, Round};
use std::collections::BTreeSet;
use std::time::Duration;

/// The wanted latency, as a multiple of the latency without a queue. It keeps the service busy, and adds
/// about half an attempt's time to an urgent call.
const BACKGROUND_LATENCY: f64 = 1.6;
/// A latency within this share of another counts as unchanged. A smaller cut counts as none.
const UNCHANGED: f64 = 0.2;
/// A difference in latency below this is the timer's or the machine's.
const NOISE: Seconds = 0.001;
/// A drain lets this share of the allowance run. No round cuts it by more.
const DRAIN: f64 = 0.5;
/// Every round of so many is a drain.
const ROUNDS_PER_DRAIN: u32 = 8;
/// Once the service has shed load, the allowance grows by at most this share in a round, for so many rounds.
const CAUTION: (f64, u32) = (0.05, 32);
/// No response is overdue sooner than this.
const LEAST_OVERDUE: Duration = Duration::from_millis(100);

pub(crate) struct Allowance {
    size: f64,
    /// The attempts that are held to it.
    running: BTreeSet<Id>,
    pub(crate) waiting: BTreeSet<Id>,
    round: Round,
    unloaded: Option<Reading>,
    /// Below 1 in a drain.
    open_share: f64,
    rounds_until_drain: u32,
    /// No round has shown a queue yet, so each one grows it.
    is_in_slow_start: bool,
    has_drained: bool,
    was_cut: bool,
    /// The last round that was no drain.
    loaded: Reading,
    cautious_rounds: u32,
    last_response_or_probe: Option<Instant>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self {
            size: 2.0,
            running: BTreeSet::new(),
            waiting: BTreeSet::new(),
            round: Round::default(),
            unloaded: None,
            open_share: 1.0,
            rounds_until_drain: ROUNDS_PER_DRAIN,
            is_in_slow_start: true,
            has_drained: false,
            was_cut: false,
            loaded: Reading::default(),
            cautious_rounds: 0,
            last_response_or_probe: None,
        }
    }
}

impl Allowance {
    pub(crate) fn has_room(&self) -> bool {
        (self.running.len() as f64) < (self.size * self.open_share).round().max(1.0)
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
        let usual = self.unloaded.map_or(UNKNOWN_LATENCY, |reading| reading.latency);
        let gap = Duration::from_secs_f64(2.0 * BACKGROUND_LATENCY * usual);
        let last_sign = self.last_response_or_probe.filter(|at| *at <= now).unwrap_or(since);
        let due = last_sign.max(since) + gap.clamp(LEAST_OVERDUE, clock::FAR_FUTURE);
        if now < due {
            return Err(due);
        }
        self.last_response_or_probe = Some(now);
        Ok(())
    }

    /// `parked` of the running attempts may still wait for a rate limit.
    #[cold]
    pub(crate) fn record(&mut self, sample: &Sample, parked: usize) {
        let is_own = sample.caller.is_held_to_allowance;
        if is_own {
            self.last_response_or_probe = Some(sample.ended);
        }
        // A clock may go back, as from one test's paused clock to the next.
        if self.round.began.is_some_and(|began| sample.sent < began && began <= sample.ended) {
            return;
        }
        let (round, latency) = (&mut self.round, sample.latency.as_secs_f64());
        match sample.ending {
            _ if !is_own && self.running.is_empty() => return,
            Ending::Response if is_own && round.to_skip > 0 => return round.to_skip -= 1,
            Ending::Busy => round.busy = round.busy.saturating_add(1),
            Ending::Response | Ending::TimedOut => round.add(is_own.then_some(latency)),
            Ending::Error | Ending::Abandoned | Ending::Unexplained => return,
        }
        let (reading, used) =
            (round.reading(), round.most_running.saturating_sub(parked).max(1) as f64);
        let is_calm = |unloaded: Reading| {
            reading.latency <= unloaded.latency / (1.0 - UNCHANGED) + NOISE
                && reading.busy_share == 0.0
        };
        if self.is_in_slow_start && round.is_complete() && self.unloaded.is_none_or(is_calm) {
            self.unloaded.get_or_insert(Reading { busy_share: 0.0, ..reading });
            self.size = self.size.max(BACKGROUND_LATENCY * used);
        } else if !round.is_complete() || !round.is_certain() {
            return;
        } else if self.is_draining() {
            self.end_drain(reading);
        } else {
            self.end_round(reading, used);
        }
        let to_skip =
            if self.is_in_slow_start { 0 } else { (self.size * self.open_share) as usize / 2 };
        self.round = Round::new(sample.ended, to_skip);
    }

    fn is_draining(&self) -> bool {
        self.rounds_until_drain == 0
    }

    fn end_round(&mut self, reading: Reading, used: f64) {
        let unloaded = self.unloaded.unwrap_or(reading);
        // Where latencies differ widely, so do their means, and a cut by chance would idle the service.
        let scale = (BACKGROUND_LATENCY * (unloaded.latency + NOISE) + unloaded.spread / 2.0)
            / (reading.latency + NOISE);
        let wanted = used * scale.clamp(DRAIN, BACKGROUND_LATENCY);
        let may_be_shedding = is_more_busy(reading.busy_share, unloaded.busy_share);
        self.size = match self.cautious_rounds {
            _ if self.is_in_slow_start && reading.is_uneven() => self.size,
            _ if reading.busy_share > 0.5 => (used * DRAIN).max(1.0),
            _ if scale < 1.0 => wanted.min(self.size).max(1.0),
            _ if may_be_shedding => self.size,
            0 => wanted.max(self.size),
            _ => wanted.clamp(self.size, self.size * (1.0 + CAUTION.0)),
        };
        self.cautious_rounds = self.cautious_rounds.saturating_sub(1);
        // A drain shows whether the load is the cause.
        let is_cut = scale < 1.0 - UNCHANGED;
        let is_in_doubt = self.is_in_slow_start || may_be_shedding || (is_cut && self.was_cut);
        self.rounds_until_drain = if is_in_doubt { 0 } else { self.rounds_until_drain - 1 };
        if self.is_draining() {
            self.open_share = DRAIN;
        }
        (self.is_in_slow_start, self.was_cut, self.loaded) = (false, is_cut, reading);
    }

    fn end_drain(&mut self, reading: Reading) {
        let before = self.unloaded.unwrap_or(reading);
        // Only a latency that the drain has not lowered is the service's own. Any other may hold a queue still.
        let is_own = reading.latency >= (1.0 - UNCHANGED) * self.loaded.latency;
        // The first few responses say little about a service whose latencies differ widely.
        let was_guessed = !self.has_drained && reading.is_uneven();
        let has_risen = reading.latency > (1.0 + UNCHANGED) * before.latency + NOISE;
        if is_own && has_risen && !was_guessed && self.open_share == DRAIN {
            // Urgent calls may have filled what the drain has freed, so a deeper one must confirm it.
            (self.loaded, self.open_share) = (reading, DRAIN * DRAIN);
            return;
        }
        (self.open_share, self.has_drained) = (1.0, true);
        let latency = if is_own || was_guessed {
            reading.latency
        } else {
            reading.latency.min(before.latency)
        };
        self.unloaded = Some(Reading { latency, spread: reading.spread.min(latency), ..reading });
        if is_more_busy(self.loaded.busy_share, reading.busy_share) {
            (self.size, self.cautious_rounds) =
                ((self.size * (1.0 - UNCHANGED)).max(1.0), CAUTION.1);
        }
        // If the latency has fallen, even the drain may have had a queue.
        let is_in_doubt = latency < (1.0 - CERTAIN_MEAN) * before.latency;
        (self.rounds_until_drain, self.was_cut) =
            (if is_in_doubt { 1 } else { ROUNDS_PER_DRAIN }, false);
    }
}

/// Whether the service sheds load: it says "busy" to clearly more attempts than without a queue, or to most.
fn is_more_busy(share: f64, without_queue: f64) -> bool {
    share > 2.0 * without_queue + 0.02 || share > 0.5
}
