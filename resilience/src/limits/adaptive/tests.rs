use super::steering::{Phase, Steering};
use super::*;
use crate::limits::queue::Id;
use crate::platform::clock::Clock;

const TIMEOUT: u64 = 10_000;

fn sample(ending: Ending, sent: Instant, milliseconds: u64) -> Sample {
    let (latency, timeout) = (Duration::from_millis(milliseconds), Duration::from_millis(TIMEOUT));
    let caller = Caller { timeout, is_retry: false, is_held_to_allowance: true };
    Sample { id: Id::of_new_waiter(), caller, ending, sent, ended: sent + latency, latency }
}

/// A limit that has seen responses of 200 ms, then each row's attempts. One is sent every 10 ms.
fn finding_after(rows: &[(usize, Ending, u64)]) -> Finding {
    let (mut limit, mut sent) = (Adaptive::new(Bounds::WIDEST), Clock::System.now());
    for &(count, ending, milliseconds) in [(100, Ending::Response, 200)].iter().chain(rows) {
        for _ in 0..count {
            sent += Duration::from_millis(10);
            limit.record(&sample(ending, sent, milliseconds), 0, true);
        }
    }
    limit.finding()
}

#[test]
fn only_a_dozen_late_attempts_close_it() {
    for (count, ending, milliseconds, is_closed) in [
        (12, Ending::TimedOut, TIMEOUT, true),
        (11, Ending::TimedOut, TIMEOUT, false),
        (12, Ending::Abandoned, 700, true),
        (99, Ending::Abandoned, 500, false),
        // A timeout below the usual latency, and one that was noticed far too late.
        (99, Ending::TimedOut, 100, false),
        (99, Ending::TimedOut, 2 * TIMEOUT, false),
        // A dozen of these were sent after the first was noticed.
        (12 + 2 * TIMEOUT as usize / 10, Ending::TimedOut, 2 * TIMEOUT, true),
        (99, Ending::Response, 9000, false),
        (99, Ending::Error, 9000, false),
        (99, Ending::Busy, 1, false),
        (99, Ending::Unexplained, 9000, false),
    ] {
        let finding = finding_after(&[(count, ending, milliseconds)]);
        assert_eq!(finding == Finding::Silent, is_closed, "{count} {ending:?} {milliseconds}");
    }
}

#[test]
fn a_response_ends_a_run_and_a_quick_one_only_shortens_it() {
    let late = |count| (count, Ending::TimedOut, TIMEOUT);
    assert_eq!(finding_after(&[late(11), (1, Ending::Response, 200), late(11)]), Finding::Healthy);
    assert_eq!(finding_after(&[late(11), (1, Ending::Response, 1), late(6)]), Finding::Healthy);
    assert_eq!(finding_after(&[late(11), (1, Ending::Response, 1), late(7)]), Finding::Silent);
}

#[test]
fn any_answer_ends_a_silence() {
    for (ending, finding) in [
        (Ending::Response, Finding::Recovering),
        (Ending::Error, Finding::Recovering),
        (Ending::Unexplained, Finding::Silent),
    ] {
        assert_eq!(
            finding_after(&[(12, Ending::TimedOut, TIMEOUT), (1, ending, TIMEOUT - 5)]),
            finding
        );
    }
}

/// The latency of a service with so many workers and so many seconds of work.
fn latency(in_flight: f64, workers: f64, work: f64) -> f64 {
    work * (in_flight / workers).max(1.0)
}

#[test]
fn steering_finds_the_limit_that_gives_an_eighth_of_the_patience() {
    for workers in [2.0, 20.0, 500.0] {
        let mut steering = Steering::new(1.0, 0.0, 0.25, 10.0);
        (0..50_000).for_each(|_| steering.count_response(latency(steering.limit, workers, 0.25)));
        assert!(
            steering.phase == Phase::Holding && (4.5..6.0).contains(&(steering.limit / workers)),
            "{workers}: {}",
            steering.limit
        );
    }
}

#[test]
fn steering_gives_way_to_a_latency_that_no_cut_lowers() {
    let mut steering = Steering::new(100.0, 0.0, 0.25, 10.0);
    (0..5000).for_each(|_| steering.count_response(4.0));
    assert!(steering.aim == 5.0 && steering.limit > 100.0, "{} {}", steering.aim, steering.limit);
}

/// Keeps the allowance full for so many rounds of attempts, and gives the most that ran in the last ten.
fn fill(
    allowance: &mut Allowance,
    rounds: usize,
    outcome: impl Fn(usize, usize) -> (Ending, f64),
) -> usize {
    let mut now = Clock::System.now();
    let round = |_| {
        let ids = Vec::from_iter(
            std::iter::from_fn(|| {
                allowance.has_room().then(Id::of_new_waiter).inspect(|id| allowance.start(*id))
            })
            .take(10_000),
        );
        let sent = now;
        for (index, id) in ids.iter().enumerate() {
            let (ending, seconds) = outcome(index, ids.len());
            let sample = sample(ending, sent, (1000.0 * seconds) as u64);
            allowance.forget(*id);
            allowance.record(&sample, 0);
            now = now.max(sample.ended);
        }
        ids.len()
    };
    Vec::from_iter((0..rounds).map(round)).into_iter().rev().take(10).max().unwrap()
}

#[test]
fn the_allowance_keeps_a_service_busy_and_its_queue_short() {
    for workers in [4, 30, 200] {
        let queues =
            |_, in_flight| (Ending::Response, latency(in_flight as f64, workers as f64, 0.1));
        let most = fill(&mut Allowance::default(), 100, queues);
        assert!((workers..=2 * workers).contains(&most), "{workers}: {most}");
    }
}

#[test]
fn the_allowance_stays_near_what_a_service_that_sheds_can_take() {
    let sheds =
        |index, _| if index >= 40 { (Ending::Busy, 0.001) } else { (Ending::Response, 0.1) };
    let most = fill(&mut Allowance::default(), 200, sheds);
    assert!((30..=80).contains(&most), "{most}");
}

#[test]
fn the_allowance_grows_again_at_a_service_that_has_only_become_slower() {
    let mut allowance = Allowance::default();
    let before = fill(&mut allowance, 10, |_, _| (Ending::Response, 0.01));
    assert!(fill(&mut allowance, 20, |_, _| (Ending::Response, 0.1)) > before);
}
