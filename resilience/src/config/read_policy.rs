//! Reads the policy's table and the backoff's table within it.

use super::scalar::{DURATION, FACTOR, JITTER, KIND, Kind, RETRIES, Scalar};
use super::table::Table;
use crate::policy::backoff::Backoff;
use crate::policy::settings::Policy;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, Visitor};
use std::{fmt, time::Duration};

/// Needs the `serde` feature. Missing keys take their defaults, and unknown ones are errors.
impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(PolicyTable)
    }
}

struct PolicyTable;

impl<'de> Visitor<'de> for PolicyTable {
    type Value = Policy;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table of retry settings")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Policy, A::Error> {
        let (mut table, mut policy) = (Table::new(map, ""), Policy::new());
        while let Some(key) = table.next_key(&POLICY_KEYS)? {
            read_policy_key(&mut table, key, &mut policy)?;
        }
        Ok(policy)
    }
}

pub(super) const POLICY_KEYS: [&str; 7] = [
    "retries",
    "backoff",
    "jitter",
    "max_elapsed",
    "max_total_delay",
    "max_retry_after",
    "reset_after",
];

/// `key` is one of [`POLICY_KEYS`].
pub(super) fn read_policy_key<'de, A: MapAccess<'de>>(
    table: &mut Table<A>,
    key: &str,
    policy: &mut Policy,
) -> Result<(), A::Error> {
    match key {
        "retries" => policy.retries = table.value(key, RETRIES)?.unwrap_or(policy.retries),
        "backoff" => policy.backoff = table.map.next_value_seed(BackoffTable)?,
        "jitter" => policy.jitter = table.value(key, JITTER)?,
        "max_elapsed" => policy.max_elapsed = table.limit(key)?,
        "max_total_delay" => policy.max_total_delay = table.limit(key)?,
        "max_retry_after" => policy.max_retry_after = table.value(key, DURATION)?,
        _ => policy.reset_after = table.limit(key)?,
    }
    Ok(())
}

struct BackoffTable;

impl<'de> DeserializeSeed<'de> for BackoffTable {
    type Value = Option<Backoff>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for BackoffTable {
    type Value = Option<Backoff>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(r#"`backoff` to be a table such as { type = "fixed", delay = "1s" }"#)
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    /// `backoff = "none"` is short for a table with only that type.
    fn visit_str<E: Error>(self, word: &str) -> Result<Self::Value, E> {
        let kind = Scalar { key: "backoff", syntax: KIND }.visit_str::<E>(word);
        let kind = kind.map_err(|_| E::invalid_value(serde::de::Unexpected::Str(word), &self))?;
        BackoffEntries { kind, ..BackoffEntries::default() }.build().map(Some).map_err(E::custom)
    }

    /// YAML 1.1 reads `backoff: off` as `false`.
    fn visit_bool<E: Error>(self, switch: bool) -> Result<Self::Value, E> {
        self.visit_str(&switch.to_string())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        const KEYS: &[&str] = &["type", "delay", "step", "base", "max", "factor"];
        let mut table = Table::new(map, "backoff.");
        let mut entries = BackoffEntries::default();
        while let Some(key) = table.next_key(KEYS)? {
            match key {
                "type" => entries.kind = table.value(key, KIND)?,
                "factor" => entries.factor = table.value(key, FACTOR)?,
                _ => {
                    entries.durations.extend(table.value(key, DURATION)?.map(|value| (key, value)))
                }
            }
        }
        entries.build().map(Some).map_err(A::Error::custom)
    }
}

/// A backoff's keys, which may come before its type.
#[derive(Default)]
struct BackoffEntries {
    kind: Option<Kind>,
    factor: Option<f64>,
    durations: Vec<(&'static str, Duration)>,
}

impl BackoffEntries {
    fn build(self) -> Result<Backoff, String> {
        let kind = self.kind.ok_or("`backoff.type` is missing")?;
        let keys: &[&str] = match kind {
            Kind::None => &["type"],
            Kind::Fixed => &["type", "delay"],
            Kind::Linear => &["type", "step", "max"],
            Kind::Fibonacci => &["type", "base", "max"],
            Kind::Exponential => &["type", "base", "max", "factor"],
        };
        let mut stated =
            self.durations.iter().map(|(key, _)| *key).chain(self.factor.map(|_| "factor"));
        if let Some(stray) = stated.find(|key| !keys.contains(key)) {
            let keys = keys.join("`, `");
            return Err(format!(
                "`backoff.{stray}` does not apply to this type, whose keys are `{keys}`"
            ));
        }
        match kind {
            Kind::None => Ok(Backoff::none()),
            Kind::Fixed => self.duration("delay", None).map(Backoff::fixed),
            Kind::Linear => self.growing("step", None, Backoff::linear),
            Kind::Fibonacci => self.growing("base", None, Backoff::fibonacci),
            Kind::Exponential => self
                .growing("base", Some(Backoff::DEFAULT), Backoff::exponential)
                .map(|backoff| backoff.factor(self.factor.unwrap_or(Backoff::DEFAULT_FACTOR))),
        }
    }

    fn growing(
        &self,
        first_key: &str,
        default: Option<Backoff>,
        make: fn(Duration, Duration) -> Backoff,
    ) -> Result<Backoff, String> {
        let first = self.duration(first_key, default.map(|default| default.base))?;
        let max = self.duration("max", default.map(|default| default.max))?;
        if first > max {
            return Err(format!(
                "`backoff.{first_key}` ({first:?}) is above `backoff.max` ({max:?})"
            ));
        }
        Ok(make(first, max))
    }

    fn duration(&self, wanted: &str, default: Option<Duration>) -> Result<Duration, String> {
        let stated = self.durations.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
        stated.or(default).ok_or_else(|| format!("`backoff.{wanted}` is missing"))
    }
}
