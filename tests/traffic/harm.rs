//! A default `Dependency` completes what plain retries complete, and about as soon.

use crate::clients::Plain;
use crate::world::{Case, Score};
use crate::{default_dependency, judge, many_cases, run};
use std::time::Duration;

/// Either client's jitter moves its count of successes by about the root of its failures.
fn is_unharmed(plain: Score, ours: Score) -> bool {
    let (calls, successes) = (plain.calls as f64, plain.successes as f64);
    let by_chance = calls / 100.0 + 3.0 * successes.min(calls - successes).sqrt();
    let gain = ours.successes as f64 - successes;
    gain > by_chance
        || (gain >= -by_chance && ours.time <= plain.time.mul_f64(1.5) + Duration::from_millis(50))
}

#[test]
fn in_worlds_whose_traits_are_drawn_at_random() {
    let cases = many_cases(20_000, |case, draw| draw.any_traits(case));
    judge(cases, default_dependency, |case, ours| is_unharmed(run(case, || Plain), ours));
}

#[test]
fn while_no_request_fails_each_call_runs_as_under_plain_retries() {
    let with_plain = |case: Case| (case, run(case, || Plain));
    let cases = many_cases(30_000, |case, draw| draw.any_healthy_traits(case)).map(with_plain);
    let healthy = Vec::from_iter(cases.filter(|(_, plain)| plain.failed_requests == 0));
    assert!(healthy.len() >= 10, "only {} worlds have no failure", healthy.len());
    for (case, plain) in healthy {
        assert_eq!(run(case, default_dependency), plain, "{case:.3?}");
    }
}

/// One operation's timeout is below the service's latency, so all its attempts time out.
#[test]
fn beside_callers_whose_timeout_is_too_short() {
    let cases = many_cases(40_000, |case, draw| {
        case.load = draw.within(0.1..0.3);
        case.timeouts[0] = case.service.mean_work * draw.within(0.1..0.45);
    });
    judge(cases, default_dependency, |case, ours| is_unharmed(run(case, || Plain), ours));
}
