//! A test for each rule. The timeout is a second, so the target is 100 ms.

use super::*;
use crate::call::settings::OperationId;
use crate::platform::clock::Clock;

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A limit, and the attempts that it is told of. One ends every 10 ms.
struct Rig {
    adaptive: Adaptive,
    now: Instant,
    caller: Caller,
    load: Load,
}

impl Rig {
    /// After a while with 10 callers and a latency of 20 ms.
    fn calm() -> Self {
        let mut rig = Self {
            adaptive: Adaptive::new(Bounds::WIDEST),
            now: Clock::System.now() + Duration::from_secs(60),
            caller: Caller { timeout: millis(1000), ..Caller::default() },
            load: Load::default(),
        };
        rig.rounds(2, 20, 10);
        rig
    }

    /// The delay and the callers have grown, to 300 ms and 60, and callers wait.
    fn steering() -> Self {
        let mut rig = Self::calm();
        rig.rounds(1, 140, 30);
        rig.rounds(2, 320, 60);
        rig.load.waiting = 5;
        rig
    }

    /// The last attempts have all timed out.
    fn silent() -> Self {
        let mut rig = Self::calm();
        rig.fail(Ending::TimedOut, 1000);
        rig
    }

    /// Three in four first attempts have been told "busy".
    fn mostly_busy(serves_retries: bool) -> Self {
        let mut rig = Self::calm();
        rig.busy_rounds(5, serves_retries);
        rig
    }

    fn end(&mut self, ending: Ending, latency: u64) {
        self.now += millis(10);
        let (caller, ended, latency) = (self.caller, self.now, millis(latency));
        let (sent, in_flight) = (ended - latency, self.load.in_flight);
        self.adaptive
            .record(&Sample { caller, ending, sent, ended, latency, in_flight }, self.load);
    }

    fn rounds(&mut self, count: u32, latency: u64, in_flight: usize) {
        self.load.in_flight = in_flight;
        (0..count * ENOUGH_SAMPLES).for_each(|_| self.end(Ending::Response, latency));
    }

    fn busy_rounds(&mut self, count: u32, serves_retries: bool) {
        self.load.waiting = 5;
        for response in 0..count * ENOUGH_SAMPLES {
            self.caller.is_retry = false;
            (0..3).for_each(|_| self.end(Ending::Busy, 1));
            self.caller.is_retry = serves_retries && response % 2 == 0;
            self.end(Ending::Response, 20);
        }
    }

    /// Enough attempts for a silence, all sent after the last response.
    fn fail(&mut self, ending: Ending, latency: u64) {
        self.now += millis(latency);
        (0..UNANSWERED).for_each(|_| self.end(ending, latency));
    }

    fn call(&mut self, operation: &str) {
        self.caller.operation = OperationId::of(operation);
    }

    /// How long an attempt that finds no permit now must wait.
    fn wait_for_room(&mut self, since: Instant) -> Duration {
        let room = self.adaptive.make_room(self.caller, since, None, self.load, self.now);
        room.err().map_or(Duration::ZERO, |at| at - self.now)
    }

    fn limit(&self) -> usize {
        self.adaptive.limit()
    }

    fn is_open(&self) -> bool {
        matches!(self.adaptive.mode, Mode::Open(_))
    }
}

// The open limit.

#[test]
fn a_burst_may_be_twice_what_the_service_has_taken() {
    let mut rig = Rig::calm();
    assert_eq!(rig.limit(), BURST);
    rig.rounds(1, 20, 500);
    assert_eq!(rig.limit(), 1000);
}

#[test]
fn a_quick_service_may_take_a_larger_burst() {
    let mut open = Open::default();
    open.prove_throughput(10_000.0, 0.125);
    assert_eq!(open.limit(), 3750);
}

#[test]
fn an_open_limit_lets_all_in_once_no_response_comes() {
    let mut rig = Rig::calm();
    (rig.load.in_flight, rig.load.waiting) = (BURST, 1000);
    let since = rig.now;
    assert_eq!(rig.wait_for_room(since), millis(100));
    rig.now += millis(100);
    assert_eq!(rig.wait_for_room(since), Duration::ZERO);
    assert!(rig.limit() > BURST + 1000);
}

// What is an overload.

