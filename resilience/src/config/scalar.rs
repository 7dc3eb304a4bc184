//! Reads single values. Every error names its key, which a JSON parser would not.

use super::{FOREVER, JITTERS, UNLIMITED};
use crate::Jitter;
use crate::policy::Retries;
use jiff::fmt::friendly::SpanParser;
use serde::de::{DeserializeSeed, Deserializer, Error, Visitor};
use std::{fmt, time::Duration};

/// How to read one kind of value from its text.
///
/// Numbers and booleans pass through text too, so `5` and `"5"`, as from an environment variable,
/// are the same.
pub(super) struct Syntax<T> {
    expected: &'static str,
    parse: fn(&str) -> Option<T>,
}

pub(super) const RETRIES: Syntax<Retries> = Syntax {
    expected: "a whole number from 0 to 4294967295, or \"forever\"",
    parse: |text| match text {
        FOREVER => Some(Retries::Forever),
        _ => text.parse().ok().map(Retries::AtMost),
    },
};

pub(super) const JITTER: Syntax<Jitter> = Syntax {
    expected: "true, false, \"full\", \"equal\", \"decorrelated\" or \"none\"",
    parse: |text| {
        let named = JITTERS.iter().find(|(word, _)| *word == text).map(|(_, jitter)| *jitter);
        named.or_else(|| text.parse::<bool>().ok().map(Jitter::from))
    },
};

pub(super) const DURATION: Syntax<Duration> = Syntax {
    expected: "a duration with a unit from `ns` to `h`, such as \"100ms\", \"1.5s\" or \"2 min\"",
    parse: |text| match text {
        UNLIMITED => Some(Duration::MAX),
        // The parser takes a comma for a decimal point, which would make "1,000ms" one millisecond.
        _ if text.split(',').skip(1).any(|rest| !rest.starts_with(' ')) => None,
        _ => SpanParser::new().parse_unsigned_duration(text).ok(),
    },
};

pub(super) const FACTOR: Syntax<f64> = Syntax {
    expected: "a number that is at least 1",
    parse: |text| text.parse().ok().filter(|factor: &f64| factor.is_finite() && *factor >= 1.0),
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
        "none" => Some(Kind::None),
        "fixed" => Some(Kind::Fixed),
        "linear" => Some(Kind::Linear),
        "fibonacci" => Some(Kind::Fibonacci),
        "exponential" => Some(Kind::Exponential),
        _ => None,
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

impl<T> Visitor<'_> for Scalar<'_, T> {
    type Value = Option<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` to be {}", self.key, self.syntax.expected)
    }

    visit_as_text!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }
}
