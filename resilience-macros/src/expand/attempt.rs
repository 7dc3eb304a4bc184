//! Runs the body in a block of its own, so that `?` and `return` end only the attempt.
//!
//! ```text
//! { body }   =>   call.limit_time(timeout, call.enclose(&attempt, async { body })).await
//! ```

use super::arguments::Arguments;
use super::before_retry::BeforeRetry;
use super::local::{Attempt, Call, Local};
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
    pub arguments: &'a Arguments<'a>,
    pub before_retry: Option<&'a BeforeRetry<'a>>,
    /// Whether the calls inside the body have something to obey.
    pub is_enclosed: bool,
    /// A `Duration`, if the attempt can be cut off.
    pub timeout: Option<&'a TokenStream>,
}

impl Body<'_> {
    /// An expression that runs one attempt. If it can be cut off, its type is a `Result<_, CutOff>`.
    pub fn run(&self, body: &Block, call: &Local<Call>, attempt: &Local<Attempt>) -> TokenStream {
        let (private, typed_return) = (&self.paths.private, self.output.typed_return());
        let state: Vec<_> = self.options.state_variables().map(|variable| &variable.name).collect();
        let (holds, adapted) =
            (self.arguments.holds(&state), self.arguments.adapt(body.clone(), &state));
        let is_wrapped = self.is_enclosed || self.timeout.is_some() || self.before_retry.is_some();
        if !is_wrapped && has_one_exit(body) {
            // The other branch keeps what follows reachable, whatever the body does.
            return code!(if true { #holds #adapted } else { #private::unreachable() });
        }

        let mut statements = code!(#typed_return #holds #adapted);
        if let Some(before_retry) = self.before_retry {
            let both = before_retry.followed_by(self.as_function(statements));
            statements = code!(#typed_return #holds #both);
        }
        if self.options.is_blocking() && self.is_enclosed {
            return code!(#call.enclose_blocking(&#attempt, || { #statements }));
        } else if self.options.is_blocking() {
            return self.as_function(statements);
        }
        let mut future = code!(async { #statements });
        if self.is_enclosed {
            future = code!(#call.enclose(&#attempt, #future));
        }
        if let Some(timeout) = self.timeout {
            future = code!(#call.limit_time(#timeout, #future));
        }
        code!(#future.await)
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
