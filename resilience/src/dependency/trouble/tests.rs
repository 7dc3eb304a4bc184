use super::hold::{Held, Hold};
use super::operation::{Operation, Report, Sign, Trouble};
use crate::platform::clock::{Clock, Instant};
use std::time::Duration;

const SUCCESS: Sign = Sign::Success { was_throttled: false };
const BUSY: Sign = Sign::Throttled(Duration::ZERO);

fn millis(time: u64) -> Duration {
    Duration::from_millis(time)
}

struct Story {
    operation: Operation,
    now: Instant,
}

impl Story {
    fn new() -> Self {
        Self { operation: Operation::new(), now: Clock::System.now() }
    }

    /// So many attempts, one after the other, each of which takes `time` milliseconds.
    fn meets(&mut self, count: u32, sign: Sign, time: u64) -> Option<Trouble> {
        for _ in 0..count {
            let serial = Some(self.operation.send(true, 1, &mut Vec::new()));
            let report = Report { sign, serial, sent: self.now, callers: 1 };
            self.now += millis(time);
            self.operation.record(&report, true, self.now, &mut Vec::new());
        }
        self.operation.trouble(self.now)
    }
}

#[test]
fn an_outage_takes_two_dozen_quick_failures_over_a_second() {
    for (count, time, is_down) in
        [(24, 50, true), (23, 50, false), (200, 1, false), (24, 1500, false)]
    {
        assert_eq!(
            Story::new().meets(count, Sign::Failure, time).is_some(),
            is_down,
            "{count} {time}"
        );
    }
}

#[test]
fn an_attempt_that_is_pending_may_yet_succeed() {
    let mut story = Story::new();
    story.operation.send(true, 1, &mut Vec::new());
    assert_eq!(story.meets(100, Sign::Failure, 50), None);
}

#[test]
fn where_most_attempts_fail_a_run_must_be_longer() {
    let mut story = Story::new();
    for _ in 0..20 {
        story.meets(4, Sign::Failure, 50);
        story.meets(1, SUCCESS, 50);
    }
    assert_eq!(
        [40, 200].map(|count| story.meets(count, Sign::Failure, 50)),
        [None, Some(Trouble::Down)]
    );
}

#[test]
fn retries_are_held_only_where_they_have_helped() {
    for was_throttled in [false, true] {
        let mut story = Story::new();
        story.meets(1, BUSY, 1);
        story.meets(1, Sign::Success { was_throttled }, 1);
        let troubles = [11, 1].map(|count| story.meets(count, BUSY, 1));
        assert_eq!(troubles, [None, was_throttled.then_some(Trouble::Throttled)]);
        assert_eq!(story.operation.hold.is_some(), was_throttled);
    }
}

#[test]
fn the_retry_with_the_most_attempts_left_tries_first_and_a_success_lets_two_with_the_fewest_go() {
    let (start, woken) = (Clock::System.now(), &mut Vec::new());
    let (mut hold, due) = (Hold::new(start), start + millis(1000));
    hold.count_throttled(millis(1000), start, 5, start);
    let retries = [2, 3, 1, 2, 3].map(|attempts| Held::new(attempts, start));
    assert!(retries.iter().all(|retry| hold.ask(retry, true, start, woken) == Err(due)));

    let mut going = |hold: &mut Hold| {
        retries.each_ref().map(|retry| hold.ask(retry, false, due, woken).is_ok())
    };
    assert_eq!(going(&mut hold), [false, false, true, false, false]);
    hold.count_success(due, due, &mut Vec::new());
    assert_eq!(going(&mut hold), [false, true, true, false, true]);
}
