//! Runs the body in a block of its own, so that `?` and `return` end only the attempt.
//!
//! ```text
//! { body }   =>   time_limit.on(call.enclose(&attempt, async { body })).await
//! ```

use super::arguments::Arguments;
use super::before_retry::BeforeRetry;
use super::local::{Attempt, Call, Cancel, Local, TimeLimit, Using};
use super::output::Output;
use crate::options::Options;
use crate::paths::Paths;
use crate::syntax::leaves;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Block;

pub struct Body<'a> {
    pub options: &'a Options,
    pub paths: &'a Paths,
    pub output: &'a Output<'a>,
    pub arguments: Arguments<'a>,
    pub call: &'a Local<Call>,
    pub before_retry: Option<&'a BeforeRetry<'a>>,
    /// The body must run in a context of its own, for the resilient calls inside it.
    pub is_enclosed: bool,
    pub can_be_cut_off: bool,
    pub state_is_mutable: bool,
    /// It may inject a fault, which is a `CutOff` too.
    pub dependency: Option<&'a Local<Using>>,
    pub cancel: Option<&'a Local<Cancel>>,
}

impl Body<'_> {
    /// An expression that runs one attempt. If it can be cut off, its type is a `Result<_, CutOff>`.
    pub fn run(
        &self,
        body: &Block,
        limit: &Local<TimeLimit>,
        attempt: &Local<Attempt>,
    ) -> TokenStream {
        if self.needs_no_block(body) {
            return self.in_place(body);
        }
        let (typed_return, (holds, adapted)) = (self.output.typed_return(), self.adapted(body));
        let mut statements = code!(#typed_return #holds #adapted);
        if let Some(before_retry) = self.before_retry {
            let both = before_retry.followed_by(self.as_function(statements));
            statements = code!(#typed_return #holds #both);
        }
        self.wrapped(statements, limit, attempt)
    }

    fn needs_no_block(&self, body: &Block) -> bool {
        !self.is_enclosed
            && !self.can_be_cut_off
            && self.before_retry.is_none()
            && has_one_exit(body)
    }

    fn in_place(&self, body: &Block) -> TokenStream {
        let (private, (holds, adapted)) = (&self.paths.private, self.adapted(body));
        // The type lets the body's value coerce. The other branch keeps what follows reachable,
        // whatever the body does.
        let ty = self.output.is_declared.then_some(&self.output.ty).into_iter();
        code!({ let __value #(: #ty)* = if true { #holds #adapted } else { #private::unreachable() }; __value })
    }

    /// The statements that capture the arguments and the state, and the body as it uses them.
    fn adapted(&self, body: &Block) -> (TokenStream, TokenStream) {
        let state: Vec<_> = self.options.state_variables().map(|variable| &variable.name).collect();
        let adapted = self.arguments.adapt(body.clone(), &state);
        (self.arguments.holds(&state, self.state_is_mutable), adapted.into_token_stream())
    }

    fn wrapped(
        &self,
        statements: TokenStream,
        limit: &Local<TimeLimit>,
        attempt: &Local<Attempt>,
    ) -> TokenStream {
        if self.options.is_blocking() {
            let call = self.call;
            let run = match self.is_enclosed {
                true => code!(#call.enclose_blocking(&#attempt, || { #statements })),
                false => self.as_function(statements),
            };
            return match self.dependency {
                Some(dependency) => {
                    code!(#dependency.run_blocking(|| #run))
                }
                None => run,
            };
        }
        let future = self.enclosed(code!(async { #statements }), attempt);
        self.awaited(self.limited(future, limit))
    }

    pub fn enclosed(&self, future: TokenStream, attempt: &Local<Attempt>) -> TokenStream {
        let call = self.call;
        if self.is_enclosed { code!(#call.enclose(&#attempt, #future)) } else { future }
    }

    /// Adds the injected fault and the time limits to a future, where the options have them.
    pub fn limited(&self, future: TokenStream, limit: &Local<TimeLimit>) -> TokenStream {
        match self.dependency {
            Some(dependency) => code!(#dependency.run(#limit, #future)),
            None if self.can_be_cut_off => code!(#limit.on(#future)),
            None => future,
        }
    }

    /// Awaits a future. Under `cancel_on`, it must give a `Result<_, CutOff>`.
    pub fn awaited(&self, future: TokenStream) -> TokenStream {
        let private = &self.paths.private;
        match self.cancel {
            Some(cancel) => code!(#private::CutOff::flatten(#cancel.as_mut().race(#future).await)),
            None => code!(#future.await),
        }
    }

    fn as_function(&self, statements: TokenStream) -> TokenStream {
        let private = &self.paths.private;
        if self.options.is_blocking() {
            code!(#private::run(|| { #statements }))
        } else {
            code!(async { #statements }.await)
        }
    }
}

/// Whether the body can end only at its end. It then needs no future of its own, which saves
/// instructions, bytes and compile time. A macro or an attribute may hide a way out.
fn has_one_exit(body: &Block) -> bool {
    !leaves(body.to_token_stream()).iter().any(|token| match token {
        TokenTree::Punct(punct) => matches!(punct.as_char(), '?' | '!' | '#'),
        TokenTree::Ident(word) => word == "return" || word == "break" || word == "continue",
        _ => false,
    })
}
