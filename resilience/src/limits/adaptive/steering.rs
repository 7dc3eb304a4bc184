//! Finds how many attempts keep the service busy, and its latency far from the callers' patience.
//!
//! By Little's law, a busy service's latency is in proportion to the attempts in flight. So each
//! response moves the limit by the share that its latency is off the aim, as in LEDBAT (RFC 6817).
//! Until responses show a queue, the limit multiplies with each round trip, as in TCP's slow start.

use super::sample::Seconds;

/// The aim is a whole number of steps, and the callers' patience has this many. So processes agree on
/// the aim, where otherwise the one with the highest would take the others' shares.
const STEPS_PER_PATIENCE: f64 = 8.0;
/// A latency is high once it is this many times the aim.
const HIGH: f64 = 1.2;
/// A latency is low while the aim is this many times as much.
const LOW: f64 = 8.0;
/// The share of an error that one round trip corrects. A correction shows a round trip later, so a
/// higher gain would overshoot.
const GAIN: f64 = 0.5;
/// A cut to this share of the limit must move the latency of a queue, by the factor `MOVED`.
const DEEP_CUT: f64 = 0.25;
const MOVED: f64 = 1.5;
/// The mean latency is over at least this many responses.
const MEMORY: f64 = 12.0;

pub(super) struct Steering {
    /// It can fall below 1, so that even a limit of 1 can turn out to be cut in vain.
    pub(super) limit: f64,
    pub(super) aim: Seconds,
    pub(super) phase: Phase,
    patience: Seconds,
    /// How many attempts at once the service has served without a queue.
    proven: f64,
    /// A moving mean.
    latency: Seconds,
    /// The limit and the latency when the latency last moved, or last was within the aim.
    before_cut: (f64, Seconds),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    SlowStart,
    /// The latency is high, and a cut has yet to bring it down.
    Cutting,
    /// The latency has been high and is back at the aim, so the service has a real queue.
    Holding,
}

/// The lowest aim that leaves room above the service's usual latency.
pub(super) fn first_aim(usual_latency: Seconds, patience: Seconds) -> Seconds {
    let step = patience / STEPS_PER_PATIENCE;
    step * ((HIGH * usual_latency / step).floor() + 1.0)
}

impl Steering {
    pub(super) fn new(limit: f64, proven: f64, usual_latency: Seconds, patience: Seconds) -> Self {
        let (limit, aim) = (limit.max(1.0), first_aim(usual_latency, patience));
        let (phase, before_cut) = (Phase::SlowStart, (limit, usual_latency));
        Self { limit, aim, phase, patience, proven, latency: usual_latency, before_cut }
    }

    /// For a service that has fallen silent again under the limit. It has less room than it had.
    pub(super) fn without_slow_start(self) -> Self {
        Self { phase: Phase::Cutting, proven: 0.0, ..self }
    }

    /// An error says nothing about a queue. But errors alone must not keep the limit low.
    pub(super) fn count_error(&mut self) {
        self.limit += f64::from(self.phase != Phase::Holding) / self.limit.max(1.0);
    }

    pub(super) fn count_response(&mut self, latency: Seconds) {
        self.latency += (latency - self.latency) / MEMORY.max(self.limit / MEMORY);
        let (high, room) = (HIGH * self.aim, (1.0 - latency / self.aim).max(-1.0));
        // One more permit a round trip counts most for the process that has fewest. That evens out
        // their shares (Chiu and Jain, 1989).
        let step = GAIN * room * self.limit.min(1.0) + f64::from(room > 0.0) / self.limit.max(1.0);
        self.limit += match self.phase {
            // Doubling alone would not outgrow attempts that hang, if those are most.
            Phase::SlowStart if latency.max(self.latency) * LOW < self.aim => 3.0,
            // Doubling doubles the latency of a queue, which must stay within the patience.
            Phase::SlowStart if latency <= high.min(self.patience / 2.0) => 1.0,
            Phase::SlowStart => step.max(0.0),
            Phase::Cutting | Phase::Holding => step,
        };
        if self.latency * LOW < self.aim {
            (self.phase, self.aim) = (Phase::SlowStart, first_aim(self.latency, self.patience));
        }
        self.phase = match self.phase {
            Phase::SlowStart if self.latency > high => Phase::Cutting,
            Phase::Cutting if self.latency <= self.aim.midpoint(high) => Phase::Holding,
            phase => phase,
        };
        self.raise_aim_if_cut_in_vain();
    }

    /// A high latency is the service's own if a deep cut leaves it as it was, or if the limit is down to
    /// what the service has served without a queue.
    fn raise_aim_if_cut_in_vain(&mut self) {
        let (limit_before, latency_before) = self.before_cut;
        let has_moved = !(1.0 / MOVED..MOVED).contains(&(self.latency / latency_before));
        // Once the aim has been met, chance and other processes can bring a high latency too.
        let high = if self.phase == Phase::Holding { MOVED } else { HIGH } * self.aim;
        let is_down_to_proven = self.limit < self.proven && self.latency > high;
        let is_deep = is_down_to_proven || self.limit < DEEP_CUT * limit_before;
        if self.latency <= self.aim || has_moved {
            self.before_cut = (self.limit, self.latency);
        } else if is_deep && HIGH * self.latency > latency_before {
            self.aim += self.patience / STEPS_PER_PATIENCE;
            self.limit = limit_before.max(self.proven).max(1.0);
        }
    }
}
