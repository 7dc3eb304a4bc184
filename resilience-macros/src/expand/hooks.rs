//! Calls of the user's functions.

use super::Writer;
use crate::options::{Callable, Given, Hook};
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Expr, ExprClosure, ReturnType};

impl Writer<'_> {
    /// Calls a path directly, so that its arguments coerce, and a closure through a function that
    /// gives its parameters their types.
    pub(super) fn call(
        &self,
        callable: &Callable,
        arguments: &[TokenStream],
        output: Option<TokenStream>,
    ) -> TokenStream {
        let span = callable.span();
        let private = self.paths.private_at(span);
        let output = output.unwrap_or_else(|| code_at!(span=> _));
        match (callable, arguments) {
            (Callable::Closure(closure), [only]) => {
                code_at!(span=> #private::apply::<_, #output>(#only, #closure))
            }
            (Callable::Closure(closure), _) => {
                code_at!(span=> #private::apply2::<_, _, #output>(#(#arguments,)* #closure))
            }
            (Callable::Callee(callee), _) => {
                let callee = if let Expr::Path(_) = **callee {
                    code!(#callee)
                } else {
                    code_at!(span=> (#callee))
                };
                let arguments = arguments.iter().map(|argument| located(argument.clone(), span));
                code_at!(span=> #private::identity::<#output>(#callee(#(#arguments),*)))
            }
        }
    }

    pub(super) fn event_hook(
        &self,
        hook: &Option<Given<Hook<1>>>,
        event: TokenStream,
    ) -> Option<TokenStream> {
        let call = self.call(&hook.as_ref()?.value.0, &[event], Some(code!(())));
        Some(code!(#call;))
    }

    pub(super) fn failure_hook(
        &self,
        hook: &Option<Given<Hook<2>>>,
        event: TokenStream,
    ) -> Option<TokenStream> {
        let hook = &hook.as_ref()?.value.0;
        let private = self.paths.private_at(self.output_span);
        let failure = match self.options.retry_if {
            Some(_) => code!(&__result),
            None => code_at!(self.output_span=> #private::failure(&__result)),
        };
        let call = self.call(hook, &[code!(__failure), event], Some(code!(())));
        Some(code!({ let __failure = #failure; #call; }))
    }

    /// What the predicate judged, by value.
    pub(super) fn owned_failure(&self) -> TokenStream {
        let private = self.paths.private_at(self.output_span);
        match self.options.retry_if {
            Some(_) => code!(__result),
            None => code_at!(self.output_span=> #private::into_failure(__result)),
        }
    }

    /// The function's last expression. A closure is written in place: there it may await, and its
    /// `?` and `return` mean what they would in a closure.
    pub(super) fn fallback(&self, fallback: &Callable) -> TokenStream {
        let span = fallback.span();
        let private = self.paths.private_at(span);
        if let Callable::Closure(closure) = fallback {
            let (failure, event, body) =
                (&closure.inputs[0], &closure.inputs[1], self.closure_body(closure));
            return code!(let #failure = #private::identity(__failure); let #event = &__give_up; #body);
        }
        let answer = self.call(fallback, &[code!(__failure), code!(&__give_up)], None);
        if self.options.is_blocking() {
            return answer;
        }
        let output = &self.output;
        code_at! {span=>
            let __later = match #private::Answer::<#output, _>::now_or_later(#answer) {
                #private::Ok(__answer) => return __answer,
                #private::Err(__later) => __later,
            };
            __later.await
        }
    }

    /// The body of a closure, as an expression of the type that the closure declares.
    pub(super) fn closure_body(&self, closure: &ExprClosure) -> TokenStream {
        let mut body = (*closure.body).clone();
        if let Expr::Block(block) = &mut body {
            crate::syntax::excuse_braces(&mut block.block);
        }
        match &closure.output {
            ReturnType::Default => code!(#body),
            ReturnType::Type(_, output) => {
                let private = &self.paths.private;
                code!(#private::identity::<#output>(#body))
            }
        }
    }
}

/// Moves generated tokens to `span`, so that an error about an argument points at the function.
fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    tokens.into_iter().map(relocate).collect()
}
