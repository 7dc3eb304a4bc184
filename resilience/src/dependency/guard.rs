//! A dependency's guards, put together with those that are written beside it.

use super::composed::Guards;
use super::gate::Gate;
use super::observer::Observer;
use super::trouble::Rules;
use super::using::Using;
use crate::guard::breaker::{Breaker, CircuitBreaker, WhenOpen};
use crate::limits::Limits;
use crate::limits::concurrency::ConcurrencyLimit;
use crate::limits::rate::Cost;

/// The options beside a dependency. `'step` is the borrow of their guards.
pub struct Beside<'step, C, const RATES: usize> {
    breaker: Option<&'step CircuitBreaker>,
    when_open: Option<WhenOpen>,
    others: C,
    rates: [Cost<'step>; RATES],
}

impl Beside<'_, (), 0> {
    pub const NONE: Self = Self { breaker: None, when_open: None, others: (), rates: [] };
}

impl<'step, C, const RATES: usize> Beside<'step, C, RATES> {
    pub fn breaker(self, breaker: &'step CircuitBreaker) -> Self {
        Self { breaker: Some(breaker), ..self }
    }

    pub fn when_open(self, when_open: WhenOpen) -> Self {
        Self { when_open: Some(when_open), ..self }
    }

    /// Adds a guard that the dependency has no part in.
    pub fn also<G>(self, guard: G) -> Beside<'step, (C, G), RATES> {
        let Self { breaker, when_open, others, rates } = self;
        Beside { breaker, when_open, others: (others, guard), rates }
    }

    pub fn rate<const N: usize>(self, rates: [Cost<'step>; N]) -> Beside<'step, C, N> {
        let Self { breaker, when_open, others, .. } = self;
        Beside { breaker, when_open, others, rates }
    }

    pub fn concurrency(
        self,
        limit: &'step ConcurrencyLimit,
    ) -> Beside<'step, (C, Limits<'step, 0>), RATES> {
        self.also(Limits::NONE.concurrency(limit))
    }

    /// A breaker or a `when_open` wins over the dependency's. A limit holds as well as the dependency's.
    pub fn with<'call: 'step>(self, using: &'call Using) -> Guards<'call, 'step, C, RATES> {
        let (state, when_open) = (using.state(), self.when_open.or(using.config().when_open));
        let gives_up = when_open == Some(WhenOpen::GiveUp);
        let rules =
            Rules { breaker: using.rules().breaker && self.breaker.is_none(), ..using.rules() };
        // The enclosing attempt has passed the breaker and the gate for a nested call, and reports to them.
        let gate = (!using.is_nested).then_some(Gate { using, rules, gives_up });
        // Without written numbers, the dependency's breaker can refuse only if it was forced open.
        let own = Some(&state.breaker)
            .filter(|own| !using.is_nested && (!rules.breaker || !own.is_closed()));
        let breaker = self
            .breaker
            .or(own)
            .map(|breaker| Breaker::new(breaker).when_open(when_open.unwrap_or(WhenOpen::GiveUp)));

        let mut limits = Limits::NONE.concurrency(&state.concurrency).rate(self.rates);
        (limits.further_rate, limits.gives_up) = (Some(&state.rate), gives_up);
        let own = (using.budget(), Observer { using, gives_up });
        Guards(((breaker, gate), ((self.others, limits), own)))
    }
}
