//! Reads a table key by key.

use super::scalar::{LIMIT, Scalar, Syntax};
use serde::de::{Error, MapAccess};
use std::time::Duration;

/// A map whose keys must be known, and must not repeat.
pub(super) struct Table<A> {
    pub(super) map: A,
    prefix: &'static str,
    seen: Vec<&'static str>,
}

impl<'de, A: MapAccess<'de>> Table<A> {
    /// `prefix` comes before each key in an error.
    pub(super) fn new(map: A, prefix: &'static str) -> Self {
        Self { map, prefix, seen: Vec::new() }
    }

    pub(super) fn next_key(
        &mut self,
        keys: &[&'static str],
    ) -> Result<Option<&'static str>, A::Error> {
        let Some(written) = self.map.next_key::<String>()? else { return Ok(None) };
        let (prefix, shown) = (self.prefix, written.escape_debug());
        let Some(key) = keys.iter().find(|key| **key == written.replace('-', "_")) else {
            let keys = keys.join("`, `");
            return Err(Error::custom(format_args!(
                "unknown key `{prefix}{shown}`; the keys are `{keys}`"
            )));
        };
        if self.seen.contains(key) {
            return Err(Error::custom(format_args!("`{prefix}{key}` is given twice")));
        }
        self.seen.push(key);
        Ok(Some(key))
    }

    pub(super) fn value<T>(&mut self, key: &str, syntax: Syntax<T>) -> Result<Option<T>, A::Error> {
        self.map.next_value_seed(Scalar { key: &format!("{}{key}", self.prefix), syntax })
    }

    pub(super) fn limit(&mut self, key: &str) -> Result<Duration, A::Error> {
        Ok(self.value(key, LIMIT)?.unwrap_or(Duration::MAX))
    }
}
