//! Reads a dependency's table, and the breaker's and the faults' tables within it.

use super::guard_syntax::{
    self, BREAKER, BUDGET, CONCURRENCY, MAXIMUM, POSITIVE, RATE, SHARE, SWITCH, TIME_LIMIT,
    WHEN_OPEN,
};
use super::read_policy::{POLICY_KEYS, read_policy_key};
use super::scalar::{DURATION, LIMIT, Scalar, Syntax};
use super::table::Table;
use crate::dependency::config::{DependencyConfig, Opening};
use crate::dependency::faults::Faults;
use crate::guard::breaker::thresholds::{FailureRate, Slow, Thresholds};
use crate::limits::concurrency::Size;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, Visitor};
use std::fmt;

/// Needs the `serde` feature. Missing keys take their defaults, and unknown ones are errors.
impl<'de> Deserialize<'de> for DependencyConfig {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DependencyTable)
    }
}

struct DependencyTable;

impl<'de> Visitor<'de> for DependencyTable {
    type Value = DependencyConfig;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table of a dependency's settings")
    }

    /// YAML reads a heading with nothing under it as a null.
    fn visit_unit<E: Error>(self) -> Result<DependencyConfig, E> {
        Ok(DependencyConfig::new())
    }

    fn visit_none<E: Error>(self) -> Result<DependencyConfig, E> {
        self.visit_unit()
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<DependencyConfig, A::Error> {
        const OWN_KEYS: [&str; 11] = [
            "timeout",
            "deadline",
            "concurrency",
            "rate",
            "burst",
            "queue_timeout",
            "share_retry_after",
            "budget",
            "breaker",
            "when_open",
            "faults",
        ];
        let keys = [&POLICY_KEYS[..], &OWN_KEYS].concat();
        let (mut table, mut config) = (Table::new(map, ""), DependencyConfig::new());
        let (mut rate, mut burst) = (None, None);
        while let Some(key) = table.next_key(&keys)? {
            match key {
                "timeout" => config.timeout = table.value(key, TIME_LIMIT)?,
                "deadline" => set(&mut config.deadline, table.value(key, TIME_LIMIT)?),
                "concurrency" => {
                    let word = Scalar { key, syntax: CONCURRENCY };
                    set(&mut config.concurrency, table.map.next_value_seed(WordOrTable(word))?);
                }
                "rate" => rate = table.value(key, RATE)?,
                "burst" => burst = table.value(key, POSITIVE)?,
                "queue_timeout" => set(&mut config.queue_timeout, table.value(key, LIMIT)?),
                "share_retry_after" => config.shares_retry_after = table.value(key, SWITCH)?,
                "when_open" => config.when_open = table.value(key, WHEN_OPEN)?,
                "budget" => set(&mut config.budget, table.value(key, BUDGET)?),
                "breaker" => {
                    let word = Scalar { key, syntax: BREAKER };
                    set(&mut config.breaker, table.map.next_value_seed(WordOrTable(word))?);
                }
                "faults" => {
                    let word = Scalar { key, syntax: NO_FAULTS };
                    set(&mut config.faults, table.map.next_value_seed(WordOrTable(word))?);
                }
                _ => read_policy_key(&mut table, key, &mut config.policy)?,
            }
        }
        // Beside `rate = "off"` it is kept, so that a rate can be turned off for a while.
        if rate.is_none() && burst.is_some() {
            return Err(Error::custom("`rate` is missing, and `burst` needs it"));
        }
        set(&mut config.rate, rate);
        set(&mut config.rate.burst, burst);
        Ok(config)
    }
}

fn set<T>(setting: &mut T, stated: Option<T>) {
    if let Some(value) = stated {
        *setting = value;
    }
}

trait FromTable: Sized {
    fn read<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error>;
}

