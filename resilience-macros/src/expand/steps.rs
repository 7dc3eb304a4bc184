//! The loop. It calls the steps of the runtime's `call/steps.rs`, with the awaits and the user's code
//! between them. Every call has this one shape, less the steps that none of its options
//! needs. `hedge` and a stream only replace its body.
//!
//! ```text
//! let mut call = Call::start(settings);
//! loop {
//!     let wait = 'round: {
//!         let result;
//!         'ending: {
//!             let failed = 'failed: {
//!                 let mut attempt = Attempt::empty();
//!                 call.admit(..);
//!                 call.begin(..);
//!                 result = async { body }.await;
//!                 attempt.end(..);
//!                 let Err(error) = &result else { break 'ending };
//!                 call.record_failure(.., predicate(error))
//!             };
//!             match call.decide(.., failed) {
//!                 Ok(retry) => break 'round retry.wait,
//!                 Err(give_up) => on_give_up(&give_up),
//!             }
//!         }
//!         return result;  // moved in one place only, so that the optimiser need not copy it
//!     };  // the result's scope ends here, so it need not be `Send`
//!     wait(wait).await;
//! }
//! ```

use super::arguments::Arguments;
use super::attempt::Body;
use super::before_retry::BeforeRetry;
use super::guards::Guards;
use super::hooks::Hooks;
use super::local::{
    Attempt, AttemptResult, Call, Cancel, CutOff, Failed, GiveUp, LastFailure, Local, Slot,
    TimeLimit,
};
use super::output::Output;
use super::settings::{self, Settings};
use super::variables;
use crate::editor;
use crate::options::{Options, Property};
use crate::paths::Paths;
use crate::plan::Plan;
use crate::syntax::first_span;
use proc_macro2::{Ident, TokenStream};

/// The statements that replace the body.
pub fn retry_loop(plan: Plan<'_>) -> TokenStream {
    checked_loop(plan, None)
}

