//! A test for each rule of an operation's breaker, pause and pace.

use super::operation::Operation;
use super::pace::{Boundary, Pace};
use super::run::Run;
use super::{Asker, Passage, Report, Rules, Sign};
use crate::circuit_state::CircuitState::{self, Closed, Open};
use crate::limits::tuning::*;
use crate::platform::clock::{Clock, Instant};
use std::time::Duration;

const ALL: Rules = Rules { breaker: true, quota: true };
const BUSY: Sign = Sign::Busy(Duration::ZERO);

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

struct Rig {
    operation: Operation,
    now: Instant,
}

impl Rig {
    fn new() -> Self {
        let now = Clock::System.now();
        Self { operation: Operation::new(now), now }
    }

    fn down() -> Self {
        let mut rig = Self::new();
        rig.first_attempts(RUN, Sign::Failure, 100);
        rig
    }

    fn paused() -> Self {
        let mut rig = Self::new();
        rig.first_attempts(RUN, BUSY, 0);
        rig
    }

    fn send(&mut self, sign: Sign, is_first: bool) -> Report {
        let numbers = self.operation.send(is_first, ALL);
        Report { sign, numbers, sent: self.now, is_first, is_probe: false }
    }

    fn end(&mut self, report: Report, after: u64) {
        self.now += millis(after);
        self.operation.record(&report, ALL, 0, self.now);
    }

    /// One after another, each taking `time`.
    fn attempts(&mut self, count: u32, sign: Sign, time: u64, is_first: bool) {
        for _ in 0..count {
            let report = self.send(sign, is_first);
            self.end(report, time);
        }
    }

    fn first_attempts(&mut self, count: u32, sign: Sign, time: u64) {
        self.attempts(count, sign, time, true);
    }

    /// Windows of a quota, each with 50 successes and then "busy" for `dry` milliseconds.
    fn windows(&mut self, count: u32, dry: u64, serves_retries: bool) {
        for _ in 0..count {
            self.attempts(50, Sign::Success, (1000 - dry) / 50, !serves_retries);
            self.first_attempts(50, BUSY, dry / 50);
        }
    }

    fn asker(&self, sent_before: u32, is_last: bool) -> Asker {
        let (since, until) = (self.now, self.now + millis(15_000));
        Asker { sent_before, is_last, gives_up: false, since, until, was_held: false }
    }

    fn ask(&mut self, sent_before: u32, is_last: bool) -> Passage {
        self.operation.ask(self.asker(sent_before, is_last), ALL, self.now)
    }

    fn circuit(&self) -> CircuitState {
        self.operation.breaker.state(self.now)
    }

    fn pace(&self) -> Option<f64> {
        self.operation.quota.pace(self.now).map(f64::round)
    }
}

// Runs.

#[test]
fn a_pending_attempt_breaks_a_run() {
    let mut run = Run::default();
    let attempts = Vec::from_iter((0..RUN + 1).map(|_| run.send()));
    attempts.iter().filter(|attempt| **attempt != 5).for_each(|attempt| run.fail(*attempt));
    assert!(!run.is_long());
    run.fail(5);
    assert!(run.is_long());
}

#[test]
fn usual_failures_make_a_run_longer_but_one_outage_does_not() {
    for (gaps, is_long) in [([3; 20].as_slice(), false), (&[0, 1000, 0], true)] {
        let mut run = Run::default();
        let fail = |run: &mut Run, count| {
            for _ in 0..count {
                let attempt = run.send();
                run.fail(attempt);
            }
        };
        for gap in gaps {
            fail(&mut run, *gap);
            let attempt = run.send();
            run.succeed(attempt);
        }
        fail(&mut run, RUN);
        assert_eq!(run.is_long(), is_long, "{gaps:?}");
    }
}

// The breaker.

#[test]
fn an_outage_is_a_run_of_first_attempts_that_lasts() {
    for (count, sign, time, is_first, circuit) in [
        (RUN, Sign::Failure, 100, true, Open),
        (RUN - 1, Sign::Failure, 1000, true, Closed),
        (100, Sign::Failure, 5, true, Closed),
        (100, Sign::Failure, 100, false, Closed),
        (100, BUSY, 100, true, Closed),
        (152, BUSY, 100, true, Open),
    ] {
        let mut rig = Rig::new();
        rig.attempts(count, sign, time, is_first);
        assert_eq!(rig.circuit(), circuit, "{count} {sign:?} {time} {is_first}");
    }
}

#[test]
fn timeouts_count_that_were_sent_before_the_operation_was_watched() {
    let mut rig = Rig::new();
    let report = Rig::new().send(Sign::Timeout, true);
    (0..RUN).for_each(|_| rig.end(report, 100));
    assert_eq!(rig.circuit(), Open);
}

#[test]
fn any_success_ends_an_outage() {
    let mut rig = Rig::down();
    rig.attempts(1, Sign::Success, 1, false);
    assert_eq!(rig.ask(0, false), Passage::Send);
    assert_eq!(rig.circuit(), Closed);
}

#[test]
fn an_outage_withholds_attempts_but_not_the_last_of_a_call_that_has_failed() {
    let mut rig = Rig::down();
    assert!(matches!(
        [rig.ask(0, false), rig.ask(1, false)],
        [Passage::Withhold(_), Passage::Withhold(_)]
    ));
    assert_eq!(rig.ask(1, true), Passage::Send);
}

