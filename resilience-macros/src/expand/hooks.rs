//! The predicate, the hooks, and the conversion of the runtime's errors.

use super::local::{AttemptResult, Call, CircuitChange, CutOff, GiveUp, LastFailure, Local};
use super::output::Output;
use super::user_code;
use crate::options::{Backoff, Callable, Given, Hook, MaybeAsync, Options, Property};
use crate::paths::Paths;
use crate::syntax::first_span;
use proc_macro2::{Span, TokenStream};

pub struct Hooks<'a> {
    pub options: &'a Options,
    pub paths: &'a Paths,
    pub output: &'a Output<'a>,
}

impl Hooks<'_> {
    /// The statements that declare `__verdict` for a failure. A success runs `on_success`, which must diverge.
    ///
    /// `await_verdict` turns the future of an async predicate into an expression that gives its verdict.
    pub fn verdict(
        &self,
        call: &Local<Call>,
        result: &Local<AttemptResult>,
        cut_off: Option<&Local<CutOff>>,
        await_verdict: impl Fn(TokenStream) -> TokenStream,
        on_success: TokenStream,
    ) -> TokenStream {
        let Paths { root, private, .. } = self.paths;
        let keys = [&self.options.retry_on, &self.options.retry_if].into_iter().flatten();
        let blamed = keys.filter_map(|given| self.options.blame(&given.key)).next();
        let ask = |predicate: &Callable, subject| {
            let private = self.paths.private_at(predicate.span());
            match predicate {
                // Written in place, where it can borrow `self` and needs no annotations.
                Callable::Closure(closure) if closure.asyncness.is_some() => {
                    let (pattern, body) =
                        (&closure.inputs[0], user_code::closure_body(self.paths, closure));
                    let output = code!(async { let #pattern = #subject; #body }.await);
                    let verdict = code_at!(predicate.span()=> #private::verdict(#output));
                    await_verdict(code!(async { #verdict }))
                }
                _ => {
                    let output =
                        user_code::call_blaming(self.paths, predicate, &[subject], None, blamed);
                    code_at!(predicate.span()=> #private::verdict(#output))
                }
            }
        };
        if let Some(Given { value: MaybeAsync(predicate), .. }) = &self.options.retry_if {
            let (span, value) = (predicate.span(), result.at(predicate.span()));
            let verdict = ask(predicate, code_at!(span=> &#value));
            let mut verdict = code!(#call.verdict_on_value(#verdict, #private::Inspect(&#result).is_err_if_result()));
            if let Some(cut_off) = cut_off {
                verdict = code!((match #private::CutOff::verdict(#cut_off) { #private::None => #verdict, __given => __given }));
            }
            return code!(let #private::Some(__verdict) = #verdict else { #on_success };);
        }
        let mut verdict = match &self.options.retry_on {
            Some(Given { value: MaybeAsync(predicate), .. }) => {
                ask(predicate, code_at!(predicate.span()=> __error))
            }
            None => code!(#root::Verdict::Retry),
        };
        if let Some(cut_off) = cut_off {
            verdict = code!(match #private::CutOff::verdict(#cut_off) { #private::Some(__given) => __given, #private::None => #verdict });
        }
        let error = self.output.error(result);
        code! {
            let #private::Some(__error) = #error else { #on_success };
            let __verdict = #verdict;
        }
    }

    /// Calls a hook that takes only an event.
    pub fn notify(&self, hook: &Option<Given<Hook<1>>>, event: TokenStream) -> Option<TokenStream> {
        let call = user_code::call(
            self.paths,
            &hook.as_ref()?.value.0,
            &[code!(&#event)],
            Some(code!(())),
        );
        Some(code!(#call;))
    }

    /// Calls a hook that takes the failure and an event.
    pub fn notify_of_failure(
        &self,
        hook: &Option<Given<Hook<2>>>,
        result: &Local<AttemptResult>,
        event: TokenStream,
    ) -> Option<TokenStream> {
        let (hook, failure) = (&hook.as_ref()?.value.0, self.output.failure(result));
        let call =
            user_code::call(self.paths, hook, &[code!(__failure), code!(&#event)], Some(code!(())));
        Some(code!({ let __failure = #failure; #call; }))
    }

    pub fn on_circuit(&self, change: &Local<CircuitChange>) -> Option<TokenStream> {
        let (private, hook) =
            (&self.paths.private, self.notify(&self.options.on_circuit, code!(__event))?);
        Some(code!(if let #private::Some(__event) = #change { #hook }))
    }

    /// A future that waits for `delay`, and gives whether `stop_on` finished first.
    pub fn stopped_during(&self, delay: TokenStream) -> Option<TokenStream> {
        let stop = &self.options.stop_on.as_ref()?.value;
        let at_stop = self.paths.private_at(first_span(stop));
        Some(code_at!(first_span(stop)=> #at_stop::stopped_during(#delay, #stop)))
    }

    /// Asks a `backoff` closure or function about retry `step`. It gives an `Option` of the ceiling, which is
    /// `None` if `variable` holds a `Backoff`.
    pub fn ceiling(
        &self,
        step: TokenStream,
        result: &Local<AttemptResult>,
        variable: Option<&TokenStream>,
    ) -> Option<TokenStream> {
        let failure = self.output.failure(result);
        Some(match &self.options.backoff.as_ref()?.value {
            Backoff::Closure(callable) => {
                let takes_failure =
                    matches!(callable, Callable::Closure(closure) if closure.inputs.len() == 2);
                let arguments =
                    Vec::from_iter([step].into_iter().chain(takes_failure.then_some(failure)));
                let (span, output) =
                    (callable.span(), user_code::call(self.paths, callable, &arguments, None));
                let private = self.paths.private_at(span);
                code_at!(span=> #private::Some(#private::ceiling(#output)))
            }
            Backoff::Path(path) => {
                let span = first_span(path);
                let (private, variable) =
                    (self.paths.private_at(span), user_code::located(variable?.clone(), span));
                code_at!(span=> #private::ask_backoff(&#variable, #step, #failure))
            }
            Backoff::Named { .. } | Backoff::Expr(_) => return None,
        })
    }

    /// Makes the function's result out of a `resilience::Error`.
    pub fn result_from(&self, error: TokenStream) -> TokenStream {
        let converted = match &self.options.into_error {
            Some(Given { value: Hook(convert), .. }) => {
                user_code::call(self.paths, convert, &[error], None)
            }
            None => {
                let culprit = self.options.first_that(Property::MakesErrors);
                let span = culprit.map_or_else(Span::call_site, |key| {
                    self.options.blame(key).unwrap_or(key.span())
                });
                let private = self.paths.private_at(span);
                code_at!(span=> #private::FromGuard::from_guard(#error))
            }
        };
        let Output { ty, span, .. } = self.output;
        let private = self.paths.private_at(*span);
        // The declared type comes first, so that a conversion to another is the one error.
        let err = code_at!(*span=> #private::err_of(__typed));
        code!({
            let __typed = #private::None::<#ty>;
            let __err = #err;
            __err(#converted)
        })
    }

    /// The function's last expression. A closure is written in place: there it may await, and its
    /// `?` and `return` mean what they would in a closure.
    pub fn fallback(
        &self,
        fallback: &Callable,
        failure: &Local<LastFailure>,
        event: &Local<GiveUp>,
    ) -> TokenStream {
        let span = fallback.span();
        let private = self.paths.private_at(span);
        if let Callable::Closure(closure) = fallback {
            let (first, second) = (&closure.inputs[0], &closure.inputs[1]);
            let body = user_code::closure_body(self.paths, closure);
            return code!(let #first = #private::identity(#failure); let #second = &#event; #body);
        }
        let output =
            user_code::call(self.paths, fallback, &[code!(#failure), code!(&#event)], None);
        if self.options.is_blocking() {
            return output;
        }
        let ty = &self.output.ty;
        code_at! {span=>
            let __later = match #private::HookOutput::<#ty, _>::now_or_later(#output) {
                #private::Ok(__answer) => return __answer,
                #private::Err(__later) => __later,
            };
            __later.await
        }
    }
}
