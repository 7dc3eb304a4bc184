//! Reads the settings in an address, and refuses those that cannot be simulated.

use super::dials::{Choice, Dial};
use crate::strategy::Strategy;
use std::collections::HashMap;
use std::time::Duration;

/// How many characters of a bad value a refusal repeats.
const LONGEST_QUOTE: usize = 40;

/// A setting that is absent has its default, and a name that is no setting is ignored.
pub struct Address(HashMap<String, String>);

#[derive(Debug)]
pub struct Refusal {
    /// The names of the controls at fault.
    pub dials: Vec<&'static str>,
    pub message: String,
}

impl Address {
    pub fn parse(query: Option<&str>) -> Self {
        Self(form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect())
    }

    /// Refuses every bad value at once.
    pub fn check(&self, choices: &[Choice], dials: &[Dial]) -> Result<(), Refusal> {
        let of_choices = choices.iter().filter_map(|choice| self.strategy(*choice).err());
        let of_dials = dials.iter().filter_map(|dial| self.number(*dial).err());
        let all = of_choices.chain(of_dials).reduce(|first, next| Refusal {
            dials: [first.dials, next.dials].concat(),
            message: format!("{} {}", first.message, next.message),
        });
        all.map_or(Ok(()), Err)
    }

    pub fn number(&self, dial: Dial) -> Result<u32, Refusal> {
        let Some(text) = self.0.get(dial.name) else { return Ok(dial.default) };
        let number = text.parse().ok().filter(|number| (dial.min..=dial.max).contains(number));
        number.ok_or_else(|| {
            Refusal::of(
                dial.name,
                dial.label,
                &format!("a whole number {}", dial.range_in_words()),
                text,
            )
        })
    }

    pub fn duration(&self, dial: Dial) -> Result<Duration, Refusal> {
        Ok(Duration::from_millis(self.number(dial)?.into()))
    }

    pub fn strategy(&self, choice: Choice) -> Result<Strategy, Refusal> {
        let Some(text) = self.0.get(choice.name) else { return Ok(choice.default) };
        Strategy::ALL.into_iter().find(|strategy| key_of(*strategy) == *text).ok_or_else(|| {
            let keys = Strategy::ALL.map(key_of).join(", ");
            Refusal::of(choice.name, choice.label, &format!("one of {keys}"), text)
        })
    }
}

impl Refusal {
    pub fn of(dial: &'static str, label: &str, expected: &str, found: &str) -> Self {
        let mut quote: String = found.chars().take(LONGEST_QUOTE).collect();
        if quote.len() < found.len() {
            quote.push('…');
        }
        Self {
            dials: vec![dial], message: format!("{label} must be {expected}, not “{quote}”.")
        }
    }
}

/// A strategy's name in an address, such as `full-jitter-budget`.
pub fn key_of(strategy: Strategy) -> String {
    strategy.name().replace(" + ", "-").replace(' ', "-")
}
