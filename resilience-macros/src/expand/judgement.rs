//! The steps after an attempt has run: the predicate, the guards, and the decision.

use super::local::{Attempt, AttemptResult, CircuitChange, CutOff, Failed, GiveUp, Local};
use super::settings::Settings;
use super::steps::Steps;
use super::{settings, variables};
use crate::paths::Paths;
use proc_macro2::TokenStream;

impl Steps<'_> {
    /// Asks the predicate and tells the guards. Unless it is a success, the value is `record_failure`'s.
    ///
    /// A success runs `first`, then its own steps, and then `leave`.
    pub fn judge(
        &self,
        attempt: &Local<Attempt>,
        result: &Local<AttemptResult>,
        cut_off: Option<&Local<CutOff>>,
        first: TokenStream,
        leave: TokenStream,
    ) -> TokenStream {
        let Self { options, hooks, guards, call, .. } = self;
        let (private, Settings { written, borrowed, .. }) = (&self.paths.private, self.settings);
        let (told, change) = (guards.to_tell(), Local::<CircuitChange>::new());
        let on_circuit = hooks.on_circuit(&change);
        let on_success =
            hooks.notify(&options.on_success, code!(#call.success_event(#borrowed, &#attempt)));
        let clock = if options.is_blocking() { code!(System) } else { code!(Timer) };
        let end = self.watches_body().then(|| code!(#attempt.end(#private::Clock::#clock);));
        let record_success = guards.watch_attempts().then(
            || code!(let #change = #call.record_success(#written, &mut #attempt, #told); #on_circuit),
        );
        let success = code!(#first #record_success #on_success #leave;);
        let await_verdict = |future| self.await_verdict(future, attempt, cut_off);
        let verdict = hooks.verdict(call, result, cut_off, await_verdict, success);
        if !self.keeps_attempt() {
            return code!(#verdict #call.fail(__verdict));
        }
        let cut_off = cut_off.map_or_else(|| code!(#private::None), |cut_off| code!(#cut_off));
        code!(#end #verdict #call.record_failure(#written, &mut #attempt, #cut_off, __verdict, #told))
    }

    /// An async predicate runs in the attempt's context, so that its own calls pass a probing breaker.
    /// If it is cut off, the call gives up with the attempt's own result.
    fn await_verdict(
        &self,
        future: TokenStream,
        attempt: &Local<Attempt>,
        cut_off: Option<&Local<CutOff>>,
    ) -> TokenStream {
        let (Paths { root, private, .. }, call) = (self.paths, &self.call);
        let body = self.body();
        let future = body.enclosed(future, attempt);
        let verdict = match cut_off {
            None => code!(#future.await),
            Some(cut_off) => {
                let outcome = body.awaited(code!(#call.deadline_only().on(#future)));
                code! {
                    match #outcome {
                        #private::Ok(__verdict) => __verdict,
                        #private::Err(__limit) => { #cut_off = #private::Some(__limit); #root::Verdict::Fail }
                    }
                }
            }
        };
        code!({
            let __verdict = #verdict;
            __verdict
        })
    }

    /// The hooks that hear of each failure.
    pub fn report_failure(
        &self,
        result: &Local<AttemptResult>,
        failed: &Local<Failed>,
    ) -> TokenStream {
        let (hooks, call, settings) = (&self.hooks, &self.call, &self.settings.borrowed);
        let private = &self.paths.private;
        let on_failure = hooks.notify_of_failure(&self.options.on_failure, result, code!(__event)).map(|hook| {
            code!({ let __event = #call.failure_event(#settings, &#failed); if let #private::Some(__event) = __event { #hook } })
        });
        let change = Local::<CircuitChange>::new();
        let on_circuit =
            hooks.on_circuit(&change).map(|hook| code!(let #change = #failed.circuit; #hook));
        code!(#on_circuit #on_failure)
    }

    /// What follows a failure. It runs to its end if the call gives up without a fallback.
    pub fn decide(&self, result: &Local<AttemptResult>, failed: &Local<Failed>) -> TokenStream {
        let Self { options, hooks, guards, call, .. } = self;
        let (private, settings) = (&self.paths.private, &self.settings.borrowed);
        let (round, event) = (&self.exits.round, Local::<GiveUp>::new());
        // Under `hedge`, the copy that failed may not be the one that the round began with.
        let number = options
            .hedge
            .as_ref()
            .and_then(|_| variables::attempt_number(options, code!(#call.attempt_number())));
        let (report, told) = (self.report_failure(result, failed), guards.to_tell());
        let (text, written) = (self.output.error_text(result), &self.settings.written);
        let (look_ahead, decide) = match guards.written_budget() {
            None => (None, code!(#call.decide(#written, #failed, #text, #told))),
            Some(budget) => {
                let told = guards.with_dependency(told);
                let look_ahead = code!(#call.look_ahead(&mut #failed, &#told););
                let decide =
                    code!(#private::Call::decide(&mut #call, #settings, #failed, #text, #budget));
                (guards.watch_attempts().then_some(look_ahead), decide)
            }
        };
        let read_retrier = settings::with_retrier(
            options,
            |retrier| code!(#private::read_retrier(#retrier, &mut #call, &mut #failed)),
        );
        let update_retrier = settings::with_retrier(
            options,
            |retrier| code!(#private::update_retrier(#retrier, &#call, &__retry)),
        );
        let ask_backoff = hooks.ceiling(code!(__step), result, self.settings.backoff.as_ref()).map(|ceiling| {
            code!(if let #private::Some(__step) = #call.backoff_step(#settings, &#failed) { let __ceiling = #ceiling; #failed.set_ceiling(__ceiling); })
        });
        let on_retry = hooks.notify_of_failure(&options.on_retry, result, code!(__retry.event));
        let hold_failure = self.before_retry.as_ref().map(|hook| hook.hold(result));
        let mut retry = code!({ #hold_failure break #round __retry.wait; });
        // With `stop_on`, the wait happens while the failure is still there to be returned.
        if let Some(wait) = hooks.stopped_during(code!(__retry.wait)) {
            let stopped = self.until_cancelled(wait);
            retry =
                code!(if #private::identity(#stopped) { #call.stop(#settings, #text) } else #retry);
        }
        let give_up = self.give_up(result, &event);
        code! {
            #number
            #report
            #look_ahead
            #read_retrier
            #ask_backoff
            let __decision = #decide;
            let #event = match __decision {
                #private::Ok(__retry) => { #update_retrier #on_retry #retry }
                #private::Err(#event) => #event,
            };
            #give_up
        }
    }
}
