//! Writes the loop. Everything has been checked by now, so nothing here can fail.
//!
//! ```text
//! settings, state, key, deposit
//! let mut call = Call::START;
//! loop {
//!     let delay = 'turn: {
//!         gate, on_attempt, spares
//!         let result = async { body }.await;
//!         let reason = 'ending: {
//!             restore, judge, tell the breaker
//!             let Some(verdict) = verdict else { on_success; break 'ending None };
//!             on_failure
//!             match call.decide(..) {
//!                 Ok(retry) => { on_retry; break 'turn retry.delay }
//!                 Err(reason) => Some(reason),
//!             }
//!         };
//!         if let Some(reason) = reason { on_give_up; leave for the fallback }
//!         return result;  // moved in one place only, so that the optimiser need not copy it
//!     };  // the result's scope ends here, so it need not be `Send`
//!     wait(delay).await;
//! }
//! ```

mod arguments;
mod attempt;
mod decision;
mod guards;
mod hooks;
mod paths;
mod reborrow;
mod repair;
mod settings;
mod stand_ins;
mod stopwatches;

pub use paths::Paths;
pub use stand_ins::stand_ins;

use crate::arguments::Argument;
use crate::options::Options;
use crate::syntax::{first_span, nameable};
use proc_macro2::{Span, TokenStream};
use settings::Settings;
use syn::{Block, Type};

/// The code to retry.
pub struct Subject {
    pub default_name: TokenStream,
    /// The declared return type. A `retry!` block has none.
    pub output: Option<Type>,
    pub body: Block,
    pub plan: Vec<Argument>,
}

struct Writer<'a> {
    options: &'a Options,
    paths: &'a Paths,
    settings: Settings,
    /// The type of an attempt's result, as far as it is known.
    output: TokenStream,
    /// Where to point when the result is not a `Result`.
    output_span: Span,
    knows_error_type: bool,
}

