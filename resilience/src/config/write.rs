//! Writes only what was stated, since some defaults depend on what is absent.

use super::words::{FOREVER, JITTERS, UNLIMITED};
use crate::policy::backoff::{Backoff, Growth};
use crate::policy::settings::{Policy, Retries};
use jiff::fmt::friendly::SpanPrinter;
use serde::ser::{Serialize, Serializer};
use std::time::Duration;

enum Value {
    Count(u32),
    Factor(f64),
    Word(&'static str),
    Duration(Duration),
    Table(Vec<(&'static str, Value)>),
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Count(count) => count.serialize(serializer),
            Self::Factor(factor) => factor.serialize(serializer),
            Self::Word(word) => word.serialize(serializer),
            Self::Duration(Duration::MAX) => UNLIMITED.serialize(serializer),
            Self::Duration(duration) => {
                SpanPrinter::new().unsigned_duration_to_string(duration).serialize(serializer)
            }
            Self::Table(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

/// Needs the `serde` feature.
impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let retries = match self.retries {
            Retries::AtMost(count) => Value::Count(count),
            Retries::Forever => Value::Word(FOREVER),
        };
        let jitter = JITTERS.iter().find(|(_, jitter)| Some(*jitter) == self.jitter);
        let limit = |limit| (limit != Duration::MAX).then_some(Value::Duration(limit));
        let entries = [
            ("retries", Some(retries)),
            ("backoff", self.backoff.map(backoff)),
            ("jitter", jitter.map(|(word, _)| Value::Word(word))),
            ("max_elapsed", limit(self.max_elapsed)),
            ("max_retry_after", self.max_retry_after.map(Value::Duration)),
            ("reset_after", limit(self.reset_after)),
        ];
        let stated = entries.into_iter().filter_map(|(key, value)| Some((key, value?)));
        Value::Table(stated.collect()).serialize(serializer)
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
        Growth::Exponential { factor: Backoff::DEFAULT_FACTOR } => {
            vec![kind("exponential"), ("base", base), max]
        }
        Growth::Exponential { factor } => {
            vec![kind("exponential"), ("base", base), max, ("factor", Value::Factor(factor))]
        }
    })
}
