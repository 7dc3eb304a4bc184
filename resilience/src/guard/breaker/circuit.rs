//! The breaker's state machine. It takes no lock, and is told the time.

use super::thresholds::Thresholds;
use super::window::Window;
use crate::call::outcome::{Change, Health};
use crate::circuit_state::CircuitState;
use crate::guard::probe::{self, Probe, Watcher, next_generation};
use crate::platform::clock::Instant;
use core::time::Duration;

/// How an attempt was let through.
#[derive(Clone, Copy)]
pub(super) struct Admission<'a> {
    pub(super) generation: u64,
    pub(super) probe: Option<&'a Probe>,
}

pub(super) struct Circuit {
    /// Renewed at each change of state and unique in the process, so an admission matches neither a
    /// later state nor another breaker, even one that has moved to the same address.
    generation: u64,
    phase: Phase,
    window: Window,
}

enum Phase {
    /// A `const fn` cannot take a generation, so the first attempt does.
    Unused,
    Closed {
        failures: u32,
    },
    Open {
        since: Instant,
        /// The last probe failed after another breaker had refused a call inside it.
        probe_met_refusal: bool,
    },
    ForcedOpen,
    Probing {
        since: Instant,
        probe: Watcher,
        /// How many attempts nested inside a probe have failed in a row.
        nested_failures: u32,
    },
}

impl Circuit {
    pub(super) const UNUSED: Self =
        Self { generation: 0, phase: Phase::Unused, window: Window::EMPTY };

    pub(super) fn generation(&self) -> u64 {
        self.generation
    }

    pub(super) fn is_closed(&self) -> bool {
        matches!(self.phase, Phase::Closed { .. })
    }

    /// Whether a success would change nothing. A failure rate needs to hear of every one.
    pub(super) fn ignores_success(&self, thresholds: &Thresholds) -> bool {
        matches!(self.phase, Phase::Closed { failures: 0 }) && thresholds.rate.is_none()
    }

    pub(super) fn state(&self, thresholds: &Thresholds, now: Instant) -> CircuitState {
        match self.phase {
            Phase::Unused | Phase::Closed { .. } => CircuitState::Closed,
            Phase::Open { .. } | Phase::ForcedOpen if self.refusal(thresholds, now).is_some() => {
                CircuitState::Open
            }
            _ => CircuitState::HalfOpen,
        }
    }

    #[cfg(feature = "limits")]
    pub(super) fn is_forced_open(&self) -> bool {
        matches!(self.phase, Phase::ForcedOpen)
    }

    /// How much longer the retry of a call that has just failed would be refused, if it would. Inside
    /// a probe, a call may retry for as long as a closed breaker would have let it.
    pub(super) fn refuses_retry(&self, thresholds: &Thresholds, now: Instant) -> Option<Duration> {
        match self.phase {
            Phase::Probing { nested_failures, .. } if probe::is_inside(self.generation) => {
                (nested_failures >= thresholds.failures).then_some(Duration::ZERO)
            }
            _ => self.refusal_here(thresholds, now),
        }
    }

    /// Like [`refusal`](Self::refusal), but with the two exceptions for a call inside a probe.
    fn refusal_here(&self, thresholds: &Thresholds, now: Instant) -> Option<Duration> {
        match self.phase {
            Phase::Probing { .. } if probe::is_inside(self.generation) => None,
            // Two breakers whose probes call each other would take turns to reopen for ever.
            Phase::Open { probe_met_refusal: true, .. } if probe::is_inside_any() => None,
            _ => self.refusal(thresholds, now),
        }
    }

    /// How much longer attempts are refused, if they are.
    fn refusal(&self, thresholds: &Thresholds, now: Instant) -> Option<Duration> {
        let since = match &self.phase {
            Phase::ForcedOpen => return Some(thresholds.open_for),
            Phase::Open { since, .. } => since,
            Phase::Probing { since, probe, .. } if probe.is_running() => since,
            _ => return None,
        };
        let left = thresholds.open_for.saturating_sub(now.saturating_duration_since(*since));
        (!left.is_zero()).then_some(left)
    }

    /// Refuses an attempt, with how much longer attempts are refused.
    pub(super) fn check(&self, thresholds: &Thresholds, now: Instant) -> Result<(), Duration> {
        let Some(retry_in) = self.refusal_here(thresholds, now) else { return Ok(()) };
        probe::note_refusal();
        Err(retry_in)
    }

    /// Lets an attempt through in the current generation, perhaps as a probe.
    pub(super) fn admit(
        &mut self,
        thresholds: &Thresholds,
        now: Instant,
    ) -> Result<(Option<Probe>, Change), Duration> {
        self.check(thresholds, now)?;
        if probe::is_inside(self.generation) {
            return Ok((None, None));
        }
        if let Phase::Unused = self.phase {
            self.close();
        }
        if let Phase::Closed { .. } = self.phase {
            return Ok((None, None));
        }

        // A probe that replaces another keeps the generation, so the first one's result still counts.
        // Otherwise a healthy service that takes longer than `open_for` could never close the breaker.
        let change =
            (!matches!(self.phase, Phase::Probing { .. })).then_some(CircuitState::HalfOpen);
        if change.is_some() {
            self.generation = next_generation();
        }
        let (probe, watcher) = Probe::start(self.generation);
        self.phase = Phase::Probing { since: now, probe: watcher, nested_failures: 0 };
        Ok((Some(probe), change))
    }

