//! A default `Dependency` completes what plain retries complete, and about as soon.

use crate::clients::Plain;
use crate::draw::Draw;
use crate::quota::Quota;
use crate::service::{Failure, ONSET, Trouble, Victims, Work};
use crate::world::{Callers, Case};
use crate::{cases, default_dependency, judge, run};
use std::time::Duration;

const FAULTS: [Failure; 4] = [
    Failure::Broken,
    Failure::Busy,
    Failure::TimedOut,
    Failure::RetryAfter(Duration::from_secs(2)),
];

fn check(first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) {
    judge(cases(first_seed, shape), default_dependency, |case, ours| {
        let plain = run(case, || Plain);
        // A batch that completes more of its calls may take longer.
        let is_batch = matches!(case.callers, Callers::Batch { .. });
        let gain = if is_batch { (ours.goodput / plain.goodput).max(1.0) } else { 1.0 };
        ours.goodput.min(1.0) >= plain.goodput.min(1.0) - 0.01
            && ours.time <= plain.time.mul_f64(1.5 * gain) + Duration::from_millis(20)
    });
}

fn any_work(case: &mut Case, draw: &mut Draw) {
    let (hits, ratio) = (draw.within(0.1..0.7), draw.within(2.0..50.0));
    case.service.work =
        draw.one_of(&[Work::Varied, Work::LongTail, Work::Cached(hits), Work::ByOperation(ratio)]);
}

/// A batch that takes so many seconds when all goes well.
fn batch(case: &mut Case, width: f64, seconds: f64) {
    let per_second = (width / case.service.mean_work).min(case.service.capacity());
    case.callers = Callers::Batch { calls: (seconds * per_second) as usize, width: width as usize };
    case.processes = case.processes.min(width as usize);
}

#[test]
fn a_healthy_service_whatever_its_work() {
    check(20_000, any_work);
}

#[test]
fn a_surge_within_the_capacity() {
    check(21_000, |case, draw| case.callers = Callers::Surging(draw.within(5.0..50.0)));
}

#[test]
fn a_service_that_moves_far_away() {
    check(22_000, |case, draw| case.service.trouble = Trouble::Moves(draw.within(0.2..4.0)));
}

#[test]
fn a_short_stall() {
    check(23_000, |case, draw| {
        (case.load, case.service.trouble) = (0.5, Trouble::Stall(draw.within(1.0..7.0)));
        case.scored_from = Some(ONSET);
    });
}

#[test]
fn a_service_that_flaps() {
    check(24_000, |case, draw| case.service.trouble = Trouble::Flaps(draw.within(0.05..0.8)));
}

#[test]
fn back_after_an_outage() {
    check(25_000, |case, draw| case.service.trouble = Trouble::Down(draw.within(1.0..30.0)));
}

#[test]
fn a_client_that_was_frozen() {
    check(26_000, |case, draw| case.callers = Callers::Frozen(draw.within(2.0..25.0)));
}

#[test]
fn one_bad_operation() {
    check(27_000, |case, draw| {
        (case.service.victims, case.service.failure) = (Victims::Operation, draw.one_of(&FAULTS));
    });
}

#[test]
fn one_bad_tenant() {
    check(28_000, |case, draw| {
        case.service.victims = Victims::Tenant(draw.within(0.05..0.7));
        case.service.failure = draw.one_of(&FAULTS);
    });
}

#[test]
fn one_bad_replica() {
    check(29_000, |case, draw| {
        let share = draw.within(0.05..0.4);
        (case.service.victims, case.service.failure) =
            (Victims::Replica(share), draw.one_of(&FAULTS));
        case.load *= 1.0 - share;
    });
}

#[test]
fn a_bad_tenant_of_a_service_that_moves_or_flaps() {
    check(30_000, |case, draw| {
        any_work(case, draw);
        case.service.victims = Victims::Tenant(draw.within(0.05..0.5));
        case.service.failure = draw.one_of(&FAULTS);
        let troubles =
            [Trouble::Moves(draw.within(0.2..3.0)), Trouble::Flaps(draw.within(0.05..0.5))];
        case.service.trouble = draw.one_of(&troubles);
    });
}

#[test]
fn a_batch_that_queues_at_the_service() {
    check(31_000, |case, draw| {
        any_work(case, draw);
        batch(case, case.service.capacity() * draw.within(0.1..5.0), 30.0);
    });
}

#[test]
fn a_batch_that_meets_a_blip() {
    check(32_000, |case, draw| {
        batch(case, draw.within(4.0..64.0), 30.0);
        case.service.trouble = Trouble::Down(draw.within(0.1..4.0));
    });
}

#[test]
fn a_batch_with_bad_records() {
    check(33_000, |case, draw| {
        batch(case, draw.within(2.0..32.0), 60.0);
        case.service.victims = Victims::Records(draw.within(15.0..200.0) as usize);
    });
}

#[test]
fn a_batch_over_a_token_bucket() {
    check(34_000, |case, draw| {
        let (per_second, window) = (draw.within(20.0..100.0), draw.within(0.2..5.0));
        let sends_hints = draw.one_of(&[false, true]);
        case.service.quota = Some(Quota { per_second, window, is_token_bucket: true, sends_hints });
        case.callers = Callers::Batch { calls: 3000, width: draw.within(16.0..200.0) as usize };
    });
}

#[test]
fn most_replicas_are_broken() {
    check(35_000, |case, draw| {
        let share = draw.within(0.5..0.65);
        case.service.victims = Victims::Replica(share);
        case.load *= 1.0 - share;
    });
}

#[test]
fn a_batch_whose_quota_is_lifted() {
    check(37_000, |case, draw| {
        let (per_second, window) = (draw.within(20.0..60.0), draw.one_of(&[1.0, 2.0]));
        batch(case, draw.within(30.0..200.0), 60.0);
        let sends_hints = draw.one_of(&[false, true]);
        case.service.quota =
            Some(Quota { per_second, window, is_token_bucket: false, sends_hints });
        case.service.trouble = Trouble::QuotaEnds;
    });
}

/// Such a batch cannot be told from one that is over a quota, so it is slowed down.
#[test]
fn a_batch_sorted_by_tenants_of_which_some_are_throttled_loses_few_calls() {
    let sorted = |case: &mut Case, draw: &mut Draw| {
        batch(case, draw.within(16.0..64.0), 10.0);
        case.service.victims = Victims::Stretches(draw.within(50.0..300.0) as usize);
        case.service.failure = Failure::Busy;
    };
    judge(cases(36_000, sorted), default_dependency, |_, ours| ours.goodput >= 0.9);
}
