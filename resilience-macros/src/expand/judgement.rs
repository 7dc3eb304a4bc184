//! The steps after an attempt has run: the predicate, the guards, and the decision.

use super::local::{Attempt, AttemptResult, CircuitChange, CutOff, Local};
use super::steps::{Exits, Steps};
use super::{settings, variables};
use crate::options::Step;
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
        let (private, settings) = (&self.paths.private, &self.settings.lent);
        let verdict =
            hooks.verdict(call, result, |future| self.await_verdict(future, attempt, cut_off));
        let (cut_off, verdict) = match cut_off {
            Some(cut_off) => (
                code!(#cut_off),
                code!(match #private::CutOff::verdict(#cut_off) { #private::None => #verdict, __given => __given }),
            ),
            None => (code!(#private::None), verdict),
        };
        let recording = guards.lent_to(Step::Record);
        let change = Local::<CircuitChange>::new();
        let on_circuit = hooks.on_circuit(&change);
        let record_success = (guards.take_part_in(Step::Record) || self.queues()).then(|| {
            code!(let #change = #call.record_success(#settings, &mut #attempt, #recording); #on_circuit)
        });
        let on_success =
            hooks.notify(&options.on_success, code!(#call.success_event(#settings, &#attempt)));
        let end = self.queues().then(|| code!(#call.end(&mut #attempt);));
        code! {
            #end
            let #private::Some(__verdict) = (#verdict) else {
                #first
                #record_success
                #on_success
                #leave;
            };
            #call.record_failure(#settings, &mut #attempt, #cut_off, __verdict, #recording)
        }
    }

    /// An async predicate runs in the attempt's context, so that its own calls pass a probing breaker.
    /// If it is cut off, the call gives up with the attempt's own result.
    fn await_verdict(
        &self,
        future: TokenStream,
        attempt: &Local<Attempt>,
        cut_off: Option<&Local<CutOff>>,
    ) -> TokenStream {
        let (Paths { root, private, .. }, call, settings) =
            (self.paths, &self.call, &self.settings.lent);
        let body = self.body();
        let future = body.enclosed(future, call, attempt);
        let verdict = match cut_off {
            None => code!(#future.await),
            Some(cut_off) => {
                let outcome = body.awaited(
                    code!(#call.limit_time(#private::Duration::MAX, #private::None, #future)),
                );
                code! {
                    match #outcome {
                        #private::Ok(__verdict) => __verdict,
                        #private::Err(__limit) => { #cut_off = #private::Some(__limit); #root::Verdict::Fail }
                    }
                }
            }
        };
        code!({
            let __ran_for = #call.pause_clock(#settings, &mut #attempt);
            let __verdict = #verdict;
            #call.resume_clock(#settings, &mut #attempt, __ran_for);
            __verdict
        })
    }

    /// The hooks that hear of each failure, with `__failed` in scope.
    pub fn report_failure(
        &self,
        result: &Local<AttemptResult>,
        change: &Local<CircuitChange>,
    ) -> TokenStream {
        let (hooks, settings) = (&self.hooks, &self.settings.lent);
        let event = code!(__failed.event(#settings));
        let on_failure = hooks.notify_of_failure(&self.options.on_failure, result, event);
        let on_circuit = hooks.on_circuit(change);
        code!(#on_circuit #on_failure)
    }

    /// What follows a failure. Unless it schedules a retry, its value is that of [`Exits::ending`].
    pub fn decide(
        &self,
        result: &Local<AttemptResult>,
        change: &Local<CircuitChange>,
    ) -> TokenStream {
        let Self { options, hooks, guards, call, .. } = self;
        let (Paths { root, private, .. }, settings) = (self.paths, &self.settings.lent);
        let Exits { turn: turn_label, ending: label, .. } = &self.exits;
        // Under `hedge`, the copy that failed may not be the one that the turn began with.
        let number = options
            .hedge
            .as_ref()
            .and_then(|_| variables::attempt_number(options, code!(#call.attempt_number())));
        let (report, deciding) =
            (self.report_failure(result, change), guards.lent_to(Step::Decide));
        let look_ahead = self.if_guarded(
            Step::LookAhead,
            |guards| code!(#call.look_ahead(#settings, &mut __failed, #guards);),
        );
        let retrier = settings::retrier(options);
        let read_retrier = retrier.iter().map(|retrier| code!(#call.read_retrier(#retrier);));
        let update_retrier =
            retrier.iter().map(|retrier| code!(#call.update_retrier(#retrier, &__retry);));
        let ask_backoff = hooks.ceiling(code!(__step)).map(|ceiling| {
            code!(if let #private::Some(__step) = #call.backoff_step(#settings, &__failed) { __failed.set_ceiling(#ceiling); })
        });
        let text = self.output.error_text(result);
        let on_retry = hooks.notify_of_failure(&options.on_retry, result, code!(__retry.event));
        // With `stop_on`, the wait happens while the failure is still there to be returned.
        let stop_on = hooks.stopped_during(code!(__retry.wait)).map(|wait| {
            let stopped = self.until_cancelled(wait);
            code!(if #private::identity(#stopped) { break #label #private::Some(#private::Cause::of(#root::Reason::Stopped)); })
        });
        let hold_failure = self.before_retry.as_ref().map(|hook| hook.hold(result));
        code! {
            #number
            #report
            #look_ahead
            #(#read_retrier)*
            #ask_backoff
            let __decision = #call.decide(#settings, __failed, #text, #deciding);
            match __decision {
                #private::Ok(__retry) => {
                    #(#update_retrier)* #on_retry #stop_on #hold_failure
                    break #turn_label __retry.wait;
                }
                #private::Err(__reason) => #private::Some(#private::Cause::of(__reason)),
            }
        }
    }
}