/// The statements that replace the body.
pub fn retry_loop(options: &Options, subject: Subject) -> TokenStream {
    let paths = Paths::new(options);
    let private = &paths.private;
    let writer = Writer {
        options,
        paths: &paths,
        settings: Settings::new(options, &paths, subject.default_name.clone()),
        output: subject
            .output
            .as_ref()
            .map(nameable)
            .map_or_else(|| code!(_), |ty| code!(#private::Declared<#ty>)),
        output_span: subject
            .output
            .as_ref()
            .map_or_else(|| subject.body.brace_token.span.open(), first_span),
        knows_error_type: subject.output.is_some() || decision::settles_error_type(&subject.body),
    };
    let once = writer.once();
    let (turn, wait) = (writer.turn(subject), writer.wait());
    let the_loop = code!('__call: loop { let __delay = '__turn: { #turn }; #wait });
    let Some(fallback) = &options.fallback else { return code!(#once #the_loop) };
    let number = writer.attempt_number(code!(__give_up.attempt));
    let answer = writer.fallback(&fallback.value.0);
    code! {
        #once
        let (__failure, __give_up) = #the_loop;
        #number
        #answer
    }
}

impl Writer<'_> {
    fn once(&self) -> TokenStream {
        let Paths { root, private, .. } = self.paths;
        let options = self.options;
        let require_timer = (!options.is_blocking()).then(|| code!(#private::require_timer!();));
        let settings = &self.settings.bindings;
        let stopwatch = self.call_stopwatch();
        let key = options.idempotency_key.iter().map(|given| &given.value.0);
        let state = stand_ins::state(options);
        let guards = self.set_up_guards();
        let held_failure =
            options.before_retry.as_ref().map(|_| code!(let mut __held = #private::None;));
        code! {
            #require_timer
            #settings
            #stopwatch
            #(let #key = #root::IdempotencyKey::random();)*
            #state
            #guards
            #held_failure
            let mut __call = #private::Call::START;
        }
    }

    /// One turn of the loop. It returns the result, or breaks with the delay.
    fn turn(&self, subject: Subject) -> TokenStream {
        let (private, options, output) = (&self.paths.private, self.options, &self.output);
        let name = &self.settings.name;
        let number = self.attempt_number(code!(__call.attempt()));
        let on_attempt = self.event_hook(&options.on_attempt, code!(&__call.attempt_event(#name)));
        let (stopwatch, attempt) = (self.attempt_stopwatch(), self.attempt(subject));
        let attempt = code!(#on_attempt #stopwatch #attempt);
        let (ending, give_up) = (self.ending(stopwatch.is_some()), self.give_up());
        let retire = options.breaker.as_ref().map(|_| code!(__permit.retire();));
        // A gate may supply the result too. Without one it is bound at once, which spares a drop flag.
        let (before, within) = match self.gate() {
            Some(gate) => (code!(let __result: #output;), Some(code!(#gate #attempt))),
            None => (attempt, None),
        };
        code! {
            #number
            #before
            let __reason = '__ending: { #within #ending };
            if let #private::Some(__reason) = __reason { #give_up }
            #retire
            return __result;
        }
    }

    /// What follows an attempt. Unless it schedules a retry, its value is the reason to give up, or
    /// `None` for a success.
    fn ending(&self, is_timed: bool) -> TokenStream {
        let (private, options, name) = (&self.paths.private, self.options, &self.settings.name);
        let ran_for = is_timed.then(|| code!(let __ran_for = __attempt_started.elapsed();));
        let verdict = self.verdict();
        let book_success = self.book(code!(#private::None));
        let book_failure = self.book(code!(#private::Some(__verdict)));
        let on_success = self.event_hook(
            &options.on_success,
            code!(&__call.success_event(#name, __attempt_started.elapsed())),
        );
        let on_failure =
            self.failure_hook(&options.on_failure, code!(&__call.failure_event(#name, __ran_for)));
        let decide = self.decide(is_timed);
        let on_retry = self.failure_hook(&options.on_retry, code!(&__retry));
        let stop_on = self.stop_on();
        let hold_failure = self.hold_failure();
        code! {
            let #private::Some(__verdict) = (#verdict) else {
                #book_success
                #on_success
                break '__ending #private::None;
            };
            #book_failure
            #ran_for
            #on_failure
            #decide
            match __decision {
                #private::Ok(__retry) => {
                    #on_retry
                    #stop_on
                    #hold_failure
                    break '__turn __retry.delay;
                }
                #private::Err(__reason) => #private::Some(__reason),
            }
        }
    }

    /// With `stop_on`, the wait happens while the failure is still there to be returned.
    fn stop_on(&self) -> Option<TokenStream> {
        let Paths { root, private, .. } = self.paths;
        let stop = &self.options.stop_on.as_ref()?.value;
        let span = first_span(stop);
        let at_stop = self.paths.private_at(span);
        let stopped = code_at!(span=> #at_stop::stopped_during(__retry.delay, #stop).await);
        let reason = code!(#private::Some(#root::Reason::Stopped));
        Some(code!(if #private::identity(#stopped) { break '__ending #reason; }))
    }

    fn wait(&self) -> Option<TokenStream> {
        let private = &self.paths.private;
        if self.options.never_retries() {
            Some(code!(#private::no_retry();))
        } else if self.options.is_blocking() {
            Some(code!(#private::wait_blocking(__delay);))
        } else {
            self.options.stop_on.is_none().then(|| code!(#private::wait(__delay).await;))
        }
    }

    fn give_up(&self) -> TokenStream {
        let (name, text) = (&self.settings.name, self.error_text());
        let number = self.attempt_number(code!(__give_up.attempt));
        let on_give_up = self.failure_hook(&self.options.on_give_up, code!(&__give_up));
        let failure = self.options.fallback.iter().map(|_| self.owned_failure());
        code! {
            let __give_up = __call.give_up(#name, __reason, #text);
            #number
            #on_give_up
            #(break '__call (#failure, __give_up);)*
        }
    }

    fn attempt_number(&self, number: TokenStream) -> Option<TokenStream> {
        let name = &self.options.attempt.as_ref()?.value.0;
        // It is declared more than once, and the user need not use each.
        Some(code!(let #name: ::core::primitive::u32 = #number; let _ = #name;))
    }
}