impl FromTable for Size {
    fn read<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        let (mut table, mut min, mut max) = (Table::new(map, "concurrency."), 1, u32::MAX);
        while let Some(key) = table.next_key(&["min", "max"])? {
            match key {
                "min" => set(&mut min, table.value(key, POSITIVE)?),
                _ => set(&mut max, table.value(key, MAXIMUM)?),
            }
        }
        if min > max {
            return Err(Error::custom(format_args!(
                "`concurrency.min` is {min}, which is above the `max` of {max}"
            )));
        }
        Ok(DependencyConfig::new().concurrency_between(min as usize, max as usize).concurrency)
    }
}

impl FromTable for Opening {
    fn read<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        const KEYS: &[&str] =
            &["failures", "open_for", "slow", "failure_rate", "min_attempts", "window"];
        let mut table = Table::new(map, "breaker.");
        let (mut failures, mut open_for, mut slow) = (None, None, None);
        let (mut rate, mut min_attempts, mut window) = (None, None, None);
        while let Some(key) = table.next_key(KEYS)? {
            match key {
                "failures" => failures = table.value(key, POSITIVE)?,
                "open_for" => open_for = table.value(key, DURATION)?,
                "slow" => slow = table.value(key, TIME_LIMIT)?,
                "failure_rate" => rate = table.value(key, SHARE)?,
                "min_attempts" => min_attempts = table.value(key, POSITIVE)?,
                _ => window = table.value(key, TIME_LIMIT)?,
            }
        }
        if rate.is_none() && (min_attempts.is_some() || window.is_some()) {
            return Err(Error::custom(
                "`breaker.failure_rate` is missing, and `min_attempts` and `window` need it",
            ));
        }
        let failures = failures.or(rate.map(|_| u32::MAX));
        let failures = failures.ok_or_else(|| Error::custom("`breaker.failures` is missing"))?;
        let open_for = open_for.ok_or_else(|| Error::custom("`breaker.open_for` is missing"))?;
        let min_attempts = min_attempts.unwrap_or(20);
        Ok(Self::At(Thresholds {
            rate: rate.map(|rate| FailureRate::new(rate, min_attempts, window)),
            slow: slow.map_or(Slow::Never, Slow::from),
            ..Thresholds::new(failures, open_for)
        }))
    }
}

const NO_FAULTS: Syntax<Faults> = Syntax {
    expected: "a table such as { fail = \"5%\", slow = \"10%\", delay = \"2s\" }, or \"off\"",
    parse: |text| guard_syntax::is_off(text).then_some(Faults::NONE),
};

impl FromTable for Faults {
    fn read<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        if !cfg!(feature = "fault-injection") {
            return Err(Error::custom(
                "`faults` needs the `fault-injection` feature of `resilience`",
            ));
        }
        let (mut table, mut fail, mut slow, mut delay) =
            (Table::new(map, "faults."), None, None, None);
        while let Some(key) = table.next_key(&["fail", "slow", "delay"])? {
            match key {
                "fail" => fail = table.value(key, SHARE)?,
                "slow" => slow = table.value(key, SHARE)?,
                _ => delay = table.value(key, DURATION)?,
            }
        }
        match (slow, delay) {
            (Some(slow), None) if slow > 0.0 => {
                Err(Error::custom("`faults.delay` is missing, and `slow` needs it"))
            }
            (None, Some(_)) => Err(Error::custom("`faults.slow` is missing, and `delay` needs it")),
            _ => Ok(Self::new(fail.unwrap_or(0.0), slow.unwrap_or(0.0), delay.unwrap_or_default())),
        }
    }
}

/// A value that is either a table or a word such as "off".
struct WordOrTable<'a, T>(Scalar<'a, T>);

impl<'de, T: FromTable> DeserializeSeed<'de> for WordOrTable<'_, T> {
    type Value = Option<T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<T>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_scalar {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Option<T>, E> {
            self.0.$method(value)
        }
    )*};
}

impl<'de, T: FromTable> Visitor<'de> for WordOrTable<'_, T> {
    type Value = Option<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(formatter)
    }

    fn visit_unit<E: Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    visit_as_scalar!(visit_str: &str, visit_bool: bool, visit_f64: f64);
    visit_as_scalar!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Option<T>, A::Error> {
        T::read(map).map(Some)
    }
}
