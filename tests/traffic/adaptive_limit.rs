//! `concurrency = adaptive` by itself, with a timeout that is tuned to the service.

use crate::draw::{Draw, OVERLOAD};
use crate::service::{Failure, Trouble, Victims};
use crate::world::{Case, Score};
use crate::{cases, run};
use resilience::ConcurrencyLimit;
use std::time::Duration;

/// Draws cases from `first_seed` on. Each must reach a goodput of 95%, and a median of a second.
fn check(first_seed: u64, shape: impl Fn(&mut Case, &mut Draw)) -> Vec<(Case, Score)> {
    let mut results: Vec<_> = cases(first_seed, shape)
        .map(|case| (case, run(case, ConcurrencyLimit::adaptive)))
        .collect();
    let cases = results.len();
    results.sort_by(|(_, a), (_, b)| a.goodput.total_cmp(&b.goodput));
    let mean = results.iter().map(|(_, score)| score.goodput.min(1.0)).sum::<f64>() / cases as f64;
    let slowest = results.iter().map(|(_, score)| score.time).max().unwrap();
    let (name, worst) = (std::thread::current().name().map(str::to_owned).unwrap(), &results[0]);
    println!("{name}: mean {mean:.3}, worst {:.3}, slowest median {slowest:?}", worst.1.goodput);
    assert!(worst.1.goodput >= 0.95, "{worst:#?}");
    assert!(slowest <= Duration::from_secs(1));
    results
}

fn assert_none_refused(results: &[(Case, Score)]) {
    for (case, score) in results {
        assert_eq!(score.refused, 0, "{case:#?}");
    }
}

#[test]
fn a_healthy_service_has_no_call_refused() {
    assert_none_refused(&check(0, |_, _| {}));
}

#[test]
fn nor_has_one_whose_latency_has_two_modes() {
    assert_none_refused(&check(1000, |case, draw| draw.two_modes(&mut case.service)));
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

#[test]
fn after_a_stall() {
    check(4000, |case, draw| case.service.trouble = Trouble::Stall(draw.within(1.0..30.0)));
}

#[test]
fn overload_of_a_service_that_queues() {
    for (case, score) in check(5000, |case, draw| case.load = draw.within(OVERLOAD)) {
        assert!(score.sent < 1.1, "{case:#?} {score:?}");
    }
}

#[test]
fn overload_of_a_service_that_sheds() {
    check(6000, |case, draw| (case.load, case.service.sheds) = (draw.within(OVERLOAD), true));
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
    check(8000, |case, draw| {
        case.service.trouble =
            Trouble::Work(draw.within(1.2..4.0).min(0.35 / case.service.mean_work));
    });
}

#[test]
fn a_service_that_loses_workers() {
    check(9000, |case, draw| case.service.trouble = Trouble::Workers(draw.within(0.3..0.7)));
}

#[test]
fn an_overloaded_service_whose_capacity_grows() {
    check(10_000, |case, draw| {
        case.load = draw.within(2.0..4.0);
        case.service.trouble = Trouble::Workers(draw.within(1.5..4.0));
    });
}
