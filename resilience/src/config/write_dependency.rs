//! Writes every guard, also at its default, so that a stored file says what it means.
//! `timeout`, `share_retry_after` and `when_open` have no word for their defaults, and are then left out. So is
//! a `burst` of 1, which an older release could not read.

use super::guard_syntax::{ADAPTIVE, OFF, WHEN_OPEN_WORDS};
use super::spelling;
use super::write_policy::{Value, duration_text, policy_entries, table};
use crate::dependency::config::{DependencyConfig, Funding, Opening};
use crate::dependency::faults::Faults;
use crate::guard::breaker::thresholds::{Slow, Thresholds};
use crate::limits::adaptive::Bounds;
use crate::limits::concurrency::Size;
use crate::limits::rate::Rate;
use serde::ser::{Serialize, Serializer};
use std::time::Duration;

/// Needs the `serde` feature.
impl Serialize for DependencyConfig {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let concurrency = match self.concurrency {
            Size::UNLIMITED => Value::Word(OFF),
            Size::Fixed(limit) => count(limit),
            Size::ADAPTIVE => Value::Word(ADAPTIVE),
            Size::Adaptive(Bounds { min, max }) => table([
                ("min", Some(count(min))),
                ("max", (max != Bounds::WIDEST.max).then(|| count(max))),
            ]),
        };
        let budget = match self.budget {
            Funding::ShareOfCalls(of_calls) => share(of_calls),
            Funding::Adaptive => Value::Word(ADAPTIVE),
            Funding::Unlimited => Value::Word(OFF),
        };
        let when_open = WHEN_OPEN_WORDS.iter().find(|(_, value)| Some(*value) == self.when_open);
        let guards = [
            ("timeout", self.timeout.map(limit)),
            ("deadline", Some(limit(self.deadline))),
            ("concurrency", Some(concurrency)),
            ("rate", Some(rate(self.rate))),
            ("burst", (self.rate.burst > 1).then_some(Value::Count(self.rate.burst))),
            ("queue_timeout", Some(limit(self.queue_timeout))),
            ("share_retry_after", self.shares_retry_after.map(Value::Switch)),
            ("budget", Some(budget)),
            ("breaker", Some(breaker(self.breaker))),
            ("when_open", when_open.map(|(word, _)| Value::Word(word))),
            ("faults", (self.faults != Faults::NONE).then(|| faults(self.faults))),
        ];
        table(policy_entries(&self.policy).into_iter().chain(guards)).serialize(serializer)
    }
}

fn count(count: usize) -> Value {
    Value::Count(count.try_into().unwrap_or(u32::MAX))
}

fn limit(limit: Duration) -> Value {
    if limit == Duration::MAX { Value::Word(OFF) } else { Value::Duration(limit) }
}

/// A percentage, unless only the plain number reads back exactly.
fn share(share: f64) -> Value {
    let percentage = format!("{}%", (share * 1e8).round() / 1e6);
    if spelling::share(&percentage) == Some(share) {
        Value::Text(percentage)
    } else {
        Value::Factor(share)
    }
}

fn rate(rate: Rate) -> Value {
    let period = duration_text(rate.period);
    let period = match &*period {
        "1s" => "s",
        "1m" => "min",
        "1h" => "h",
        other => other,
    };
    if rate.period.is_zero() {
        Value::Word(OFF)
    } else if rate.is_closed() {
        Value::Word(super::guard_syntax::CLOSED)
    } else {
        Value::Text(format!("{}/{period}", rate.count))
    }
}

fn breaker(opening: Opening) -> Value {
    let Opening::At(thresholds) = opening else { return Value::Word(ADAPTIVE) };
    let Thresholds { failures, open_for, rate, slow } = thresholds;
    match thresholds {
        _ if thresholds == Thresholds::OFF => Value::Word(OFF),
        _ => table([
            (
                "failures",
                (failures != u32::MAX || rate.is_none()).then_some(Value::Count(failures)),
            ),
            ("open_for", Some(Value::Duration(open_for))),
            ("slow", if let Slow::From(time) = slow { Some(Value::Duration(time)) } else { None }),
            ("failure_rate", rate.map(|rate| share(rate.rate))),
            ("min_attempts", rate.map(|rate| Value::Count(rate.min_attempts))),
            ("window", rate.map(|rate| Value::Duration(rate.window))),
        ]),
    }
}

fn faults(Faults { fail, slow, delay }: Faults) -> Value {
    table([
        ("fail", Some(share(fail))),
        ("slow", Some(share(slow))),
        ("delay", Some(Value::Duration(delay))),
    ])
}
