//! Reads single values. Every error names its key, which a JSON parser would not.

use super::spelling;
use super::words::JITTERS;
use crate::policy::jitter::{Jitter, Spread};
use crate::policy::settings::Retries;
use serde::de::value::MapAccessDeserializer;
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, Unexpected, Visitor,
};
use std::{fmt, time::Duration};

/// How to read one kind of value from its text.
///
/// Numbers and booleans pass through text too, so `5` and `"5"`, as from an environment variable,
/// are the same.
pub(super) struct Syntax<T> {
    pub(super) expected: &'static str,
    pub(super) parse: fn(&str) -> Option<T>,
}

pub(super) const RETRIES: Syntax<Retries> = Syntax {
    expected: "a whole number from 0 to 4294967295, or \"forever\"",
    parse: |text| {
        let forever = spelling::is_unlimited(text).then_some(Retries::Forever);
        forever.or_else(|| spelling::count(text).map(Retries::AtMost))
    },
};

pub(super) const JITTER: Syntax<Spread> = Syntax {
    expected: "true, false, \"full\", \"equal\", \"decorrelated\", \"none\" or a share such as \"20%\"",
    parse: |text| {
        let text = spelling::after_path(text, "jitter").unwrap_or(text);
        let named = JITTERS.iter().find(|(word, _)| *word == text).map(|(_, jitter)| *jitter);
        // Only a percentage is a share, since 0 and 1 are switches.
        let share = spelling::share(text).filter(|_| spelling::number(text).is_none());
        let named = named.or_else(|| spelling::switch(text).map(Jitter::from));
        named.map(Spread::named).or(share.map(Spread::share))
    },
};

pub(super) const DURATION: Syntax<Duration> = Syntax {
    expected: "a duration with a unit from `ns` to `d`, such as \"100ms\", \"1.5s\" or \"2 min\"",
    parse: spelling::duration,
};

/// A duration where "off" can only mean that there is no limit.
pub(super) const LIMIT: Syntax<Duration> = Syntax {
    expected: DURATION.expected,
    parse: |text| match spelling::is_off(text) || text == "never" {
        true => Some(Duration::MAX),
        false => spelling::duration(text),
    },
};

pub(super) const FACTOR: Syntax<f64> = Syntax {
    expected: "a number that is at least 1",
    parse: |text| spelling::number(text).filter(|factor| *factor >= 1.0),
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    None,
    Fixed,
    Linear,
    Fibonacci,
    Exponential,
}

pub(super) const KIND: Syntax<Kind> = Syntax {
    expected: "\"none\", \"fixed\", \"linear\", \"fibonacci\" or \"exponential\"",
    parse: |text| match text {
        "fixed" => Some(Kind::Fixed),
        "linear" => Some(Kind::Linear),
        "fibonacci" => Some(Kind::Fibonacci),
        "exponential" => Some(Kind::Exponential),
        _ => spelling::is_off(text).then_some(Kind::None),
    },
};

/// The value under `key`. A null reads as `None`, like a missing key.
pub(super) struct Scalar<'a, T> {
    pub(super) key: &'a str,
    pub(super) syntax: Syntax<T>,
}

impl<T> Scalar<'_, T> {
    fn read<E: Error>(self, text: &str, as_written: &dyn fmt::Debug) -> Result<Option<T>, E> {
        let Self { key, syntax: Syntax { expected, parse } } = self;
        let words: Vec<_> = text.split_whitespace().collect();
        match parse(&words.join(" ").to_lowercase()) {
            Some(value) => Ok(Some(value)),
            None => {
                Err(E::custom(format_args!("`{key}` must be {expected}, but it is {as_written:?}")))
            }
        }
    }
}

impl<'de, T> DeserializeSeed<'de> for Scalar<'_, T> {
    type Value = Option<T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<T>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Option<T>, E> {
            self.read(&value.to_string(), &value)
        }
    )*};
}

impl<'de, T> Visitor<'de> for Scalar<'_, T> {
    type Value = Option<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` to be {}", self.key, self.syntax.expected)
    }

    visit_as_text!(visit_bool: bool, visit_str: &str);
    visit_as_text!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    /// Keeps the point of `1.0`, which is a number but no switch.
    fn visit_f64<E: Error>(self, value: f64) -> Result<Option<T>, E> {
        self.read(&format!("{value:?}"), &value)
    }

    /// `{ secs = 1, nanos = 0 }` is how serde writes a `Duration`.
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Option<T>, A::Error> {
        match Duration::deserialize(MapAccessDeserializer::new(map)) {
            Ok(duration) => self.read(&format!("{duration:?}"), &duration),
            Err(_) => Err(Error::invalid_type(Unexpected::Map, &self)),
        }
    }

    fn visit_unit<E: Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }
}
