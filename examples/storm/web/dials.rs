//! The page's controls. The HTML and the checks on an address are both made from these.

use crate::flags;
use crate::strategy::Strategy;
use serde_json::{Value, json};

/// A range input. Its range is what simulates in a few seconds at most.
#[derive(Clone, Copy)]
pub struct Dial {
    /// Its name in the address, and the name of the command line's flag.
    pub name: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    pub min: u32,
    pub max: u32,
    /// How far an arrow key moves it. An address may hold a value between two steps.
    pub step: u32,
    pub default: u32,
}

/// A menu of strategies.
#[derive(Clone, Copy)]
pub struct Choice {
    pub name: &'static str,
    pub label: &'static str,
    pub default: Strategy,
}

pub const CHOICES: [Choice; 2] = [
    Choice { name: "strategy", label: "Strategy", default: Strategy::FullJitter },
    Choice { name: "beside", label: "Beside", default: Strategy::Exponential },
];

#[rustfmt::skip]
pub const BURST: [Dial; 6] = [
    Dial { name: "clients",  label: "Clients",      unit: "",           min: 10,  max: 20_000, step: 10,  default: 1500 },
    Dial { name: "capacity", label: "Capacity",     unit: "requests/s", min: 10,  max: 10_000, step: 10,  default: 600 },
    Dial { name: "attempts", label: "Attempts",     unit: "",           min: 1,   max: 20,     step: 1,   default: 6 },
    Dial { name: "base",     label: "Backoff base", unit: "ms",         min: 10,  max: 2000,   step: 10,  default: 100 },
    Dial { name: "cap",      label: "Backoff cap",  unit: "ms",         min: 100, max: 60_000, step: 100, default: 10_000 },
    Dial { name: "outage",   label: "Outage",       unit: "ms",         min: 0,   max: 10_000, step: 50,  default: 0 },
];

pub const OVERLOAD: [Dial; 4] = [
    Dial {
        name: "load",
        label: "Load",
        unit: "calls/s",
        min: *flags::LOAD.start() as u32,
        max: *flags::LOAD.end() as u32,
        step: 5,
        default: 75,
    },
    Dial {
        name: "errors",
        label: "Errors",
        unit: "%",
        min: *flags::ERRORS.start() as u32,
        max: *flags::ERRORS.end() as u32,
        step: 1,
        default: 0,
    },
    Dial {
        name: "stall",
        label: "Stall",
        unit: "ms",
        min: flags::STALL.start().as_millis() as u32,
        max: flags::STALL.end().as_millis() as u32,
        step: 250,
        default: 5000,
    },
    Dial {
        name: "timeout",
        label: "Timeout",
        unit: "ms",
        min: flags::TIMEOUT.start().as_millis() as u32,
        max: flags::TIMEOUT.end().as_millis() as u32,
        step: 100,
        default: 1000,
    },
];

impl Dial {
    /// For the HTML template.
    pub fn describe(self) -> Value {
        let Self { name, label, unit, min, max, step, default } = self;
        json!({
            "name": name, "label": label, "unit": unit,
            "min": min, "max": max, "step": step, "default": default,
        })
    }

    pub fn range_in_words(self) -> String {
        format!("from {} to {} {}", self.min, self.max, self.unit).trim_end().to_owned()
    }
}
