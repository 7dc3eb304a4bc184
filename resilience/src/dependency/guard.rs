//! A dependency's guards, put together with those that are written beside it.

use super::budget::Budget;
use super::gate::Gate;
use super::observer::Observer;
use super::trouble::Rules;
use super::using::Using;
use crate::guard::breaker::{Breaker, CircuitBreaker, WhenOpen};
use crate::limits::Limits;
use crate::limits::concurrency::ConcurrencyLimit;
use crate::limits::rate::Cost;

/// The guards in the order in which an attempt meets them. `C` is a concurrency limit beside the
/// dependency, or `()`. It comes before the dependency's own, so that those who wait for it hold no
/// permit that others could use.
type Composed<'call, 'step, C, const RATES: usize> = (
    (Option<Breaker<'step>>, Option<Gate<'call>>),
    ((C, Limits<'step, RATES>), (Budget<'call>, Observer<'call>)),
);

/// The options beside a dependency. `'step` is the borrow of their guards.
pub struct Beside<'step, C, const RATES: usize> {
    breaker: Option<&'step CircuitBreaker>,
    when_open: Option<WhenOpen>,
    concurrency: C,
    rates: [Cost<'step>; RATES],
}

impl Beside<'_, (), 0> {
    pub const NONE: Self = Self { breaker: None, when_open: None, concurrency: (), rates: [] };
}

impl<'step, C, const RATES: usize> Beside<'step, C, RATES> {
    #[inline]
    pub fn breaker(self, breaker: &'step CircuitBreaker) -> Self {
        Self { breaker: Some(breaker), ..self }
    }

    #[inline]
    pub fn when_open(self, when_open: WhenOpen) -> Self {
        Self { when_open: Some(when_open), ..self }
    }

    #[inline]
    pub fn concurrency(
        self,
        limit: &'step ConcurrencyLimit,
    ) -> Beside<'step, Limits<'step, 0>, RATES> {
        Beside { concurrency: Limits::NONE.concurrency(limit), ..self.concurrency_unnamed() }
    }

    /// For the steps after an attempt, whose ticket leads to the limit by itself.
    #[inline]
    pub fn concurrency_unnamed(self) -> Beside<'step, Limits<'step, 0>, RATES> {
        let Self { breaker, when_open, rates, .. } = self;
        Beside { breaker, when_open, concurrency: Limits::NONE, rates }
    }

    #[inline]
    pub fn rate<const N: usize>(self, rates: [Cost<'step>; N]) -> Beside<'step, C, N> {
        let Self { breaker, when_open, concurrency, .. } = self;
        Beside { breaker, when_open, concurrency, rates }
    }

    /// A breaker or a `when_open` wins over the dependency's. A limit holds as well as the dependency's.
    #[inline(always)]
    pub fn with<'call: 'step>(self, using: &'call Using) -> Composed<'call, 'step, C, RATES> {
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
        (
            (breaker, gate),
            ((self.concurrency, limits), (using.budget(), Observer { using, gives_up })),
        )
    }
}