/// The loop, or an error if the runtime lacks a feature that an option needs. With a `slot`, it is the
/// loop of a stream.
pub(super) fn checked_loop(plan: Plan<'_>, slot: Option<&Local<Slot>>) -> TokenStream {
    let features = [(Property::NeedsLimits, "with_limits"), (Property::NeedsStd, "with_std")];
    let needed = features
        .into_iter()
        .find_map(|(property, check)| Some((plan.options.first_that(property)?, check)));
    let private = plan.options.paths().private;
    let statements = loop_with(plan, slot);
    let Some((option, check)) = needed else { return statements };
    let (name, span) = (option.to_string(), option.span());
    let (statements, private) =
        (code!({ #statements }), super::user_code::located(code!(#private), span));
    let check = Ident::new(check, span);
    code_at!(span=> #private::#check!(#name #statements))
}

fn loop_with(plan: Plan<'_>, slot: Option<&Local<Slot>>) -> TokenStream {
    let (options, paths) = (plan.options, &plan.options.paths());
    let output =
        &if slot.is_some() { Output::of_stream(&plan, paths) } else { Output::new(&plan, paths) };
    let before_retry = (options.before_retry.as_ref())
        .map(|given| BeforeRetry::new(paths, output, &given.value.0, options.is_blocking()));
    let settings = &Settings::new(&plan, paths);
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
            round: code!('__round),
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
    pub settings: &'a Settings,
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
    /// Ends a round of the loop with the time to wait.
    pub round: TokenStream,
    /// Skips from a success to the end of the call.
    pub ending: TokenStream,
    /// Skips from a refusal to the steps that follow a failure.
    pub failed: TokenStream,
}

impl Steps<'_> {
    fn whole_call(&self) -> TokenStream {
        let (start, round, wait) = (self.start(), self.round(), self.wait(code!(__wait)));
        let Exits { call: call_label, round: round_label, .. } = &self.exits;
        let the_loop = code!(#call_label: loop { let __wait = #round_label: { #round }; #wait });
        let Some(fallback) = &self.options.fallback else { return code!(#start #the_loop) };

        let (failure, event) = (Local::<LastFailure>::new(), Local::<GiveUp>::new());
        let number = variables::attempt_number(self.options, code!(#event.attempt));
        let value = self.hooks.fallback(&fallback.value.0, &failure, &event);
        code!(#start let (#failure, #event) = #the_loop; #number #value)
    }

    fn start(&self) -> TokenStream {
        let Self { options, call, guards, .. } = self;
        let (private, Settings { declarations, written: settings, dependency, .. }) =
            (&self.paths.private, self.settings);
        let require_waits = match options.is_blocking() {
            true => code!(#private::require_threads!();),
            false => code!(#private::require_timer!();),
        };
        let before_state = self.body().arguments.before_state();
        let (variables, own_guards) = (variables::for_call(options), &guards.declarations);
        let count = guards.written_budget().map(|budget| code!(#call.count(#budget);));
        let rooms = (options.any(Property::Encloses), options.any(Property::TimesCall));
        let start = match (dependency, rooms) {
            (Some(dependency), _) => code!(#private::CallOn::start(#settings, &#dependency)),
            (None, (false, false)) => code!(#private::Call::PLAIN),
            (None, (encloses, is_timed)) => {
                let context = room_for(code!(#private::Enclosing), encloses);
                let timeline = room_for(code!(#private::Timeline), is_timed);
                code!(#private::Call::<#context, #timeline>::start(#settings))
            }
        };
        let retrier = settings::check_retrier(options, call);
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
            let mut #call = #start;
            #retrier
            #before_state
            #variables
            #own_guards
            #count
            #hedging
            #held_failure
            #cancel
        }
    }

    fn round(&self) -> TokenStream {
        let (call, ty) = (&self.call, &self.output.ty);
        let Exits { ending, failed: refusal_label, .. } = &self.exits;
        let (attempt, result) = (Local::<Attempt>::new(), Local::<AttemptResult>::new());
        let cut_off = self.options.any(Property::CutsOff).then(Local::<CutOff>::new);
        let (failed, cut_off) = (Local::<Failed>::new(), cut_off.as_ref());

        let number = variables::attempt_number(self.options, code!(#call.attempt_number()));
        let (checks, admit) = (&self.guards.checks, self.admit(&attempt, &result));
        let run_and_judge = self.race(&attempt, &result, cut_off).unwrap_or_else(|| {
            let leave = code!(break #ending);
            let judge = self.judge(&attempt, &result, cut_off, code!(), leave);
            match self.slot {
                Some(slot) => self.run_connection(&attempt, &result, cut_off, slot, judge),
                None => [self.run(&attempt, &result, cut_off), judge].into_iter().collect(),
            }
        });
        let decide = self.decide(&result, &failed);
        let refusal_label = self.can_be_refused().then(|| code!(#refusal_label:));
        code! {
            #number
            #checks
            let #result: #ty;
            #ending: {
                let mut #failed = #refusal_label { #admit #run_and_judge };
                #decide
            }
            return #result;
        }
    }

    /// Runs an admitted attempt, and assigns to `result`.
    fn run(
        &self,
        attempt: &Local<Attempt>,
        result: &Local<AttemptResult>,
        cut_off: Option<&Local<CutOff>>,
    ) -> TokenStream {
        let (limit, body) = (Local::new(), self.body());
        let (begin, run) =
            (self.begin(attempt, &limit), body.run(&self.plan.body, &limit, attempt));
        if cut_off.is_none() {
            let run = body.arguments.around(code!(#result), run);
            return code!(#begin #run);
        }
        let run = body.arguments.around(code!(let __outcome), run);
        let settle = self.settle(code!(#result), code!(__outcome), cut_off);
        code!(#begin #run #settle)
    }

    /// What comes between an attempt's admission and its body. It declares `limit`, if the body
    /// may need one.
    pub fn begin(&self, attempt: &Local<Attempt>, limit: &Local<TimeLimit>) -> TokenStream {
        let (call, Settings { written, borrowed, .. }) = (&self.call, self.settings);
        let on_attempt =
            self.hooks.notify(&self.options.on_attempt, code!(#call.attempt_event(#borrowed)));
        let begin =
            self.watches_body().then(|| code!(let #limit = #call.begin(#written, &mut #attempt);));
        code!(#on_attempt #begin)
    }

    pub fn body(&self) -> Body<'_> {
        let Self { options, paths, output, settings, .. } = self;
        Body {
            options,
            paths,
            output,
            arguments: Arguments { paths, plan: &self.plan.arguments },
            call: &self.call,
            before_retry: self.before_retry.as_ref(),
            is_enclosed: options.any(Property::Encloses) || self.guards.watch_attempts(),
            can_be_cut_off: options.any(Property::CutsOff),
            state_is_mutable: true,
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
        let (private, call, settings) = (&self.paths.private, &self.call, &self.settings.written);
        let failed = self.hooks.result_from(code!(#call.cut_off_error(#settings, __limit)));
        code! {
            let mut #cut_off = #private::CutOff::of(&#outcome);
            #target = match #outcome {
                #private::Ok(__own_result) => __own_result,
                #private::Err(__limit) => #failed,
            };
        }
    }

    /// What follows the decision to give up.
    pub fn give_up(&self, result: &Local<AttemptResult>, event: &Local<GiveUp>) -> TokenStream {
        let (label, dependency) = (&self.exits.call, self.settings.dependency.iter());
        let number = variables::attempt_number(self.options, code!(#event.attempt));
        let on_give_up =
            self.hooks.notify_of_failure(&self.options.on_give_up, result, code!(#event));
        let failure = self.options.fallback.iter().map(|_| self.output.owned_failure(result));
        code! {
            #(#dependency.give_up(&#event);)*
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

    pub fn can_be_refused(&self) -> bool {
        self.options.any(Property::Refuses) || self.options.limit_can_refuse()
    }

    /// Whether anything needs to know when the body begins and ends.
    pub fn watches_body(&self) -> bool {
        self.times_attempts()
            || self.guards.watch_attempts()
            || self.options.any(Property::CutsOff)
            || self.slot.is_some()
    }

    /// Without guards, clocks or a context, nothing needs to be kept about an attempt.
    pub fn keeps_attempt(&self) -> bool {
        self.watches_body() || self.options.any(Property::Encloses) || self.options.hedge.is_some()
    }

    pub fn times_attempts(&self) -> bool {
        self.options.any(Property::TimesAttempts) || self.options.any(Property::ReportsElapsed)
    }
}

/// The type itself, or `()` to keep it out of the future.
pub(super) fn room_for(ty: TokenStream, is_needed: bool) -> TokenStream {
    if is_needed { ty } else { code!(()) }
}
