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
    Attempt, AttemptResult, Call, Cancel, CircuitChange, CutOff, GiveUp, LastFailure, Local, Slot,
};
use super::output::Output;
use super::settings::Settings;
use super::variables;
use crate::editor;
use crate::options::{Options, Property, Step};
use crate::paths::Paths;
use crate::plan::Plan;
use crate::syntax::first_span;
use proc_macro2::{Ident, Span, TokenStream};

/// The statements that replace the body.
pub fn retry_loop(plan: Plan<'_>) -> TokenStream {
    let (private, needs_std) =
        (plan.options.paths().private, plan.options.first_that(Property::NeedsStd));
    let statements = loop_with(plan, None);
    let Some(option) = needs_std else { return statements };
    let (name, span) = (option.to_string(), option.span());
    let (statements, private) = (code!({ #statements }), super::user_code::located(private, span));
    code_at!(span=> #private::with_std!(#name #statements))
}

/// With a `slot`, it is the loop of a stream.
pub(super) fn loop_with(plan: Plan<'_>, slot: Option<&Local<Slot>>) -> TokenStream {
    let (options, paths) = (plan.options, &plan.options.paths());
    let output =
        &if slot.is_some() { Output::of_stream(&plan, paths) } else { Output::new(&plan, paths) };
    let before_retry = (options.before_retry.as_ref())
        .map(|given| BeforeRetry::new(paths, output, &given.value.0, options.is_blocking()));
    let settings = Settings::new(&plan, paths);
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
        cancel: options.cancel_on.as_ref().map(|_| Local::new()),
        slot,
        exits: Exits {
            call: code!('__call),
            turn: code!('__turn),
            ending: code!('__ending),
            failed: code!('__failed),
        },
    };
    steps.whole_call()
}

/// `admission`, `judgement`, `hedge` and `stream` add further steps to it.
pub(super) struct Steps<'a> {
    pub plan: &'a Plan<'a>,
    pub options: &'a Options,
    pub paths: &'a Paths,
    pub output: &'a Output<'a>,
    pub settings: Settings,
    pub guards: Guards<'a>,
    pub hooks: Hooks<'a>,
    pub before_retry: Option<BeforeRetry<'a>>,
    pub call: Local<Call>,
    pub cancel: Option<Local<Cancel>>,
    pub slot: Option<&'a Local<Slot>>,
    pub exits: Exits,
}

/// The labels in the sketch above.
pub(super) struct Exits {
    /// Leaves the loop for the fallback, with the failure and its event.
    pub call: TokenStream,
    /// Ends a turn of the loop with the time to wait.
    pub turn: TokenStream,
    /// Ends the last attempt with the reason to give up, or `None` for a success.
    pub ending: TokenStream,
    /// Under `when_open`, skips from a refusal to the steps that follow a failure.
    pub failed: TokenStream,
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
        let require_waits = match options.is_blocking() {
            true => code!(#private::require_threads!();),
            false => code!(#private::require_timer!();),
        };
        let stored = options
            .stored_types()
            .into_iter()
            .chain(self.slot.map(|_| "Flowing"))
            .chain(self.starts_at_once().then_some("StartsAtOnce"))
            .map(|name| Ident::new(name, Span::mixed_site()));
        let parts = list_of_types(stored.map(|name| code!(#private::#name)));
        let (variables, own_guards) = (variables::for_call(options), &guards.declarations);
        let count = self.if_guarded(Step::Count, |guards| code!(#call.count(#guards);));
        let held_failure = self.before_retry.as_ref().map(BeforeRetry::declaration);
        let cancel = self.cancel.as_ref().zip(options.cancel_on.as_ref()).map(|(cancel, given)| {
            let (signal, at_signal) =
                (&given.value, self.paths.private_at(first_span(&given.value)));
            let signal = code_at!(first_span(signal)=> #at_signal::cancel_on(#signal));
            code!(let mut #cancel = #private::pin!(#signal);)
        });
        let (mentions, hedging) = (editor::names::mention(options), self.hedge_statics());
        code! {
            #mentions
            #require_waits
            #declarations
            let mut #call = #private::Call::<#parts>::start(#settings);
            #variables
            #own_guards
            #count
            #hedging
            #held_failure
            #cancel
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
        let (admit, decide) = (self.admit(&attempt, &result), self.decide(&result, &change));
        let judge = || {
            self.judge(
                &attempt,
                &result,
                cut_off.as_ref(),
                code!(),
                code!(break #label #private::None),
            )
        };
        let run = |target| match self.slot {
            Some(slot) => self.run_connection(&attempt, target, cut_off.as_ref(), slot),
            None => self.run(&attempt, target, cut_off.as_ref()),
        };
        let failed = self.options.when_open.as_ref().map(|_| &self.exits.failed).into_iter();
        // A refusal may supply the result too. Otherwise it is bound at once, which spares a drop flag.
        let (before, within) = if self.options.hedge.is_some() {
            let race = self.race(&attempt, &result, cut_off.as_ref());
            (code!(let #result: #ty;), code!(#(#failed:)* { #admit #race }))
        } else if let Some(run) = self.admit_and_run_short_body(&admit, &attempt, &result) {
            let judge = judge();
            (code!(let #result: #ty;), code!(#(#failed:)* { #run #judge }))
        } else if self.can_be_refused() {
            let (run, judge) = (run(code!(#result)), judge());
            (code!(let #result: #ty;), code!(#(#failed:)* { #admit #run #judge }))
        } else {
            let (run, judge) = (run(code!(let #result: #ty)), judge());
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

    /// Runs an admitted attempt, and assigns its result to `target`.
    fn run(
        &self,
        attempt: &Local<Attempt>,
        target: TokenStream,
        cut_off: Option<&Local<CutOff>>,
    ) -> TokenStream {
        let (begin, body) = (self.begin(attempt), self.body());
        let run = body.run(&self.plan.body, &self.call, attempt);
        if cut_off.is_none() {
            let run = body.arguments.around(target, run);
            return code!(#begin #run);
        }
        let run = body.arguments.around(code!(let __outcome), run);
        let settle = self.settle(target, code!(__outcome), cut_off);
        code!(#begin #run #settle)
    }

    /// For an attempt that holds nothing but a breaker's permit. The whole attempt is alive across one
    /// await only, so that it can share its room in the future with the timer.
    fn admit_and_run_short_body(
        &self,
        admit: &TokenStream,
        attempt: &Local<Attempt>,
        result: &Local<AttemptResult>,
    ) -> Option<TokenStream> {
        let needs_begin =
            self.options.on_attempt.is_some() || self.times_attempts() || self.queues();
        if needs_begin || self.slot.is_some() {
            return None;
        }
        let (private, call, body) = (&self.paths.private, &self.call, self.body());
        let [in_place, enclosed] = (body.written_twice(&self.plan.body, call, attempt)?)
            .map(|run| body.arguments.around(code!(#result), run));
        let guards = self.guards.lent_to(Step::Admit);
        Some(code! {
            let __plain = #call.admit_plainly(#guards);
            let mut #attempt = match __plain {
                #private::Some(__permit) => { #in_place #call.attempt_with(__permit) }
                #private::None => { #admit #enclosed #attempt }
            };
        })
    }

    /// What comes between an attempt's admission and its body.
    pub fn begin(&self, attempt: &Local<Attempt>) -> TokenStream {
        let (call, settings) = (&self.call, &self.settings.lent);
        let on_attempt =
            self.hooks.notify(&self.options.on_attempt, code!(#call.attempt_event(#settings)));
        let begin = (self.times_attempts() || self.queues())
            .then(|| code!(#call.begin(#settings, &mut #attempt);));
        code!(#on_attempt #begin)
    }

    pub fn body(&self) -> Body<'_> {
        let Self { options, paths, output, settings, .. } = self;
        Body {
            options,
            paths,
            output,
            arguments: Arguments { paths, plan: &self.plan.arguments },
            before_retry: self.before_retry.as_ref(),
            enclosure: self.enclosure(),
            timeout: options.any(Property::CutsOff).then_some(&settings.timeout),
            dependency: settings.dependency.as_ref(),
            cancel: self.cancel.as_ref(),
        }
    }

    /// Assigns the variable `outcome` to `target`. With `cut_off` it is a `Result<_, CutOff>`, whose
    /// `Err` becomes the function's error.
    pub fn settle(
        &self,
        target: TokenStream,
        outcome: TokenStream,
        cut_off: Option<&Local<CutOff>>,
    ) -> TokenStream {
        let Some(cut_off) = cut_off else { return code!(#target = #outcome;) };
        let (private, call, settings) = (&self.paths.private, &self.call, &self.settings.lent);
        let failed = self.hooks.result_from(code!(#call.cut_off_error(#settings, __limit)));
        code! {
            let mut #cut_off = #private::CutOff::of(&#outcome);
            #target = match #outcome {
                #private::Ok(__own_result) => __own_result,
                #private::Err(__limit) => #failed,
            };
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
            let wait = self.until_cancelled(code!(#private::wait(#delay)));
            self.options.stop_on.is_none().then(|| code!(#wait;))
        }
    }

    /// Awaits a wait, which `cancel_on` ends early. The next admission then refuses.
    pub fn until_cancelled(&self, wait: TokenStream) -> TokenStream {
        match &self.cancel {
            Some(cancel) => code!(#cancel.as_mut().race(#wait).await.unwrap_or_default()),
            None => code!(#wait.await),
        }
    }

    /// Writes a step that only guards take part in, if any does.
    pub fn if_guarded(
        &self,
        step: Step,
        write: impl FnOnce(TokenStream) -> TokenStream,
    ) -> Option<TokenStream> {
        self.guards.take_part_in(step).then(|| write(self.guards.lent_to(step)))
    }

    /// Whether one reading of the clock can serve a dependency's call and its first attempt.
    fn starts_at_once(&self) -> bool {
        let options = self.options;
        options.dependency.is_some()
            && !options.any(Property::RunsBeforeAttempt)
            && options.guards().next().is_none()
            && !options.is_blocking()
            && self.slot.is_none()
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

    pub fn can_be_refused(&self) -> bool {
        self.options.any(Property::Refuses)
    }

    pub fn queues(&self) -> bool {
        self.options.any(Property::Queues)
    }

    pub fn times_attempts(&self) -> bool {
        self.options.any(Property::TimesAttempts) || self.options.any(Property::ReportsElapsed)
    }
}

/// `(First, (Second, ()))`, as the runtime's `Parts` are written.
pub(super) fn list_of_types(types: impl Iterator<Item = TokenStream>) -> TokenStream {
    types.fold(code!(()), |rest, ty| code!((#ty, #rest)))
}
