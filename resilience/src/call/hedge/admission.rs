//! Whether a further copy may start. A refusal only means no copy.

use crate::call::parts::Parts;
use crate::call::settings::Settings;
use crate::call::stages::Attempt;
use crate::call::steps::Call;
use crate::context::enclosing::Enclosing;
use crate::context::probes;
use crate::guard::breaker::CircuitBreaker;
use crate::guard::budget::RetryBudget;
use crate::guard::lent::Guards;
use crate::guard::protocol::Guard;
use crate::guard::queue::{Limits, Pass};
use crate::observe;
use crate::platform::clock;

impl<C: Parts> Call<C> {
    /// `own_budget` is the function's budget for copies, which it has unless `budget` is written. A
    /// dependency's budget pays as well, but by default that alone would allow a copy for every call.
    #[cold]
    pub fn admit_copy<A: Parts>(
        &self,
        settings: &Settings<'_>,
        guards: Guards<'_>,
        own_budget: Option<&RetryBudget>,
    ) -> Option<Attempt<A>> {
        let (enclosing, breaker) = (Enclosing::current(), guards.get::<CircuitBreaker>());
        let mut budgets = own_budget.into_iter().chain(guards.get());
        let is_forbidden = enclosing.single_layer
            || enclosing.deadline.is_some_and(clock::has_passed)
            || settings.dependency.is_some_and(|dependency| dependency.is_nested())
            || probes::is_inside_any()
            || breaker.is_some_and(|breaker| !breaker.is_closed())
            // Asked first and paid last, since neither a turn nor a payment can be given back.
            || budgets.clone().any(|budget| budget.left() == Some(0));
        if is_forbidden {
            return None;
        }

        let mut attempt = self.new_attempt::<A>();
        let limits =
            Limits { concurrency: guards.get(), rate: guards.get(), clock: settings.clock() };
        let is_admitted = attempt.parts.get_mut::<Pass>().is_none_or(|pass| pass.try_pass(limits))
            && self.admit(settings, &mut attempt, guards).is_ok()
            && budgets.all(|budget| budget.pay_for_retry().is_ok());
        is_admitted.then(|| {
            observe::hedge(settings.name, settings.subject());
            attempt
        })
    }
}
