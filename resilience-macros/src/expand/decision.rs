//! From an attempt's result to the runtime's decision.

use super::{Paths, Settings, Writer};
use crate::syntax::{is_word, leaves, peel};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Block, Expr, Stmt};

impl Writer<'_> {
    /// `None` for a success.
    pub(super) fn verdict(&self) -> TokenStream {
        let Paths { root, private, .. } = self.paths;
        let judge = |predicate, subject| {
            let judged = self.call(predicate, &[subject], None);
            let private = self.paths.private_at(predicate.span());
            code_at!(predicate.span()=> #private::verdict(#judged))
        };
        let verdict = if let Some(given) = &self.options.retry_if {
            let verdict = judge(&given.value.0, code_at!(given.value.0.span()=> &__result));
            code!(#private::unless_success(#verdict, #private::Probe(&__result).is_err_if_result()))
        } else {
            let verdict = match &self.options.retry_on {
                Some(given) => judge(&given.value.0, code_at!(given.value.0.span()=> __error)),
                None => code!(#root::Verdict::Retry),
            };
            let at_output = self.paths.private_at(self.output_span);
            let error = code_at!(self.output_span=> #at_output::IsResult::error(&__result));
            code! {
                match #error {
                    #private::Some(__error) => #private::Some(#verdict),
                    #private::None => #private::None,
                }
            }
        };
        if self.options.deadline.is_none() {
            return verdict;
        }
        code!(if #private::Cut::is_deadline(__cut) { #private::Some(#root::Verdict::Fail) } else { #verdict })
    }

    pub(super) fn decide(&self, is_timed: bool) -> TokenStream {
        let (private, options) = (&self.paths.private, self.options);
        let Settings { name, policy, deadline, .. } = &self.settings;
        let circuit_open = self
            .breaker()
            .map(|breaker| code!(let __open = #private::circuit_open(#breaker, __change);));
        let extras = [
            self.times_call().then(|| code!(call_started: #private::Some(&mut __call_started))),
            is_timed.then(|| code!(ran_for: __ran_for)),
            options.deadline.as_ref().map(
                |_| code!(deadline: #deadline, cut_by_deadline: #private::Cut::is_deadline(__cut)),
            ),
            options.idempotency_key.as_ref().map(|_| code!(has_idempotency_key: true)),
            circuit_open.as_ref().map(|_| code!(circuit_open: __open)),
            self.budget().map(|budget| code!(budget: #private::Some(#budget))),
        ];
        let rest = extras.iter().any(Option::is_none).then(|| code!(..#private::Extras::NONE));
        let extras = extras.iter().flatten();
        let extras = code!(#private::Extras { #(#extras,)* #rest });
        let text = self.error_text();
        code! {
            #circuit_open
            let __decision = __call.decide(#name, #policy, __verdict, #text, #extras);
        }
    }

    pub(super) fn error_text(&self) -> TokenStream {
        let private = &self.paths.private;
        if self.knows_error_type {
            code!(#private::Probe(&__result).error_text_if_display())
        } else {
            code!(#private::None)
        }
    }
}

/// Whether the block's tail visibly has a type of its own. A bare `Ok(..)` or `Err(..)` may learn
/// its error type only from later code, and asking for `Display` before then would demand it.
pub(super) fn settles_error_type(block: &Block) -> bool {
    matches!(block.stmts.last(), Some(Stmt::Expr(tail, None)) if has_known_type(tail))
}

fn has_known_type(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Call(call) => match peel(&call.func) {
            Expr::Path(path) => !leaves_type_open(&path.path),
            _ => true,
        },
        Expr::Await(_) => true,
        Expr::MethodCall(call) => {
            let is_conversion = |token: &_| is_word(token, "into") || is_word(token, "from");
            let arguments = leaves(call.args.to_token_stream());
            let infers =
                (call.method == "collect" || call.method == "into") && call.turbofish.is_none();
            !infers && !(call.method == "map_err" && arguments.iter().any(is_conversion))
        }
        Expr::Block(block) => settles_error_type(&block.block),
        Expr::Match(matched) => matched.arms.iter().any(|arm| has_known_type(&arm.body)),
        Expr::If(branch) => {
            settles_error_type(&branch.then_branch)
                || branch.else_branch.iter().any(|(_, otherwise)| has_known_type(otherwise))
        }
        _ => false,
    }
}

/// `Ok` or `Result::Err`, without a turbofish.
fn leaves_type_open(path: &syn::Path) -> bool {
    path.segments.iter().all(|segment| segment.arguments.is_none())
        && path.segments.last().is_some_and(|last| last.ident == "Ok" || last.ident == "Err")
}
