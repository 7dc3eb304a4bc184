//! Calls of the user's paths and closures.

use crate::options::Callable;
use crate::paths::Paths;
use crate::syntax::excuse_braces;
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Expr, ExprClosure, ReturnType};

/// Calls a path directly, so that its arguments coerce, and a closure through a function that
/// gives its parameters their types.
pub fn call(
    paths: &Paths,
    callable: &Callable,
    arguments: &[TokenStream],
    output: Option<TokenStream>,
) -> TokenStream {
    call_blaming(paths, callable, arguments, output, None)
}

/// The same. An argument that does not suit a path is reported at `blamed`, if there is one.
pub fn call_blaming(
    paths: &Paths,
    callable: &Callable,
    arguments: &[TokenStream],
    output: Option<TokenStream>,
    blamed: Option<Span>,
) -> TokenStream {
    let span = callable.span();
    let private = paths.private_at(span);
    let is_typed = output.is_some();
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
            let arguments =
                arguments.iter().map(|argument| located(argument.clone(), blamed.unwrap_or(span)));
            let call = code_at!(span=> #callee(#(#arguments),*));
            if is_typed { code_at!(span=> #private::identity::<#output>(#call)) } else { call }
        }
    }
}

/// The body of a closure, as an expression of the type that the closure declares.
pub fn closure_body(paths: &Paths, closure: &ExprClosure) -> TokenStream {
    let mut body = (*closure.body).clone();
    if let Expr::Block(block) = &mut body {
        excuse_braces(&mut block.block);
    }
    match &closure.output {
        ReturnType::Default => code!(#body),
        ReturnType::Type(_, output) => {
            let private = &paths.private;
            code!(#private::identity::<#output>(#body))
        }
    }
}

/// Moves generated tokens to `span`, so that an error about an argument points at the function.
pub fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    tokens.into_iter().map(relocate).collect()
}
