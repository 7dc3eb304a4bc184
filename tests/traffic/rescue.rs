//! A default `Dependency` gets from a service what it can give, and spares one that is down.

use crate::draw::{Draw, OVERLOAD};
use crate::quota::Quota;
use crate::service::{Failure, ONSET, Trouble, Victims, Work};
use crate::world::{Callers, Case};
use crate::{cases, default_dependency, judge, setting};

/// Scored once attempts have timed out, and the service has worked off what it was sent until then.
fn check_overload(first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) {
    let overloaded = |case: &mut Case, draw: &mut Draw| {
        // A smaller service keeps the run short.
        let capacity = if setting("CASES").is_some() { 250.0 } else { 25.0 };
        case.service.mean_work = case.service.mean_work.max(case.service.workers as f64 / capacity);
        (case.load, case.scored_from, case.scored_for) = (draw.within(OVERLOAD), Some(100.0), 40.0);
        case.processes = case.processes.min(4);
        shape(case, draw);
    };
    judge(cases(first_seed, overloaded), default_dependency, |_, ours| {
        ours.goodput >= 0.9 && ours.time.as_secs() < 5 && ours.failure_time.as_secs() < 10
    });
}

#[test]
fn a_service_that_queues() {
    check_overload(40_000, |case, draw| {
        let (hits, ratio) = (draw.within(0.02..0.1), draw.within(2.0..20.0));
        case.service.work = draw.one_of(&[
            Work::Varied,
            Work::LongTail,
            Work::Cached(hits),
            Work::ByOperation(ratio),
        ]);
    });
}

#[test]
fn callers_with_different_timeouts() {
    check_overload(49_000, |case, draw| case.timeouts[0] = draw.within(3.0..10.0));
}

#[test]
fn a_service_that_sheds() {
    check_overload(41_000, |case, _| case.service.sheds = true);
}

#[test]
fn callers_that_leave() {
    check_overload(42_000, |case, draw| case.callers = Callers::Leaving(draw.within(2.5..6.0)));
}

#[test]
fn an_overloaded_service_that_moves_far_away() {
    check_overload(43_000, |case, draw| {
        case.service.trouble = Trouble::Moves(draw.within(0.3..2.0))
    });
}

#[test]
fn an_overloaded_service_with_a_bad_tenant() {
    check_overload(44_000, |case, draw| {
        case.service.victims = Victims::Tenant(0.1);
        case.service.failure = draw.one_of(&[Failure::Broken, Failure::Busy, Failure::TimedOut]);
    });
}

#[test]
fn after_a_long_stall() {
    check_overload(45_000, |case, draw| {
        (case.load, case.service.trouble) = (0.6, Trouble::Stall(draw.within(15.0..40.0)));
        case.scored_from = Some(case.service.steady_from() + 40.0);
    });
}

#[test]
fn a_cold_burst() {
    let burst = |case: &mut Case, draw: &mut Draw| {
        case.service.mean_work = case.service.workers as f64 / draw.within(80.0..200.0);
        let calls = (case.service.capacity() * draw.within(12.0..20.0)) as usize;
        (case.processes, case.callers) = (1, Callers::Batch { calls, width: calls });
    };
    judge(cases(46_000, burst), default_dependency, |_, ours| ours.goodput >= 0.99);
}

#[test]
fn a_batch_over_a_quota() {
    let over_quota = |case: &mut Case, draw: &mut Draw| {
        let (per_second, window) = (draw.within(20.0..60.0), draw.one_of(&[1.0, 2.0, 5.0, 10.0]));
        let sends_hints = draw.one_of(&[false, true]);
        case.service.quota =
            Some(Quota { per_second, window, is_token_bucket: false, sends_hints });
        let (calls, width) = (200 * per_second as usize, draw.within(30.0..300.0) as usize);
        (case.processes, case.callers) = (case.processes.min(2), Callers::Batch { calls, width });
    };
    // Until a retry has succeeded, nothing tells a quota from an outage. Without a hint, the calls of
    // the first window use up their retries before that.
    judge(cases(47_000, over_quota), default_dependency, |case, ours| {
        let has_hints = case.service.quota.is_some_and(|quota| quota.sends_hints);
        ours.goodput >= if has_hints { 0.95 } else { 0.75 } && ours.time.as_secs() < 300
    });
}

#[test]
fn a_service_that_is_down_is_spared() {
    for (trouble, most_sent) in [(Trouble::Down(200.0), 2.1), (Trouble::Silent(200.0), 0.5)] {
        let down = |case: &mut Case, _: &mut Draw| {
            (case.service.trouble, case.processes, case.scored_from) =
                (trouble, 1, Some(ONSET + 40.0));
        };
        judge(cases(48_000, down), default_dependency, |_, ours| ours.sent <= most_sent);
    }
}
