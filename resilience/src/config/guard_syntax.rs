//! The values of a dependency's keys, as people write them.

use super::scalar::{LIMIT, Syntax};
use super::spelling;
use crate::dependency::config::{Funding, Opening};
use crate::guard::breaker::{WhenOpen, thresholds::Thresholds};
use crate::limits::concurrency::Size;
use crate::limits::rate::Rate;
use std::time::Duration;

pub(super) const OFF: &str = "off";
pub(super) const ADAPTIVE: &str = "adaptive";
pub(super) const WHEN_OPEN_WORDS: [(&str, WhenOpen); 3] =
    [("give_up", WhenOpen::GiveUp), ("wait", WhenOpen::Wait), ("retry", WhenOpen::Retry)];

/// A zero would cut every attempt off, and some mean "no limit" by it.
pub(super) const TIME_LIMIT: Syntax<Duration> = Syntax {
    expected: "a duration above zero with a unit, such as \"500ms\" or \"5s\", or \"off\"",
    parse: |text| (LIMIT.parse)(text).filter(|limit| !limit.is_zero()),
};

pub(super) const SWITCH: Syntax<bool> =
    Syntax { expected: "true or false", parse: spelling::switch };

pub(super) const POSITIVE: Syntax<u32> = Syntax {
    expected: "a whole number from 1 to 4294967295",
    parse: |text| spelling::count(text).filter(|count| *count > 0),
};

pub(super) const SHARE: Syntax<f64> =
    Syntax { expected: "a share from \"0%\" to \"100%\"", parse: spelling::share };

pub(super) const CONCURRENCY: Syntax<Size> = Syntax {
    expected: "a whole number from 1 to 4294967295, \"adaptive\", \"off\" or a table such as { min = 4, max = 200 }",
    parse: |text| {
        let fixed = (POSITIVE.parse)(text).map(|limit| Size::Fixed(limit as usize));
        fixed.or(default_or_off(text, Size::ADAPTIVE, Size::UNLIMITED))
    },
};

pub(super) const BUDGET: Syntax<Funding> = Syntax {
    expected: "a share from \"0%\" to \"100%\", \"adaptive\" or \"off\"",
    parse: |text| {
        // "No budget" may mean no retries, or no limit on them.
        let word =
            default_or_off(text, Funding::Adaptive, Funding::Unlimited).filter(|_| text != "none");
        spelling::share(text).map(Funding::ShareOfCalls).or(word)
    },
};

pub(super) const BREAKER: Syntax<Opening> = Syntax {
    expected: "a table such as { failures = 5, open_for = \"30s\" }, \"adaptive\" or \"off\"",
    parse: |text| default_or_off(text, Opening::Adaptive, Opening::At(Thresholds::OFF)),
};

pub(super) const WHEN_OPEN: Syntax<WhenOpen> = Syntax {
    expected: "\"give_up\", \"wait\" or \"retry\"",
    parse: |text| {
        let letters = |text: &str| text.replace(['_', '-', ' '], "");
        let found = WHEN_OPEN_WORDS.iter().find(|(word, _)| letters(word) == letters(text));
        found.map(|(_, value)| *value)
    },
};

/// A limit's `max`, which may be "unlimited".
pub(super) const MAXIMUM: Syntax<u32> = Syntax {
    expected: "a whole number from 1 to 4294967295, or \"unlimited\"",
    parse: |text| (POSITIVE.parse)(text).or((is_off(text) && text != "0").then_some(u32::MAX)),
};

/// A rate of 0. As a number that is ambiguous, since many programs take it for "no limit".
pub(super) const CLOSED: &str = "closed";

pub(super) const RATE: Syntax<Rate> = Syntax {
    expected: "a count above zero and a period, such as \"100/s\", \"5000/min\" or \"1/250ms\", \"off\" for no limit, or \"closed\" to admit nothing",
    parse: |text| match text {
        CLOSED => Some(Rate::CLOSED),
        _ if is_off(text) => Some(Rate::UNLIMITED),
        _ => rate(text),
    },
};

pub(super) fn is_off(text: &str) -> bool {
    spelling::is_off(text) || spelling::is_unlimited(text) || text == "disabled"
}

fn default_or_off<T>(text: &str, default: T, off: T) -> Option<T> {
    let is_on = spelling::switch(text) == Some(true) && text != "1";
    if is_on || [ADAPTIVE, "auto", "default", "enabled"].contains(&text) {
        return Some(default);
    }
    is_off(text).then_some(off)
}

/// Reads `100/s`, `100 per second`, `100 req/s`, `100 rps`, `3/1.5s` and `0.5/s`.
fn rate(text: &str) -> Option<Rate> {
    let abbreviated = [("rps", "s"), ("qps", "s"), ("rpm", "min")]
        .into_iter()
        .find_map(|(suffix, period)| Some((text.strip_suffix(suffix)?, period)));
    let (count, period) = abbreviated.or(text.split_once('/')).or(text.split_once(" per "))?;
    let (count, period) = (count.trim(), period.trim());
    let nouns = ["requests", "request", "reqs", "req", "calls", "call", "r"];
    let count = nouns.iter().find_map(|noun| count.strip_suffix(noun)).unwrap_or(count).trim();
    let period = spelling::duration(period).or_else(|| {
        spelling::duration(&format!("1{period}"))
            .filter(|_| period.starts_with(char::is_alphabetic))
    })?;
    let (count, period) = match spelling::count(count) {
        Some(count) => (count, period),
        None => (
            1,
            Duration::try_from_secs_f64(period.as_secs_f64() / spelling::number(count)?).ok()?,
        ),
    };
    (count > 0 && !period.is_zero()).then_some(Rate::new(count, period))
}
