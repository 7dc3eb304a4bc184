//! The type of an attempt's result, and the ways to look into it.

use super::local::{AttemptResult, Local};
use crate::paths::Paths;
use crate::plan::Plan;
use crate::syntax::{first_span, is_word, leaves, nameable, peel};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Block, Expr, Stmt};

pub struct Output<'a> {
    paths: &'a Paths,
    /// As far as it is known.
    pub ty: TokenStream,
    /// Where to point when it is not a `Result`.
    pub span: Span,
    pub is_declared: bool,
    knows_error_type: bool,
    /// Under `retry_if`, a failure is the whole value and not just its error.
    pub is_judged_whole: bool,
}

impl<'a> Output<'a> {
    pub fn new(plan: &Plan<'_>, paths: &'a Paths) -> Self {
        let (declared, private) = (plan.output.as_ref(), &paths.private);
        Self {
            paths,
            ty: declared
                .map(nameable)
                .map_or_else(|| code!(_), |ty| code!(#private::Declared<#ty>)),
            span: declared.map_or_else(|| plan.body.brace_token.span.open(), first_span),
            is_declared: declared.is_some(),
            knows_error_type: declared.is_some() || settles_error_type(&plan.body),
            is_judged_whole: plan.options.retry_if.is_some(),
        }
    }

    /// In a stream, an attempt's result says how its connection ended.
    pub fn of_stream(plan: &Plan<'_>, paths: &'a Paths) -> Self {
        let private = &paths.private;
        Self { ty: code!(#private::Result<(), _>), ..Self::new(plan, paths) }
    }

    /// Tells a block of ours its type before the body starts, so that `?` and coercions work as they
    /// do in the function.
    pub fn typed_return(&self) -> Option<TokenStream> {
        let (private, ty) = (&self.paths.private, &self.ty);
        self.is_declared.then(
            || code!(if let #private::Some(__typed) = #private::never::<#ty>() { return __typed; }),
        )
    }

    /// An `Option<&E>`.
    pub fn error(&self, result: &Local<AttemptResult>) -> TokenStream {
        let (private, result) = (self.paths.private_at(self.span), result.at(self.span));
        code_at!(self.span=> #private::IsResult::error(&#result))
    }

    /// What the predicate judged, by reference.
    pub fn failure(&self, result: &Local<AttemptResult>) -> TokenStream {
        if self.is_judged_whole {
            return code!(&#result);
        }
        let (private, result) = (self.paths.private_at(self.span), result.at(self.span));
        code_at!(self.span=> #private::failure(&#result))
    }

    /// What the predicate judged, by value.
    pub fn owned_failure(&self, result: &Local<AttemptResult>) -> TokenStream {
        if self.is_judged_whole {
            return code!(#result);
        }
        let (private, result) = (self.paths.private_at(self.span), result.at(self.span));
        code_at!(self.span=> #private::into_failure(#result))
    }

    /// An `ErrorText`, for the log.
    pub fn error_text(&self, result: &Local<AttemptResult>) -> TokenStream {
        let private = &self.paths.private;
        if self.knows_error_type {
            code!(#private::error_text!(#result))
        } else {
            code!(#private::ErrorText::NONE)
        }
    }
}

/// Whether the block's tail may have a type of its own. A bare `Ok(..)` or `Err(..)` can leave its
/// error type to the compiler's fallback, as `Err(todo!())` does, which is too late for `error_text!`.
fn settles_error_type(block: &Block) -> bool {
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
            let converts = call.method == "map_err" && arguments.iter().any(is_conversion);
            !(infers || converts)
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
