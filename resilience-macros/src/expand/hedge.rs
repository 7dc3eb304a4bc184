//! `hedge`: a race of copies in place of one attempt. The body is written once, and run for each.
//!
//! ```text
//! let race = pin!(Race::new(delay, copies));
//! let mut admitted = Some(attempt);
//! loop {
//!     if let Some(attempt) = admitted { let x = x.clone(); race.start(attempt, async { body }); }
//!     let Some((attempt, result)) = race.next().await else {
//!         admitted = admit_copy(&call);
//!         continue;
//!     };
//!     let Some(verdict) = predicate(&result) else { race.finish(); break success };
//!     let failed = call.record_failure(attempt, verdict);
//!     if race.is_ended_by(&failed) { break failed }
//! }
//! ```

use super::guards::composed;
use super::local::{Attempt, AttemptResult, CutOff, Failed, Local};
use super::steps::Steps;
use super::variables;
use crate::options::{Delay, Hedge};
use crate::paths::Paths;
use proc_macro2::TokenStream;

/// The names of the statics that a hedged function may have.
struct Statics {
    budget: Option<TokenStream>,
    latencies: Option<TokenStream>,
}

impl Steps<'_> {
    fn statics(&self, hedge: &Hedge) -> Statics {
        Statics {
            budget: self.options.budget.is_none().then(|| code!(__RESILIENCE_HEDGE_BUDGET)),
            latencies: matches!(hedge.after, Delay::Percentile { .. })
                .then(|| code!(__RESILIENCE_LATENCIES)),
        }
    }

    /// Declares them, and pays this call into the budget.
    pub fn hedge_statics(&self) -> Option<TokenStream> {
        let (Paths { root, private, .. }, hedge) =
            (self.paths, &self.options.hedge.as_ref()?.value);
        let Statics { budget, latencies } = self.statics(hedge);
        let call = &self.call;
        let budget = budget.map(|name| {
            code! {
                static #name: #root::RetryBudget = #root::RetryBudget::new(0.1);
                #call.count(&#name);
            }
        });
        let Delay::Percentile { thousandths } = hedge.after else { return budget };
        Some(
            code!(#budget static #latencies: #private::Latencies = #private::Latencies::new(#thousandths);),
        )
    }

    /// Runs an admitted attempt and its copies, and assigns to `result`. Its value is that of `judge`.
    pub fn race(
        &self,
        attempt: &Local<Attempt>,
        result: &Local<AttemptResult>,
        cut_off: Option<&Local<CutOff>>,
    ) -> Option<TokenStream> {
        let (private, call, settings) = (&self.paths.private, &self.call, &self.settings.borrowed);
        let Statics { budget, latencies } = self.statics(&self.options.hedge.as_ref()?.value);
        let (delay, copies) = self.settings.hedge.as_ref()?;
        let delay = delay.clone().unwrap_or_else(|| code!(#latencies.percentile()));
        let latencies = match latencies {
            Some(name) => code!(#private::Some(&#name)),
            None => code!(#private::None),
        };
        // A dependency's budget pays as well, but by default that alone would allow a copy for every call.
        let budgets =
            composed(budget.map(|name| code!(&#name)).into_iter().chain(self.guards.budget()));
        let guards = self.guards.with_dependency(self.guards.to_admit());
        let (ty, ending) = (&self.output.ty, &self.exits.ending);
        let (race, label, failed) = (code!(__race), code!('__race), Local::<Failed>::new());

        let number = variables::attempt_number(self.options, code!(#call.attempt_number()));
        let start = self.start_copy(&race, attempt);
        let mut next = code!(#race.as_mut().next(&mut #call));
        next = match &self.cancel {
            None => code!(#next.await),
            Some(cancel) => code!({
                let __next = #cancel.as_mut().race(#next).await;
                __next.unwrap_or_else(|__limit| #race.as_mut().cut_off(&mut #call, #private::Err(__limit)))
            }),
        };
        let settle = self.settle(code!(let #result: #ty), code!(__outcome), cut_off);
        let (finish, leave) =
            (code!(#race.as_mut().finish();), code!(break #label (#result, #private::None)));
        let judge = self.judge(attempt, result, cut_off, finish, leave);
        let report = self.report_failure(result, &failed);
        Some(code! {
            let mut #race = #private::pin!(#private::Race::new(#delay, #copies, #latencies));
            let mut __admitted = #private::Some(#attempt);
            let (__last, __failure) = #label: loop {
                if let #private::Some(mut #attempt) = __admitted { #number #start }
                let #private::Some((mut #attempt, __outcome)) = (#next) else {
                    __admitted = #private::admit_copy(&#call, #settings, #guards, #budgets);
                    continue #label;
                };
                __admitted = #private::None;
                #number
                #settle
                let mut #failed = { #judge };
                if #race.as_mut().is_ended_by(&mut #failed) {
                    break #label (#result, #private::Some(#failed));
                }
                #report
            };
            #result = __last;
            let #private::Some(__failure) = __failure else { break #ending };
            __failure
        })
    }

    fn start_copy(&self, race: &TokenStream, attempt: &Local<Attempt>) -> TokenStream {
        let (private, call, body) = (&self.paths.private, &self.call, self.body());
        let limit = Local::new();
        let (begin, typed_return) = (self.begin(attempt, &limit), self.output.typed_return());
        let (mut outside, mut inside) = body.arguments.for_copy();
        if let Some(number) = variables::attempt_number(self.options, code!(__number.take())) {
            outside.extend(code!(let __number = #private::Owned(#call.attempt_number());));
            inside.extend(number);
        }
        let adapted = body.arguments.adapt(self.plan.body.clone(), &[]);
        let future = body.limited(code!(async { #typed_return #inside #adapted }), &limit);
        code!(#begin #outside let __copy = #future; #race.as_mut().start(&#call, #attempt, __copy);)
    }
}