    pub(super) fn record(
        &mut self,
        thresholds: &Thresholds,
        admission: Admission<'_>,
        health: Health,
        ran_for: Duration,
        now: Instant,
    ) -> Change {
        if admission.generation != self.generation || health == Health::Unknown {
            return None;
        }
        let failed = health == Health::Bad;
        let count =
            |failures: &mut u32| *failures = if failed { failures.saturating_add(1) } else { 0 };
        if let (Phase::Probing { nested_failures, .. }, None) = (&mut self.phase, admission.probe) {
            // Only the probe's own result changes the state.
            count(nested_failures);
            return None;
        }
        if let Phase::Closed { failures } = &mut self.phase {
            count(failures);
            let too_many = *failures >= thresholds.failures;
            let too_often = thresholds
                .rate
                .as_ref()
                .is_some_and(|rate| self.window.record(rate, health, ran_for, now));
            if !too_many && !too_often {
                return None;
            }
        } else if !failed {
            self.close();
            return Some(CircuitState::Closed);
        }
        let probe_met_refusal = admission.probe.is_some_and(Probe::met_refusal);
        self.enter(Phase::Open { since: now, probe_met_refusal });
        Some(CircuitState::Open)
    }

    pub(super) fn close(&mut self) {
        self.enter(Phase::Closed { failures: 0 });
    }

    pub(super) fn force_open(&mut self) {
        self.enter(Phase::ForcedOpen);
    }

    fn enter(&mut self, phase: Phase) {
        *self = Self { generation: next_generation(), phase, window: Window::EMPTY };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use CircuitState::{Closed, HalfOpen, Open};
    use Health::{Bad, Good, Unknown};

    const SECOND: Duration = Duration::from_secs(1);
    const TWO_FAILURES: &Thresholds = &Thresholds::new(2, Duration::from_secs(10));

    /// An attempt that has been let through.
    struct Running(u64, Option<Probe>);

    fn admit(circuit: &mut Circuit, now: Instant) -> Result<Running, Duration> {
        let (probe, _) = circuit.admit(TWO_FAILURES, now)?;
        Ok(Running(circuit.generation, probe))
    }

    fn end(circuit: &mut Circuit, attempt: Running, health: Health, now: Instant) -> Change {
        let admission = Admission { generation: attempt.0, probe: attempt.1.as_ref() };
        circuit.record(TWO_FAILURES, admission, health, Duration::ZERO, now)
    }

    fn attempt(circuit: &mut Circuit, health: Health, now: Instant) -> Change {
        let attempt = admit(circuit, now).unwrap();
        end(circuit, attempt, health, now)
    }

    fn opened_at(now: Instant) -> Circuit {
        let mut circuit = Circuit::UNUSED;
        assert_eq!([Bad, Bad].map(|health| attempt(&mut circuit, health, now)), [None, Some(Open)]);
        circuit
    }

    #[test]
    fn only_a_success_ends_a_run_of_failures() {
        let (mut circuit, now) = (Circuit::UNUSED, Instant::now());
        let changes =
            [Bad, Good, Bad, Unknown, Bad].map(|health| attempt(&mut circuit, health, now));
        assert_eq!(changes, [None, None, None, None, Some(Open)]);
    }

    #[test]
    fn one_probe_passes_after_open_for_and_its_result_decides() {
        for (health, state) in [(Good, Closed), (Bad, Open)] {
            let now = Instant::now();
            let (mut circuit, due) = (opened_at(now), now + 10 * SECOND);
            assert_eq!(admit(&mut circuit, now + 4 * SECOND).err(), Some(6 * SECOND));
            let probe = admit(&mut circuit, due).unwrap();
            assert_eq!(circuit.state(TWO_FAILURES, due), HalfOpen);
            assert_eq!(admit(&mut circuit, due).err(), Some(10 * SECOND));
            assert_eq!(end(&mut circuit, probe, health, due), Some(state));
        }
    }

    #[test]
    fn a_dropped_probe_is_replaced_at_once_and_a_slow_one_still_counts() {
        let now = Instant::now();
        let (mut circuit, due) = (opened_at(now), now + 10 * SECOND);
        drop(admit(&mut circuit, due).unwrap());
        let slow = admit(&mut circuit, due).unwrap();
        let _next = admit(&mut circuit, due + 10 * SECOND).unwrap();
        assert_eq!(end(&mut circuit, slow, Good, due + 11 * SECOND), Some(Closed));
    }

    #[test]
    fn a_result_from_before_a_change_of_state_is_ignored() {
        let (mut circuit, now) = (Circuit::UNUSED, Instant::now());
        let early = admit(&mut circuit, now).unwrap();
        circuit.force_open();
        assert_eq!(end(&mut circuit, early, Good, now), None);
        assert_eq!(circuit.state(TWO_FAILURES, now + 3600 * SECOND), Open);
    }
}
