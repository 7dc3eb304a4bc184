//! `before_retry`: code that opens each later attempt, and whose failure is that attempt's.
//!
//! ```text
//! loop {
//!     if held.is_none() { return async { body }.await; }
//!     if let Some(x) = &held { 'hook: { before_retry } }
//!     held = None;
//!     heed_deadline().await;
//! }
//! ```
//!
//! The body comes first so that in `retry!` it settles the type of `x` before the hook uses it.

use super::local::{AttemptResult, HeldFailure, Local};
use super::output::Output;
use super::user_code;
use crate::options::Callable;
use crate::paths::Paths;
use crate::syntax::{first_span, peel};
use proc_macro2::TokenStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Stmt};

pub struct BeforeRetry<'a> {
    paths: &'a Paths,
    output: &'a Output<'a>,
    hook: &'a Callable,
    is_blocking: bool,
    held: Local<HeldFailure>,
}

impl<'a> BeforeRetry<'a> {
    pub fn new(
        paths: &'a Paths,
        output: &'a Output<'a>,
        hook: &'a Callable,
        is_blocking: bool,
    ) -> Self {
        Self { paths, output, hook, is_blocking, held: Local::new() }
    }

    pub fn declaration(&self) -> TokenStream {
        let (private, held) = (&self.paths.private, &self.held);
        code!(let mut #held = #private::None;)
    }

    /// Keeps a failure for the hook, unless an earlier one is still waiting for it.
    pub fn hold(&self, result: &Local<AttemptResult>) -> TokenStream {
        let (private, held, failure) =
            (&self.paths.private, &self.held, self.output.owned_failure(result));
        code!(if #held.is_none() { #held = #private::Some(#failure); })
    }

    pub fn followed_by(&self, run_body: TokenStream) -> TokenStream {
        let (private, held, span) = (&self.paths.private, &self.held, self.output.span);
        let never = if self.output.is_judged_whole {
            code!(#private::never_like(&#held))
        } else {
            let (private, held) = (self.paths.private_at(span), held.at(span));
            code_at!(span=> #private::never_with_error(&#held))
        };
        let (failure, label) = (code!(__failure), code!('__hook));
        let hook = self.run_hook(&failure, &label);
        let heed_deadline = (!self.is_blocking).then(|| code!(#private::heed_deadline().await;));
        code! {
            if let #private::Some(__typed) = #never { return __typed; }
            loop {
                if #held.is_none() { return #run_body; }
                if let #private::Some(#failure) = &#held { #label: { #hook } }
                #held = #private::None;
                #heed_deadline
            }
        }
    }

    fn run_hook(&self, failure: &TokenStream, label: &TokenStream) -> TokenStream {
        let Callable::Closure(closure) = self.hook else {
            let call = user_code::call(self.paths, self.hook, std::slice::from_ref(failure), None);
            let outcome =
                if self.is_blocking { call } else { code_at!(self.hook.span()=> #call.await) };
            return end_attempt_if_failed(self.paths, &outcome);
        };
        let mut closure = closure.clone();
        EndHookOnly { paths: self.paths, label }.visit_expr_mut(&mut closure.body);
        let (pattern, body) = (&closure.inputs[0], user_code::closure_body(self.paths, &closure));
        let rest = if has_value(&closure.body) {
            end_attempt_if_failed(self.paths, &body)
        } else {
            code!(#body;)
        };
        code!(let #pattern = #failure; #rest)
    }
}

/// `outcome` is `()` or a `Result`.
fn end_attempt_if_failed(paths: &Paths, outcome: &TokenStream) -> TokenStream {
    let span = first_span(outcome);
    let private = paths.private_at(span);
    code_at!(span=> if let #private::Some(__failed) = #private::BeforeRetryOutcome::failure(#outcome) { return __failed; })
}

/// Code after an expression that visibly never ends would draw a warning.
fn has_value(expr: &Expr) -> bool {
    let diverges = |call: &syn::Macro| {
        let name = call.path.segments.last().map(|last| last.ident.to_string());
        matches!(name.as_deref(), Some("panic" | "todo" | "unimplemented" | "unreachable" | "bail"))
    };
    match peel(expr) {
        Expr::Block(block) => match block.block.stmts.last() {
            Some(Stmt::Expr(tail, None)) => has_value(tail),
            Some(Stmt::Macro(tail)) => tail.semi_token.is_none() && !diverges(&tail.mac),
            _ => false,
        },
        Expr::Macro(call) => !diverges(&call.mac),
        Expr::Verbatim(_) => false,
        _ => true,
    }
}

/// The hook is written in place, where its `return Ok(())` would end the attempt as a success.
struct EndHookOnly<'a> {
    paths: &'a Paths,
    label: &'a TokenStream,
}

impl VisitMut for EndHookOnly<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Return(returned) = expr {
            let check = returned
                .expr
                .as_ref()
                .map(|value| end_attempt_if_failed(self.paths, &code!(#value)));
            let label = self.label;
            *expr = Expr::Verbatim(code!(({ #check break #label })));
        }
    }

    skip!(visit_item_mut: &mut Item, visit_type_mut: &mut syn::Type, visit_attribute_mut: &mut syn::Attribute);
}
