//! The loop: calls of the runtime's steps, with the awaits and the user's code between them.
//!
//! ```text
//! let mut call = Call::start(settings);
//! loop {
//!     let wait = 'turn: {
//!         let mut attempt = call.new_attempt();
//!         let result = async { body }.await;
//!         let reason = 'ending: {
//!             let Some(verdict) = predicate(&result) else { break 'ending None };
//!             let failed = call.record_failure(.., attempt, verdict);
//!             match call.decide(.., failed) {
//!                 Ok(retry) => break 'turn retry.wait,
//!                 Err(reason) => Some(reason),
//!             }
//!         };
//!         if let Some(reason) = reason { call.give_up(.., reason); }
//!         return result;  // moved in one place only, so that the optimiser need not copy it
//!     };  // the result's scope ends here, so it need not be `Send`
//!     wait(wait).await;
//! }
//! ```

use super::arguments::Arguments;
use super::attempt::{Body, Enclosure};
use super::before_retry::BeforeRetry;
use super::guards::Guards;
use super::hooks::Hooks;
use super::local::{
    Attempt, AttemptResult, Call, CircuitChange, CutOff, GiveUp, LastFailure, Local,
};
use super::output::Output;
use super::settings::Settings;
use super::variables;
use crate::options::{Options, Property, Step};
use crate::paths::Paths;
use crate::plan::Plan;
use proc_macro2::{Ident, Span, TokenStream};