#[test]
fn a_backlog_closes_the_limit_only_if_more_attempts_come_at_once() {
    let stays_open_after = |pause| {
        let mut rig = Rig::calm();
        rig.caller = Caller { timeout: Duration::MAX, only_fears_refusal: true, ..rig.caller };
        for in_flight in 1..=20 {
            rig.load.in_flight = in_flight;
            rig.end(Ending::Response, 10 * in_flight as u64);
        }
        assert!(rig.adaptive.is_open() && (21..30).contains(&rig.adaptive.limit()));
        rig.load.in_flight = rig.adaptive.limit();
        let now = rig.now + millis(pause);
        _ = rig.adaptive.make_room(rig.caller, now, None, rig.load, now);
        rig.adaptive.is_open() && rig.adaptive.limit() == BURST
    };
    assert_eq!([10, 500].map(stays_open_after), [false, true]);
}

#[test]
fn a_service_that_is_slower_at_a_stroke_is_not_overloaded() {
    let mut rig = Rig::calm();
    rig.rounds(1, 500, 20);
    rig.rounds(20, 500, 200);
    assert!(rig.is_open());
}

#[test]
fn a_growing_delay_with_the_same_callers_is_no_overload() {
    let mut rig = Rig::calm();
    (2..9).for_each(|tenths| rig.rounds(1, 100 * tenths, 50));
    assert!(rig.is_open());
}

#[test]
fn one_slow_round_is_chance() {
    let mut rig = Rig::calm();
    [(140, 30), (320, 60), (140, 60)]
        .into_iter()
        .for_each(|(time, callers)| rig.rounds(1, time, callers));
    assert!(rig.is_open());
}

#[test]
fn callers_that_grew_before_the_delay_did_are_no_overload() {
    let mut rig = Rig::calm();
    [(140, 30), (140, 60), (320, 60)]
        .into_iter()
        .for_each(|(time, callers)| rig.rounds(2, time, callers));
    assert!(rig.is_open());
}

#[test]
fn cache_hits_do_not_hide_a_queue() {
    let mut rig = Rig::calm();
    for (latency, callers) in [(140, 30), (140, 30), (320, 60), (320, 60), (320, 60)] {
        rig.load.in_flight = callers;
        (0..6).for_each(|_| {
            [1, latency].into_iter().for_each(|time| rig.end(Ending::Response, time))
        });
    }
    assert!(!rig.is_open());
}

#[test]
fn ever_slower_operations_are_no_queue() {
    let mut rig = Rig::calm();
    for (operation, latency, callers) in [("list", 140, 30), ("report", 320, 60)] {
        rig.call(operation);
        rig.rounds(2, latency, callers);
    }
    assert!(rig.is_open());
}

#[test]
fn the_quickest_of_a_few_responses_is_taken_for_too_slow() {
    let now = Clock::System.now();
    let mut round = Round::new(now, 0.1);
    [0.25, 0.75].into_iter().for_each(|latency| round.add(latency, 0.0, 2));
    assert_eq!(round.reading(now, 0.1).queue.unwrap().delay, 0.0);
}

#[test]
fn the_delay_is_taken_only_off_the_responses_that_queued() {
    let now = Clock::System.now();
    let mut round = Round::new(now, 0.1);
    round.add(0.75, 0.25, 2);
    (0..3).for_each(|_| round.add_bypassing(0.0));
    assert_eq!(round.reading(now, 0.1).latency_without_queue, 0.0625);
}

// Steering.

#[test]
fn the_limit_moves_by_the_throughput_times_the_excess_delay_and_one_more() {
    let mut rig = Rig::steering();
    // 60 in flight, at 100 a second and 200 ms too much.
    assert!((40..=41).contains(&rig.limit()), "{}", rig.limit());
    rig.rounds(1, 65, 40);
    assert_eq!(rig.limit(), 46);
}

#[test]
fn a_wide_spread_raises_the_target() {
    let queue = round::Measured { delay: 0.15, in_flight: 50.0, throughput: 100.0, spread: 0.5 };
    let (mut steering, reading) =
        (Steering::new(1.0), Reading { queue: Some(queue), ..Reading::default() });
    (0..10).for_each(|_| _ = steering.steer(&reading, 0.1));
    assert!(steering.limit > 50.0, "{}", steering.limit);
}

#[test]
fn a_round_of_nothing_but_quick_responses_raises_the_limit() {
    let mut steering = Steering::new(10.0);
    steering.steer(&Reading { bypassing: 3.0, ..Reading::default() }, 0.1);
    assert_eq!(steering.limit, 14.0);
}

#[test]
fn a_high_delay_that_does_not_change_is_cut_further() {
    let mut rig = Rig::steering();
    rig.rounds(2, 130, 50);
    assert!(rig.limit() <= 41, "{}", rig.limit());
}

#[test]
fn only_a_deep_cut_that_changes_nothing_moves_the_baseline() {
    for (in_flight, moves) in [(50, false), (25, true)] {
        let mut rig = Rig::steering();
        rig.rounds(ROUNDS_AT_DEEP_CUT, 320, in_flight);
        assert_eq!(rig.limit() == 60, moves, "{}", rig.limit());
    }
}

