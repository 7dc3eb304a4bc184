//! What is known at one point of the body, and how the paths that meet there add up.

use super::place::Place;
use crate::options::PlaceName;
use std::collections::HashSet;

/// Risks are numbered in the order that the walk meets them.
pub type RiskId = usize;
pub type Risks = HashSet<RiskId>;

#[derive(Clone, Default)]
pub struct Flow {
    pub is_unreachable: bool,
    /// The steps that may have run on the way here, and that nothing has undone.
    pub open: Risks,
    /// The places that the attempt has rewound or filled afresh.
    pub renewed: Vec<PlaceName>,
}

/// What is known about the value of an expression.
#[derive(Clone, Default)]
pub struct Value {
    pub place: Option<Place>,
    /// The take whose data this is.
    pub take: Option<RiskId>,
    /// A variable has it too, so it lives on if the expression's result is dropped.
    pub is_named: bool,
    /// The risks that lose nothing if this value is a failure. If `queue.pop()` gives `None`, it took nothing.
    pub spared: Risks,
    /// The value was there before this risk and the later ones, so it is no failure that comes after them.
    pub older_than: Option<RiskId>,
    pub cannot_fail: bool,
}

impl Value {
    pub fn success() -> Self {
        Self { cannot_fail: true, ..Self::default() }
    }

    pub fn at(place: Option<Place>) -> Self {
        Self { place, ..Self::default() }
    }
}

/// One way in which an expression, a loop or the body ends.
#[derive(Clone)]
pub struct Ending {
    pub flow: Flow,
    pub value: Value,
}

impl Ending {
    /// The risks that lose data if the value is a failure.
    pub fn losses(&self) -> Risks {
        let Value { spared, older_than, cannot_fail, .. } = &self.value;
        let is_exposed = |id: &RiskId| !cannot_fail && older_than.is_none_or(|later| *id < later);
        self.flow.open.difference(spared).copied().filter(is_exposed).collect()
    }

    /// What holds if any one of them has happened.
    pub fn any_of(endings: impl IntoIterator<Item = Self>) -> Self {
        let reachable = endings.into_iter().filter(|ending| !ending.flow.is_unreachable);
        let mut joined = (reachable.reduce(Self::or))
            .unwrap_or_else(|| Self { flow: Flow::unreachable(), value: Value::success() });
        if joined.value.cannot_fail {
            joined.value.spared = joined.flow.open.clone();
        }
        joined
    }

    fn or(self, other: Self) -> Self {
        let losses = &self.losses() | &other.losses();
        let flow = self.flow.or(other.flow);
        let value = Value {
            spared: &flow.open - &losses,
            cannot_fail: self.value.cannot_fail && other.value.cannot_fail,
            ..Value::at(self.value.place.or(other.value.place))
        };
        Self { flow, value }
    }
}

impl Flow {
    pub fn unreachable() -> Self {
        Self { is_unreachable: true, ..Self::default() }
    }

    pub fn or(mut self, other: Self) -> Self {
        if self.is_unreachable {
            return other;
        }
        if !other.is_unreachable {
            self.open.extend(other.open);
            other.renewed.into_iter().for_each(|place| self.renew(place));
        }
        self
    }

    pub fn renew(&mut self, place: PlaceName) {
        if !self.renewed.contains(&place) {
            self.renewed.push(place);
        }
    }

    /// The same point, on the path where `value` has turned out to be a failure, or empty.
    pub fn without_data_from(&self, value: &Value) -> Self {
        Self { open: &self.open - &value.spared, ..self.clone() }
    }
}
