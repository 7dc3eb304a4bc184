//! Runs the body in a block of its own, so that `?` and `return` end only the attempt.
//!
//! ```text
//! { body }   =>   call.limit_time(timeout, call.enclose(&attempt, async { body })).await
//! ```

use super::arguments::Arguments;
use super::before_retry::BeforeRetry;
use super::local::{Attempt, Call, Local, Using};
use super::output::Output;
use crate::options::Options;
use crate::paths::Paths;
use crate::syntax::{is_punct, is_word, leaves};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Block;

pub struct Body<'a> {
    pub options: &'a Options,
    pub paths: &'a Paths,
    pub output: &'a Output<'a>,
    pub arguments: &'a Arguments<'a>,
    pub before_retry: Option<&'a BeforeRetry<'a>>,
    pub enclosure: Enclosure,
    /// A `Duration`, if the attempt can be cut off.
    pub timeout: Option<&'a TokenStream>,
    /// It may inject a fault, which is a `CutOff` too.
    pub dependency: Option<&'a Local<Using>>,
}

/// When the body must run in a context of its own, for the resilient calls inside it.
#[derive(Clone, Copy, PartialEq)]
pub enum Enclosure {
    Never,
    OnlyInProbe,
    Always,
}

impl Body<'_> {
    /// An expression that runs one attempt. If it can be cut off, its type is a `Result<_, CutOff>`.
    pub fn run(&self, body: &Block, call: &Local<Call>, attempt: &Local<Attempt>) -> TokenStream {
        let (private, typed_return) = (&self.paths.private, self.output.typed_return());
        let state: Vec<_> = self.options.state_variables().map(|variable| &variable.name).collect();
        let (holds, adapted) =
            (self.arguments.holds(&state), self.arguments.adapt(body.clone(), &state));
        if self.timeout.is_none() && self.before_retry.is_none() && has_one_exit(body) {
            // The other branch keeps what follows reachable, whatever the body does.
            let in_place = code!(if true { #holds #adapted } else { #private::unreachable() });
            match self.enclosure {
                Enclosure::Never => return in_place,
                // Around so short a body, a block would add half again to the cost of a healthy call.
                Enclosure::OnlyInProbe if self.output.is_nameable && can_be_written_twice(body) => {
                    let ty = &self.output.ty;
                    let typed = code!(let __copy: #ty = #in_place; __copy);
                    let enclosed = self.wrapped(code!(#typed_return #typed), call, attempt);
                    return code!(if #call.needs_enclosing(&#attempt) { #enclosed } else { #typed });
                }
                _ => {}
            }
        }

        let mut statements = code!(#typed_return #holds #adapted);
        if let Some(before_retry) = self.before_retry {
            let both = before_retry.followed_by(self.as_function(statements));
            statements = code!(#typed_return #holds #both);
        }
        self.wrapped(statements, call, attempt)
    }

    fn wrapped(
        &self,
        statements: TokenStream,
        call: &Local<Call>,
        attempt: &Local<Attempt>,
    ) -> TokenStream {
        let is_enclosed = self.enclosure != Enclosure::Never;
        let (private, fault) = (
            &self.paths.private,
            self.dependency.map(|dependency| code!(#dependency.draw_fault())),
        );
        if self.options.is_blocking() {
            let run = match is_enclosed {
                true => code!(#call.enclose_blocking(&#attempt, || { #statements })),
                false => self.as_function(statements),
            };
            return match fault {
                Some(fault) => code!(#private::with_fault_blocking(#fault, || #run)),
                None => run,
            };
        }
        let mut future = code!(async { #statements });
        if is_enclosed {
            future = code!(#call.enclose(&#attempt, #future));
        }
        match (self.timeout, fault) {
            (None, _) => code!(#future.await),
            (Some(timeout), None) => code!(#call.limit_time(#timeout, #future).await),
            (Some(timeout), Some(fault)) => code! {
                #private::CutOff::flatten(#call.limit_time(#timeout, #private::with_fault(#fault, #future)).await)
            },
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

/// Whether the body is one short expression that declares nothing, so that a copy means the same.
fn can_be_written_twice(body: &Block) -> bool {
    const MOST_TOKENS: usize = 40;
    let may_declare =
        |token| is_punct(token, ';') || is_word(token, "impl") || is_word(token, "fn");
    let tokens = leaves(body.to_token_stream());
    tokens.len() <= MOST_TOKENS && !tokens.iter().any(may_declare)
}
