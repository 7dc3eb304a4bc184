//! `before_retry`: code that opens each later attempt, and whose failure is that attempt's.
//!
//! ```text
//! loop {
//!     if held.is_none() { return async { body }.await; }
//!     if let Some(x) = &held { 'repair: { before_retry } }
//!     held = None;
//! }
//! ```
//!
//! The body comes first so that in `retry!` it settles the type of `x` before the hook uses it.

use super::Writer;
use crate::options::Callable;
use crate::syntax::{first_span, peel};
use proc_macro2::TokenStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Stmt};

impl Writer<'_> {
    pub(super) fn after_repair(&self, repair: &Callable, run_body: TokenStream) -> TokenStream {
        let private = &self.paths.private;
        let never = match self.options.retry_if {
            Some(_) => code!(#private::never_like(&__held)),
            None => {
                let private = self.paths.private_at(self.output_span);
                code_at!(self.output_span=> #private::never_with_error(&__held))
            }
        };
        let repair = self.repair(repair);
        code! {
            if let #private::Some(__typed) = #never { return __typed; }
            loop {
                if __held.is_none() { return #run_body; }
                if let #private::Some(__failure) = &__held { '__repair: { #repair } }
                __held = #private::None;
            }
        }
    }

    /// Keeps a failure for the next repair, unless an earlier one is still waiting for it.
    pub(super) fn hold_failure(&self) -> Option<TokenStream> {
        self.options.before_retry.as_ref()?;
        let (private, failure) = (&self.paths.private, self.owned_failure());
        Some(code!(if __held.is_none() { __held = #private::Some(#failure); }))
    }

    fn repair(&self, repair: &Callable) -> TokenStream {
        let Callable::Closure(closure) = repair else {
            let call = self.call(repair, &[code!(__failure)], None);
            let outcome = if self.options.is_blocking() {
                call
            } else {
                code_at!(repair.span()=> #call.await)
            };
            return self.end_attempt_if_failed(&outcome);
        };
        let mut closure = closure.clone();
        EndRepairOnly(self).visit_expr_mut(&mut closure.body);
        let (failure, body) = (&closure.inputs[0], self.closure_body(&closure));
        let rest = if has_value(&closure.body) {
            self.end_attempt_if_failed(&body)
        } else {
            code!(#body;)
        };
        code!(let #failure = __failure; #rest)
    }

    /// `outcome` is `()` or a `Result`.
    fn end_attempt_if_failed(&self, outcome: &TokenStream) -> TokenStream {
        let span = first_span(outcome);
        let private = self.paths.private_at(span);
        code_at!(span=> if let #private::Some(__failed) = #private::Repair::failure(#outcome) { return __failed; })
    }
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
struct EndRepairOnly<'a>(&'a Writer<'a>);

impl VisitMut for EndRepairOnly<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Closure(_) | Expr::Async(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Return(returned) = expr {
            let check =
                returned.expr.as_ref().map(|value| self.0.end_attempt_if_failed(&code!(#value)));
            *expr = Expr::Verbatim(code!(({ #check break '__repair })));
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