#[test]
fn a_probe_is_due_after_a_while() {
    let mut rig = Rig::down();
    rig.now += PROBE_GAP;
    assert!(matches!(
        [rig.ask(0, false), rig.ask(0, false)],
        [Passage::Probe, Passage::Withhold(_)]
    ));
}

#[test]
fn many_calls_bring_a_probe_sooner() {
    let mut rig = Rig::down();
    let probes = (0..3 * CALLS_PER_PROBE).filter(|_| rig.ask(0, true) == Passage::Probe);
    assert_eq!(probes.count(), 3);
}

#[test]
fn a_call_that_was_never_sent_waits_for_one_probe() {
    let mut rig = Rig::down();
    let asker = rig.asker(0, true);
    assert!(matches!(rig.operation.ask(asker, ALL, rig.now), Passage::Hold(_)));
    rig.now += millis(1);
    let probe = Report { is_probe: true, ..rig.send(Sign::Failure, true) };
    rig.end(probe, 1);
    assert!(matches!(rig.operation.ask(asker, ALL, rig.now), Passage::Withhold(_)));
}

#[test]
fn probes_that_hang_are_further_apart() {
    let mut rig = Rig::new();
    rig.first_attempts(RUN, Sign::Timeout, 10_000);
    assert_eq!(rig.ask(0, false), Passage::Withhold(millis(2000)));
}

#[test]
fn an_outage_or_a_pause_that_nobody_has_met_for_a_while_holds_nobody() {
    for mut rig in [Rig::down(), Rig::paused()] {
        rig.now += STALE;
        assert_eq!([rig.ask(0, false), rig.ask(0, false)], [Passage::Send; 2]);
    }
}

#[test]
fn an_operation_is_idle_once_nobody_calls_it_and_no_hint_holds() {
    for (sign, time, is_idle) in [
        (Sign::Failure, 1999, false),
        (Sign::Failure, 2000, true),
        (Sign::Busy(millis(9000)), 2000, false),
    ] {
        let mut rig = Rig::new();
        rig.first_attempts(RUN, sign, 100);
        assert_eq!(rig.operation.is_idle(rig.now + millis(time)), is_idle, "{sign:?} {time}");
    }
}

// The pause.

#[test]
fn a_run_of_busy_holds_attempts_and_the_freshest_call_probes() {
    let mut rig = Rig::paused();
    assert!(matches!(rig.ask(0, false), Passage::Hold(_)));
    rig.now += SHORTEST_PAUSE_GAP;
    assert!(matches!([rig.ask(1, false), rig.ask(0, false)], [Passage::Hold(_), Passage::Probe]));
}

#[test]
fn an_attempt_that_cannot_wait_for_a_hint_is_sent() {
    let mut rig = Rig::new();
    rig.first_attempts(RUN, Sign::Busy(millis(45_000)), 0);
    assert_eq!(rig.ask(0, false), Passage::Send);
}

#[test]
fn under_a_pace_one_busy_holds_retries_and_first_attempts_go_on() {
    let mut rig = Rig::new();
    rig.windows(3, 500, true);
    rig.first_attempts(5, Sign::Success, 1);
    rig.first_attempts(1, BUSY, 1);
    assert!(matches!([rig.ask(1, false), rig.ask(0, false)], [Passage::Hold(_), Passage::Probe]));
}

// The pace.

#[test]
fn a_second_dry_run_sets_a_pace_if_retries_are_served() {
    for (windows, dry, serves_retries, pace) in [
        (3, 500, true, Some(55.0)),
        (2, 500, true, None),
        (9, 500, false, None),
        (9, 100, true, None),
    ] {
        let mut rig = Rig::new();
        rig.windows(windows, dry, serves_retries);
        assert_eq!(rig.pace(), pace, "{windows} {dry} {serves_retries}");
    }
}

/// The rate after each period of two seconds, which has so many successes and ends with that boundary.
fn rates(backlog: usize, periods: &[(u32, Boundary)]) -> Vec<Option<f64>> {
    let mut now = Clock::System.now();
    let mut pace = Pace::new(true, now);
    let period = |&(successes, boundary): &(u32, Boundary)| {
        (1..successes).for_each(|_| pace.count_success(Boundary::None, false, backlog, now));
        if boundary != Boundary::None {
            pace.count_busy();
        }
        now += millis(if boundary == Boundary::None { 4000 } else { 2000 });
        pace.count_success(boundary, false, backlog, now);
        pace.rate().map(f64::round)
    };
    periods.iter().map(period).collect()
}

#[test]
fn a_pace_that_meets_no_busy_grows_ever_faster() {
    let periods = [(200, Boundary::AfterDryRun), (440, Boundary::None), (484, Boundary::None)];
    assert_eq!(rates(0, &periods), [110.0, 121.0, 146.0].map(Some));
}

#[test]
fn a_pace_that_only_lowers_the_successes_is_given_up() {
    let periods =
        [(200, Boundary::AfterDryRun), (100, Boundary::AfterBusy), (50, Boundary::AfterBusy)];
    assert_eq!(rates(0, &periods), [Some(110.0), Some(55.0), None]);
}

#[test]
fn a_backlog_keeps_the_pace_up() {
    let rate = |backlog| rates(backlog, &[(2, Boundary::AfterDryRun)])[0];
    assert_eq!([0, 40, 4000].map(rate), [1.0, 5.0, HIGHEST_FLOOR].map(Some));
}

#[test]
fn a_pace_is_forgotten() {
    let mut rig = Rig::new();
    rig.windows(3, 500, true);
    rig.now += LONGEST_PERIOD;
    assert_eq!(rig.pace(), None);
}
