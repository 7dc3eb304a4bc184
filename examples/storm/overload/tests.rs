use super::*;
use crate::flags::{Command, Flags};
use clap::Parser;

fn settings(flags: &str) -> Overload {
    let words = ["storm", "overload"].into_iter().chain(flags.split_whitespace());
    match Flags::parse_from(words).command {
        Some(Command::Overload(overload)) => overload,
        _ => unreachable!("the command is `overload`"),
    }
}

#[test]
fn plain_retries_keep_the_service_down_and_a_dependency_brings_it_back() {
    let overload = settings("");
    let [plain, guarded] = compare(&overload, 1);
    assert_eq!(plain.outcome(&overload), Outcome::Down);
    let outcome = guarded.outcome(&overload);
    assert!(matches!(outcome, Outcome::Working { after } if after.as_secs() < 20), "{outcome:?}");
    assert!(plain.longest_queue() > 10 * guarded.longest_queue());
    assert_eq!(plain.succeeded + plain.failed, guarded.succeeded + guarded.failed);
    assert!(plain.seconds.iter().all(|second| second.limit.is_none()));
    assert!(guarded.seconds.iter().all(|second| second.limit.is_some()));
}

#[test]
fn without_a_stall_every_call_succeeds_on_its_first_attempt() {
    for run in compare(&settings("--load 25 --stall 0s"), 1) {
        assert_eq!((run.failed, run.sent as usize), (0, run.succeeded), "{:?}", run.client);
    }
}

#[test]
fn a_light_load_recovers_even_with_plain_retries() {
    let overload = settings("--load 10");
    let run = clock::run_paused(run(&overload, 1, Client::Plain));
    assert!(matches!(run.outcome(&overload), Outcome::Working { .. }));
    assert_eq!(run.seconds[12].goodput, 0, "nothing succeeds during the stall");
}

#[test]
fn half_of_the_requests_fail_at_errors_of_50_percent() {
    let run =
        clock::run_paused(run(&settings("--load 25 --stall 0s --errors 50"), 1, Client::Plain));
    let share = run.succeeded as f64 / f64::from(run.sent);
    assert!((0.47..0.53).contains(&share), "{share}");
}

#[test]
fn a_seed_repeats_its_run() {
    let [first, again, other] = [1, 1, 2].map(|seed| compare(&settings("--load 10"), seed));
    assert!(first == again && first != other);
}

fn outcome_of_plain_retries(flags: &str) -> Outcome {
    let overload = settings(flags);
    clock::run_paused(run(&overload, 1, Client::Plain)).outcome(&overload)
}

#[test]
fn a_recovery_in_the_last_seconds_counts_and_one_that_is_still_to_come_is_not_called_never() {
    let outcome = outcome_of_plain_retries("--load 20 --stall 12s");
    assert!(matches!(outcome, Outcome::Working { after } if after.as_secs() > 28), "{outcome:?}");
    assert_eq!(outcome_of_plain_retries("--load 15 --stall 30s"), Outcome::Draining);
}

#[test]
fn the_longest_queue_includes_a_stall_that_ends_within_a_second() {
    let run = clock::run_paused(run(&settings("--load 40 --stall 500ms"), 1, Client::Plain));
    assert!(run.seconds[10].queued >= 12 && run.longest_queue() >= 12, "{:?}", run.seconds[10]);
    assert!(run.seconds[12].queued < 8);
}
