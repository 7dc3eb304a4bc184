//! One attempt: the body in a block of its own, so that `?` and `return` end only the attempt.

use super::arguments::Arguments;
use super::{Settings, Subject, Writer};
use crate::syntax::leaves;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Block;

impl Writer<'_> {
    /// Statements that leave the attempt's outcome in `__result`, and the arguments restored.
    pub(super) fn attempt(&self, subject: Subject) -> TokenStream {
        let Subject { output, body, plan, .. } = subject;
        let typed_return = output.map(|_| self.typed_return());
        let has_one_exit = has_one_exit(&body);
        let arguments = Arguments { paths: self.paths, plan: &plan };
        let state: Vec<_> = self.options.state_variables().map(|variable| &variable.name).collect();
        let (holds, body) = (arguments.holds(&state), arguments.adapt(body, &state));
        let result = match (&self.options.breaker, &self.output) {
            (Some(_), _) => code!(__result),
            (None, output) => code!(let __result: #output),
        };

        let is_wrapped = self.can_be_cut() || self.options.single_layer.is_some();
        if has_one_exit && !is_wrapped && self.options.before_retry.is_none() {
            // The other branch keeps what follows reachable, whatever the body does.
            let private = &self.paths.private;
            let run = code!(if true { #holds #body } else { #private::unreachable() });
            return arguments.around(result, run);
        }

        let mut statements = code!(#typed_return #holds #body);
        if let Some(repair) = &self.options.before_retry {
            let repaired = self.after_repair(&repair.value.0, self.run(statements));
            statements = code!(#typed_return #holds #repaired);
        }
        let run = self.run_guarded(statements);
        if !self.can_be_cut() {
            return arguments.around(result, run);
        }
        let limited = arguments.around(code!(let __limited), run);
        let (private, Settings { name, timeout, deadline, .. }) =
            (&self.paths.private, &self.settings);
        let failed = self.guard_failure(code!(__cut.error(&__call, #name, #timeout, #deadline)));
        code! {
            #limited
            let __cut = #private::Cut::of(&__limited);
            #result = match __limited {
                #private::Ok(__in_time) => __in_time,
                #private::Err(__cut) => #failed,
            };
        }
    }

    /// Runs `statements` as if they were a function.
    fn run(&self, statements: TokenStream) -> TokenStream {
        let private = &self.paths.private;
        if self.options.is_blocking() {
            code!(#private::run(|| { #statements }))
        } else {
            code!(async { #statements }.await)
        }
    }

    /// Runs `statements` under the limits. Where one can cut them off, the value is a `Result`.
    fn run_guarded(&self, statements: TokenStream) -> TokenStream {
        let (private, options) = (&self.paths.private, self.options);
        let single_layer = options.single_layer.is_some();
        if options.is_blocking() && single_layer {
            return code!(#private::run_as_single_layer(|| { #statements }));
        } else if options.is_blocking() {
            return self.run(statements);
        }

        let Settings { timeout, deadline, .. } = &self.settings;
        let expiry = match options.deadline {
            Some(_) => code!(__call_started.expiry(#deadline)),
            None => code!(#private::None),
        };
        let mut future = code!(async { #statements });
        if single_layer || options.deadline.is_some() {
            future = code!(#private::enclosed(#expiry, #single_layer, #future));
        }
        if self.can_be_cut() {
            future = code!(#private::limited(#timeout, #expiry, #future));
        }
        code!(#future.await)
    }

    /// Tells the attempt its type before the body starts, so that `?` and coercions work as they do
    /// in the function.
    fn typed_return(&self) -> TokenStream {
        let (private, output) = (&self.paths.private, &self.output);
        code!(if let #private::Some(__typed) = #private::never::<#output>() { return __typed; })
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