#[test]
fn a_limit_that_holds_nobody_back_opens() {
    for (waiting, opens) in [(1, false), (0, true)] {
        let mut rig = Rig::steering();
        rig.load.waiting = waiting;
        rig.rounds(20, 20, 10);
        assert_eq!(rig.is_open(), opens);
    }
}

#[test]
fn so_does_one_that_has_no_news_of_the_queue() {
    let mut rig = Rig::steering();
    rig.now += millis(3100);
    rig.wait_for_room(rig.now);
    assert!(rig.is_open());
}

#[test]
fn permits_that_are_held_for_long_let_a_probe_by() {
    let mut rig = Rig::steering();
    let wait = rig.wait_for_room(rig.now);
    assert!((millis(200)..millis(300)).contains(&wait), "{wait:?}");
    rig.now += wait;
    assert_eq!([(); 2].map(|()| rig.wait_for_room(rig.now)), [Duration::ZERO, wait]);
}

// Silence.

#[test]
fn a_silent_service_gets_only_probes_until_it_responds() {
    let mut rig = Rig::silent();
    assert_eq!((rig.limit(), rig.wait_for_room(rig.now)), (1, LEAST_PROBE_GAP));
    rig.end(Ending::Response, 20);
    assert!(rig.limit() > 1 && !rig.is_open());
}

#[test]
fn timeouts_beside_later_responses_are_no_silence() {
    let mut rig = Rig::calm();
    (0..UNANSWERED).for_each(|_| rig.end(Ending::TimedOut, 1000));
    assert!(rig.is_open());
}

#[test]
fn another_operation_is_tried_at_once_and_its_response_opens_the_limit() {
    let mut rig = Rig::silent();
    rig.call("other");
    assert_eq!([(); 2].map(|()| rig.wait_for_room(rig.now).is_zero()), [true, false]);
    rig.end(Ending::Response, 20);
    assert!(rig.is_open());
}

#[test]
fn only_an_attempt_that_ends_overdue_but_on_time_counts_as_unanswered() {
    use Ending::{Abandoned, Error, TimedOut};
    for (ending, latency, counts) in [
        (Abandoned, 500, true),
        (Error, 500, true),
        (Abandoned, 90, false),
        (Error, 30, false),
        (TimedOut, 5000, false),
    ] {
        let mut rig = Rig::calm();
        rig.fail(ending, latency);
        assert_eq!(rig.limit() == 1, counts, "{ending:?} {latency}");
    }
}

#[test]
fn callers_that_leave_set_the_target() {
    let mut rig = Rig::calm();
    rig.fail(Ending::Abandoned, 500);
    assert_eq!(rig.adaptive.target(rig.caller), 0.05);
}

#[test]
fn a_slower_response_shows_that_errors_were_no_timeouts() {
    for (ending, opens) in [(Ending::Error, true), (Ending::Abandoned, false)] {
        let mut rig = Rig::calm();
        rig.fail(ending, 500);
        rig.end(Ending::Response, 520);
        assert_eq!(rig.is_open(), opens, "{ending:?}");
    }
}

// Shedding.

#[test]
fn mostly_busy_starts_a_trial_only_if_retries_are_served() {
    assert!(matches!(Rig::mostly_busy(true).adaptive.mode, Mode::Shedding(_)));
    assert!(Rig::mostly_busy(false).is_open());
}

#[test]
fn busy_takes_a_permit_down_to_half_and_responses_bring_it_back() {
    let mut trial = Trial::new(20.0, Clock::System.now());
    trial.count_busy();
    assert_eq!(trial.limit, 19.0);
    (0..50).for_each(|_| trial.count_busy());
    (0..16).for_each(|response| trial.count_response(response < 8));
    assert_eq!(trial.limit, 11.0);
}

#[test]
fn a_trial_that_does_not_help_ends_and_is_not_soon_repeated() {
    let mut rig = Rig::mostly_busy(true);
    rig.busy_rounds(ROUNDS_IN_VAIN, true);
    for _ in 0..ROUNDS_CLEARED / 2 {
        assert!(rig.is_open());
        rig.busy_rounds(1, true);
    }
}

#[test]
fn a_trial_that_helps_ends_too_and_may_be_repeated() {
    let mut rig = Rig::mostly_busy(true);
    // Each of these takes half of the longest trial.
    rig.rounds(500, 20, 10);
    assert!(!rig.is_open());
    rig.rounds(500, 20, 10);
    assert!(rig.is_open());
    rig.busy_rounds(5, true);
    assert!(!rig.is_open());
}
