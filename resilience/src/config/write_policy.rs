//! Writes only what was stated, since some defaults depend on what is absent.

use super::words::{FOREVER, JITTERS, UNLIMITED};
use crate::policy::backoff::{Backoff, Growth};
use crate::policy::jitter::Spread;
use crate::policy::settings::{Policy, Retries};
use jiff::fmt::friendly::SpanPrinter;
use serde::ser::{Serialize, Serializer};
use std::time::Duration;

pub(super) enum Value {
    Count(u32),
    Factor(f64),
    #[cfg(feature = "limits")]
    Switch(bool),
    Text(String),
    Word(&'static str),
    Duration(Duration),
    Table(Vec<(&'static str, Value)>),
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Count(count) => count.serialize(serializer),
            Self::Factor(factor) => factor.serialize(serializer),
            #[cfg(feature = "limits")]
            Self::Switch(switch) => switch.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Word(word) => word.serialize(serializer),
            Self::Duration(duration) => duration_text(*duration).serialize(serializer),
            Self::Table(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

/// Needs the `serde` feature.
impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        table(policy_entries(self)).serialize(serializer)
    }
}

/// A key, with its value if it is stated.
pub(super) type Entry = (&'static str, Option<Value>);

pub(super) fn table(entries: impl IntoIterator<Item = Entry>) -> Value {
    Value::Table(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

pub(super) fn duration_text(duration: Duration) -> String {
    match duration {
        Duration::MAX => UNLIMITED.to_owned(),
        _ => SpanPrinter::new().unsigned_duration_to_string(&duration),
    }
}

pub(super) fn policy_entries(policy: &Policy) -> [Entry; 7] {
    let retries = match policy.retries {
        Retries::AtMost(count) => Value::Count(count),
        Retries::Forever => Value::Word(FOREVER),
    };
    let limit = |limit| (limit != Duration::MAX).then_some(Value::Duration(limit));
    [
        ("retries", Some(retries)),
        ("backoff", policy.backoff.map(backoff)),
        ("jitter", policy.jitter.and_then(jitter)),
        ("max_elapsed", limit(policy.max_elapsed)),
        ("max_total_delay", limit(policy.max_total_delay)),
        ("max_retry_after", policy.max_retry_after.map(Value::Duration)),
        ("reset_after", limit(policy.reset_after)),
    ]
}

fn jitter(spread: Spread) -> Option<Value> {
    match spread {
        Spread::Share { millionths } => Some(Value::Text(format!(
            "{}%",
            f64::from(millionths) / f64::from(Spread::MILLION / 100)
        ))),
        _ => (JITTERS.iter().find(|(_, jitter)| Spread::named(*jitter) == spread))
            .map(|(word, _)| Value::Word(word)),
    }
}

fn backoff(backoff: Backoff) -> Value {
    let kind = |word| ("type", Value::Word(word));
    let (base, max) = (Value::Duration(backoff.base), ("max", Value::Duration(backoff.max)));
    Value::Table(match backoff.growth {
        Growth::Fixed if backoff.base.is_zero() => vec![kind("none")],
        Growth::Fixed => vec![kind("fixed"), ("delay", base)],
        Growth::Linear => vec![kind("linear"), ("step", base), max],
        Growth::Fibonacci => vec![kind("fibonacci"), ("base", base), max],
        Growth::Doubling => {
            vec![kind("exponential"), ("base", base), max]
        }
        Growth::ByFactor(factor, _) => {
            vec![kind("exponential"), ("base", base), max, ("factor", Value::Factor(factor))]
        }
    })
}
