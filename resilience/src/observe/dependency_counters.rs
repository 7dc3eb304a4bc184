//! The counters and histograms of `metrics` for dependencies and hedging.

use super::Subject;
use metrics::{Unit, counter, describe_counter, describe_histogram, histogram};
use std::time::Duration;

const CALLS: &str = "resilience_dependency_calls_total";
const ATTEMPT_TIME: &str = "resilience_dependency_attempt_seconds";
const QUEUE_TIME: &str = "resilience_dependency_queue_seconds";

pub(super) fn describe() {
    describe_counter!(CALLS, Unit::Count, "Calls to a dependency that have ended, by outcome.");
    describe_histogram!(
        ATTEMPT_TIME,
        Unit::Seconds,
        "How long an attempt ran, without its time in a queue."
    );
    describe_histogram!(
        QUEUE_TIME,
        Unit::Seconds,
        "How long an attempt waited for the dependency's limits."
    );
}

pub(super) fn hedge(name: &'static str, method: super::Method) {
    counter!("resilience_hedges_total", "name" => method.label(name)).increment(1);
}

pub(super) fn call_ended(subject: &Subject, outcome: &'static str) {
    counter!(CALLS, "dependency" => subject.family.name.clone(), "outcome" => outcome).increment(1);
}

pub(super) fn attempt_ended(subject: &Subject, ran_for: Duration) {
    histogram!(ATTEMPT_TIME, "dependency" => subject.family.name.clone()).record(ran_for);
}

pub(super) fn queue_left(subject: &Subject, waited: Duration) {
    histogram!(QUEUE_TIME, "dependency" => subject.family.name.clone()).record(waited);
}
