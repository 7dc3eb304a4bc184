//! Options whose value is a function: a path or a closure.

use super::value::{Key, Value, literal, unwrapped};
use crate::syntax::{first_span, peel};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Expr, ExprBlock, ExprClosure, Stmt};

pub enum Callable {
    Closure(Box<ExprClosure>),
    /// A path, or any other expression that can be called.
    Callee(Box<Expr>),
}

impl Callable {
    fn parse(key: &Key, input: ParseStream<'_>, arity: usize) -> syn::Result<Self> {
        let expr = unwrapped(&key.expression(input)?);
        let Expr::Closure(mut closure) = expr else {
            if literal(&expr).is_some()
                || matches!(expr, Expr::Async(_) | Expr::Macro(_) | Expr::Block(_))
            {
                bail!(
                    expr,
                    "`{}` takes a function or a closure, as in `{}`",
                    key.ident,
                    key.example
                );
            }
            return Ok(Self::Callee(expr.into()));
        };
        if closure.inputs.len() != arity {
            let (open, inputs, close) = (closure.inputs_begin, &closure.inputs, closure.inputs_end);
            let count = if arity == 1 { "one argument" } else { "two arguments" };
            bail!(
                quote::quote!(#open #inputs #close),
                "`{}` takes {count}, as in `{}`",
                key.ident,
                key.example
            );
        }
        // It is called on the spot, and must not take the arguments away from the next attempt.
        closure.capture = None;
        // `|x| async { ... }` is the older way to write `async |x| { ... }`.
        if let (None, Expr::Async(inner)) = (closure.asyncness, unwrapped_async(&closure.body)) {
            closure.asyncness = Some(inner.async_token);
            *closure.body = Expr::Block(ExprBlock {
                attrs: Vec::new(),
                label: None,
                block: inner.block.clone(),
            });
        }
        Ok(Self::Closure(closure.into()))
    }

    pub fn async_token(&self) -> Option<syn::token::Async> {
        match self {
            Self::Closure(closure) => closure.asyncness,
            Self::Callee(_) => None,
        }
    }

    pub fn to_expr(&self) -> Expr {
        match self {
            Self::Closure(closure) => Expr::Closure((**closure).clone()),
            Self::Callee(callee) => (**callee).clone(),
        }
    }

    pub fn span(&self) -> Span {
        first_span(self)
    }
}

fn unwrapped_async(body: &Expr) -> &Expr {
    match peel(body) {
        Expr::Block(block) => match &block.block.stmts[..] {
            [Stmt::Expr(inner, None)] => inner,
            _ => body,
        },
        other => other,
    }
}

impl ToTokens for Callable {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Closure(closure) => closure.to_tokens(tokens),
            Self::Callee(callee) => callee.to_tokens(tokens),
        }
    }
}

/// A function that cannot await.
pub struct Hook<const ARITY: usize>(pub Callable);

impl<const ARITY: usize> Value for Hook<ARITY> {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let callable = Callable::parse(key, input, ARITY)?;
        if let Some(token) = callable.async_token() {
            bail!(token, "`{}` cannot be async; await in `before_retry` or `fallback`", key.ident);
        }
        Ok(Self(callable))
    }

    fn code(&self) -> Option<Expr> {
        Some(self.0.to_expr())
    }
}

pub struct MaybeAsync<const ARITY: usize>(pub Callable);

impl<const ARITY: usize> Value for MaybeAsync<ARITY> {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        Callable::parse(key, input, ARITY).map(Self)
    }

    fn code(&self) -> Option<Expr> {
        Some(self.0.to_expr())
    }
}
