//! `concurrency = adaptive` by itself, with a timeout that is tuned to the service.

use crate::draw::{Draw, OVERLOAD};
use crate::service::{Failure, ONSET, Trouble, Victims};
use crate::world::{Case, Score};
use crate::{cases, judge};
use resilience::ConcurrencyLimit;
use std::time::Duration;

/// The limit is open until attempts time out, and the service must then work off what it was sent.
const SETTLED: f64 = ONSET + 15.0;

fn check(first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) {
    check_goodput(0.95, first_seed, shape);
}

fn check_goodput(least: f64, first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) {
    judge(cases(first_seed, shape), ConcurrencyLimit::adaptive, |_, score| {
        score.goodput >= least && score.time <= Duration::from_secs(1)
    });
}

fn check_none_refused(first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) {
    let meets_aim = |_, score: Score| score.goodput >= 0.99 && score.refused == 0;
    judge(cases(first_seed, shape), ConcurrencyLimit::adaptive, meets_aim);
}

#[test]
fn a_healthy_service_has_no_call_refused() {
    check_none_refused(0, |_, _| {});
}

#[test]
fn nor_has_one_whose_latency_has_two_modes() {
    check_none_refused(1000, |case, draw| draw.two_modes(&mut case.service));
}

#[test]
fn failures_that_do_not_come_from_load() {
    check(2000, |case, draw| {
        let (error, most) =
            [(Failure::Broken, 0.3), (Failure::Busy, 0.1), (Failure::TimedOut, 0.1)]
                [case.seed as usize % 3];
        let share = draw.within(0.02..most);
        (case.service.failure, case.service.victims) = (error, Victims::Replica(share));
        case.load *= 1.0 - share;
    });
}

#[test]
fn after_an_outage() {
    check(3000, |case, draw| case.service.trouble = Trouble::Down(draw.within(1.0..30.0)));
}

/// The service must first work off the probes that it got meanwhile.
#[test]
fn after_a_stall() {
    check_goodput(0.9, 4000, |case, draw| {
        case.service.trouble = Trouble::Stall(draw.within(1.0..30.0))
    });
}

#[test]
fn overload_of_a_service_that_queues() {
    check(5000, |case, draw| case.load = draw.within(OVERLOAD));
}

/// Such a service protects itself, and "busy" never closes the limit.
#[test]
fn overload_of_a_service_that_sheds() {
    let sheds = |case: &mut Case, draw: &mut Draw| {
        (case.load, case.service.sheds) = (draw.within(OVERLOAD), true)
    };
    judge(cases(6000, sheds), ConcurrencyLimit::adaptive, |_, score| {
        score.goodput >= 0.9 && score.refused == 0
    });
}

#[test]
fn overload_of_a_service_whose_latency_has_two_modes() {
    check(7000, |case, draw| {
        case.load = draw.within(OVERLOAD);
        draw.two_modes(&mut case.service);
    });
}

#[test]
fn a_service_that_becomes_slower() {
    check_goodput(0.85, 8000, |case, draw| {
        case.scored_from = Some(SETTLED);
        case.service.trouble =
            Trouble::Work(draw.within(1.2..4.0).min(0.35 / case.service.mean_work));
    });
}

#[test]
fn a_service_that_loses_workers() {
    check(9000, |case, draw| {
        (case.service.trouble, case.scored_from) =
            (Trouble::Workers(draw.within(0.3..0.7)), Some(SETTLED));
    });
}

#[test]
fn an_overloaded_service_whose_capacity_grows() {
    check(10_000, |case, draw| {
        case.load = draw.within(2.0..4.0);
        case.service.trouble = Trouble::Workers(draw.within(1.5..4.0));
    });
}