/// The statements that replace the body.
pub fn retry_loop(plan: Plan<'_>) -> TokenStream {
    let (options, paths) = (plan.options, &plan.options.paths());
    let output = &Output::new(&plan, paths);
    let before_retry = (options.before_retry.as_ref())
        .map(|given| BeforeRetry::new(paths, output, &given.value.0, options.is_blocking()));
    let settings = Settings::new(options, paths, &plan.default_name);
    let steps = Steps {
        plan: &plan,
        options,
        paths,
        output,
        guards: Guards::new(options, paths, settings.dependency.as_ref()),
        settings,
        hooks: Hooks { options, paths, output },
        before_retry,
        call: Local::new(),
        exits: Exits {
            call: code!('__call),
            turn: code!('__turn),
            ending: code!('__ending),
            failed: code!('__failed),
        },
    };
    steps.whole_call()
}

struct Steps<'a> {
    plan: &'a Plan<'a>,
    options: &'a Options,
    paths: &'a Paths,
    output: &'a Output<'a>,
    settings: Settings,
    guards: Guards<'a>,
    hooks: Hooks<'a>,
    before_retry: Option<BeforeRetry<'a>>,
    call: Local<Call>,
    exits: Exits,
}

/// The labels in the sketch above.
struct Exits {
    /// Leaves the loop for the fallback, with the failure and its event.
    call: TokenStream,
    /// Ends a turn of the loop with the time to wait.
    turn: TokenStream,
    /// Ends the last attempt with the reason to give up, or `None` for a success.
    ending: TokenStream,
    /// Under `when_open`, skips from a refusal to the steps that follow a failure.
    failed: TokenStream,
}

impl Steps<'_> {
    fn whole_call(&self) -> TokenStream {
        let (start, turn, wait) = (self.start(), self.turn(), self.wait(code!(__wait)));
        let Exits { call: call_label, turn: turn_label, .. } = &self.exits;
        let the_loop = code!(#call_label: loop { let __wait = #turn_label: { #turn }; #wait });
        let Some(fallback) = &self.options.fallback else { return code!(#start #the_loop) };

        let (failure, event) = (Local::<LastFailure>::new(), Local::<GiveUp>::new());
        let number = variables::attempt_number(self.options, code!(#event.attempt));
        let answer = self.hooks.fallback(&fallback.value.0, &failure, &event);
        code!(#start let (#failure, #event) = #the_loop; #number #answer)
    }

    fn start(&self) -> TokenStream {
        let Self { options, call, guards, .. } = self;
        let (private, Settings { declarations, lent: settings, .. }) =
            (&self.paths.private, &self.settings);
        let require_timer = (!options.is_blocking()).then(|| code!(#private::require_timer!();));
        let stored =
            options.stored_types().into_iter().map(|name| Ident::new(name, Span::mixed_site()));
        let parts = list_of_types(stored.map(|name| code!(#private::#name)));
        let (variables, own_guards) = (variables::for_call(options), &guards.declarations);
        let count = self.if_guarded(Step::Count, |guards| code!(#call.count(#guards);));
        let held_failure = self.before_retry.as_ref().map(BeforeRetry::declaration);
        code! {
            #require_timer
            #declarations
            let mut #call = #private::Call::<#parts>::start(#settings);
            #variables
            #own_guards
            #count
            #held_failure
        }
    }

    fn turn(&self) -> TokenStream {
        let (private, call, ty, label) =
            (&self.paths.private, &self.call, &self.output.ty, &self.exits.ending);
        let (attempt, result) = (Local::<Attempt>::new(), Local::<AttemptResult>::new());
        let cut_off = self.options.any(Property::CutsOff).then(Local::<CutOff>::new);
        let number = variables::attempt_number(self.options, code!(#call.attempt_number()));
        let (change, give_up) =
            (Local::<CircuitChange>::new(), self.give_up(&result, code!(__reason)));
        let (judge, decide) =
            (self.judge(&attempt, &result, cut_off.as_ref()), self.decide(&result, &change));
        let admit = self.admit(&attempt, &result);
        // A refusal may supply the result too. Otherwise it is bound at once, which spares a drop flag.
        let (before, within) = if self.can_be_refused() {
            let (run, failed) =
                (self.run(&attempt, code!(#result), cut_off.as_ref()), &self.exits.failed);
            let label = self.options.when_open.as_ref().map(|_| code!(#failed:));
            (code!(let #result: #ty;), code!(#label { #admit #run #judge }))
        } else {
            let run = self.run(&attempt, code!(let #result: #ty), cut_off.as_ref());
            (code!(#admit #run), code!({ #judge }))
        };
        code! {
            #number
            #before
            let __reason = #label: { let (mut __failed, #change) = #within; #decide };
            if let #private::Some(__reason) = __reason { #give_up }
            return #result;
        }
    }

    fn admit(&self, attempt: &Local<Attempt>, result: &Local<AttemptResult>) -> TokenStream {
        let Paths { root, private, .. } = self.paths;
        let (call, settings, label) = (&self.call, &self.settings.lent, &self.exits.ending);
        let stopwatch = self.times_attempts().then(|| code!(#private::Stopwatch));
        let pass = self.queues().then(|| code!(#private::Pass));
        let parts = list_of_types(stopwatch.into_iter().chain(pass).chain(self.guards.tickets()));
        let new_attempt = code!(let mut #attempt = #call.new_attempt::<#parts>(););
        let queue = self.queues().then(|| self.queue(attempt));
        if !self.can_be_refused() {
            let queue = queue.iter();
            return code!(#new_attempt #(let _: #private::Option<_> = #queue;)*);
        }
        let (guards, change) = (self.guards.lent_to(Step::Admit), Local::<CircuitChange>::new());
        let mut admit = code!(#call.admit(#settings, &mut #attempt, #guards));
        if let Some(queue) = queue {
            admit = code! {
                match #queue { #private::None => #admit, #private::Some(__refusal) => #private::Err(__refusal) }
            };
        }
        let refused = self.hooks.result_from(code!(#call.refusal_error(#settings, __refusal)));
        let (on_circuit, refusers) =
            (self.hooks.on_circuit(&change), self.guards.lent_to(Step::Queue));
        let when_open = self.options.when_open.as_ref().map(|_| {
            let failed = &self.exits.failed;
            code! {
                if let #private::Some(__failed) = #call.fail_if_open(#settings, __refusal) {
                    break #failed (__failed, #private::None::<#root::event::Circuit>);
                }
            }
        });
        code! {
            #new_attempt
            {
                // In a statement of its own, so that a lock taken to reach a guard is free again.
                let __admission = #admit;
                match __admission {
                    #private::Ok(#change) => { #on_circuit }
                    #private::Err(__refusal) => {
                        #result = #refused;
                        #when_open
                        break #label #private::Some(#private::Cause::refused(#settings, __refusal, #refusers));
                    }
                }
            }
        }
    }

    /// An expression that waits for the limits, and gives the refusal if there is one.
    fn queue(&self, attempt: &Local<Attempt>) -> TokenStream {
        let (private, call, settings) = (&self.paths.private, &self.call, &self.settings.lent);
        let guards = self.guards.lent_to(Step::Queue);
        let wait = if self.options.is_blocking() {
            code!(#private::wait_in_line_blocking(__recheck))
        } else {
            code!(#private::wait_in_line(__recheck).await)
        };
        code! {
            '__queue: loop {
                let __recheck = match #call.queue(#settings, &mut #attempt, #guards) {
                    #private::Ok(#private::Some(__recheck)) => __recheck,
                    #private::Ok(#private::None) => break '__queue #private::None,
                    #private::Err(__refusal) => break '__queue #private::Some(__refusal),
                };
                #wait;
            }
        }
    }

    /// Runs an admitted attempt, and assigns its result to `target`.
    fn run(
        &self,
        attempt: &Local<Attempt>,
        target: TokenStream,
        cut_off: Option<&Local<CutOff>>,
    ) -> TokenStream {
        let Self { options, paths, output, call, .. } = self;
        let (private, settings) = (&paths.private, &self.settings.lent);
        let on_attempt =
            self.hooks.notify(&options.on_attempt, code!(#call.attempt_event(#settings)));
        let begin = (self.times_attempts() || self.queues())
            .then(|| code!(#call.begin(#settings, &mut #attempt);));
        let arguments = &Arguments { paths, plan: &self.plan.arguments };
        let body = Body {
            options,
            paths,
            output,
            arguments,
            before_retry: self.before_retry.as_ref(),
            enclosure: self.enclosure(),
            timeout: cut_off.map(|_| &self.settings.timeout),
            dependency: self.settings.dependency.as_ref(),
        };
        let body = body.run(&self.plan.body, call, attempt);
        let Some(cut_off) = cut_off else {
            let run = arguments.around(target, body);
            return code!(#on_attempt #begin #run);
        };
        let run = arguments.around(code!(let __in_time), body);
        let failed = self.hooks.result_from(code!(#call.cut_off_error(#settings, __limit)));
        code! {
            #on_attempt
            #begin
            #run
            let #cut_off = #private::CutOff::of(&__in_time);
            #target = match __in_time {
                #private::Ok(__own_result) => __own_result,
                #private::Err(__limit) => #failed,
            };
        }
    }

    /// Asks the predicate and tells the guards. Unless it is a success, the value is `record_failure`'s.
    fn judge(
        &self,
        attempt: &Local<Attempt>,
        result: &Local<AttemptResult>,
        cut_off: Option<&Local<CutOff>>,
    ) -> TokenStream {
        let Self { options, hooks, guards, call, .. } = self;
        let (private, settings, label) =
            (&self.paths.private, &self.settings.lent, &self.exits.ending);
        let verdict = hooks.verdict(call, result);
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
                #record_success
                #on_success
                break #label #private::None;
            };
            #call.record_failure(#settings, &mut #attempt, #cut_off, __verdict, #recording)
        }
    }

    /// What follows a failure. Unless it schedules a retry, its value is that of [`Exits::ending`].
    fn decide(&self, result: &Local<AttemptResult>, change: &Local<CircuitChange>) -> TokenStream {
        let Self { options, hooks, guards, call, .. } = self;
        let (Paths { root, private, .. }, settings) = (self.paths, &self.settings.lent);
        let Exits { turn: turn_label, ending: label, .. } = &self.exits;
        let (on_circuit, deciding) = (hooks.on_circuit(change), guards.lent_to(Step::Decide));
        let on_failure =
            hooks.notify_of_failure(&options.on_failure, result, code!(__failed.event(#settings)));
        let look_ahead = self.if_guarded(
            Step::LookAhead,
            |guards| code!(#call.look_ahead(#settings, &mut __failed, #guards);),
        );
        let text = self.output.error_text(result);
        let on_retry = hooks.notify_of_failure(&options.on_retry, result, code!(__retry.event));
        // With `stop_on`, the wait happens while the failure is still there to be returned.
        let stop_on = hooks.stopped_during(code!(__retry.wait)).map(
            |stopped| code!(if #stopped { break #label #private::Some(#private::Cause::of(#root::Reason::Stopped)); }),
        );
        let hold_failure = self.before_retry.as_ref().map(|hook| hook.hold(result));
        code! {
            #on_circuit
            #on_failure
            #look_ahead
            let __decision = #call.decide(#settings, __failed, #text, #deciding);
            match __decision {
                #private::Ok(__retry) => { #on_retry #stop_on #hold_failure break #turn_label __retry.wait; }
                #private::Err(__reason) => #private::Some(#private::Cause::of(__reason)),
            }
        }
    }

    fn give_up(&self, result: &Local<AttemptResult>, reason: TokenStream) -> TokenStream {
        let (call, settings, label) = (&self.call, &self.settings.lent, &self.exits.call);
        let (event, text) = (Local::<GiveUp>::new(), self.output.error_text(result));
        let number = variables::attempt_number(self.options, code!(#event.attempt));
        let on_give_up =
            self.hooks.notify_of_failure(&self.options.on_give_up, result, code!(#event));
        let failure = self.options.fallback.iter().map(|_| self.output.owned_failure(result));
        code! {
            let #event = #call.give_up(#settings, #reason, #text);
            #number
            #on_give_up
            #(break #label (#failure, #event);)*
        }
    }

    fn wait(&self, delay: TokenStream) -> Option<TokenStream> {
        let private = &self.paths.private;
        if self.options.never_retries() {
            Some(code!(#private::diverge();))
        } else if self.options.is_blocking() {
            Some(code!(#private::wait_blocking(#delay);))
        } else {
            self.options.stop_on.is_none().then(|| code!(#private::wait(#delay).await;))
        }
    }

    /// Writes a step that only guards take part in, if any does.
    fn if_guarded(
        &self,
        step: Step,
        write: impl FnOnce(TokenStream) -> TokenStream,
    ) -> Option<TokenStream> {
        self.guards.take_part_in(step).then(|| write(self.guards.lent_to(step)))
    }

    fn enclosure(&self) -> Enclosure {
        if self.options.any(Property::Encloses) {
            Enclosure::Always
        } else if self.guards.take_part_in(Step::Enclose) {
            Enclosure::OnlyInProbe
        } else {
            Enclosure::Never
        }
    }

    fn can_be_refused(&self) -> bool {
        self.options.any(Property::Refuses)
    }

    fn queues(&self) -> bool {
        self.options.any(Property::Queues)
    }

    fn times_attempts(&self) -> bool {
        self.options.any(Property::TimesAttempts) || self.options.any(Property::ReportsElapsed)
    }
}

/// `(First, (Second, ()))`, as the runtime's `Parts` are written.
fn list_of_types(types: impl Iterator<Item = TokenStream>) -> TokenStream {
    types.fold(code!(()), |rest, ty| code!((#ty, #rest)))
}
