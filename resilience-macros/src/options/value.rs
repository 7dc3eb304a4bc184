//! What every kind of option value has in common.

use super::units::{self, numeric};
use crate::paths::Paths;
use crate::syntax::peel;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseBuffer, ParseStream};
use syn::{Error, Expr, ExprLit, Lit, Path, Stmt, Token, UnOp, token};

/// A known option's name as written, and how the option is used.
pub struct Key {
    pub ident: Ident,
    pub example: &'static str,
}

/// What follows an option's name.
pub trait Value {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self>
    where
        Self: Sized;

    /// The user's code, where the value is a function or a bare expression.
    fn code(&self) -> Option<Expr> {
        None
    }

    fn guard(&self, _: &Paths) -> Option<GuardUse> {
        None
    }
}

/// How a call uses the guard that an option gives it.
pub struct GuardUse {
    /// A public type of the runtime.
    pub type_name: &'static str,
    pub source: Source,
    pub asked: Asked,
    /// `None` if a reference to the type is a `Guard` by itself.
    pub part_of: Option<Composite>,
}

pub enum Source {
    /// The user's expression, which is evaluated for each step.
    Shared(Expr),
    /// One for the function. `settings` are the run-time expressions within `value`.
    Own { value: TokenStream, settings: Vec<Expr> },
    /// Rate limits, each with the expression for its cost, which is evaluated once for the call.
    Rates(Vec<(Source, Option<Expr>)>),
}

impl Source {
    /// Itself, or the limits of a list.
    pub fn into_parts(self) -> Vec<Self> {
        match self {
            Self::Rates(rates) => rates.into_iter().map(|(source, _)| source).collect(),
            single => vec![single],
        }
    }
}

/// Which steps borrow a guard, and so evaluate its expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Asked {
    AboutRetries,
    BeforeAttempts,
    BeforeAndAfterAttempts,
}

/// A guard of the runtime's that several options make up. A dependency has each of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Composite {
    /// With `when_open`.
    Breaker,
    /// It has a method of each option's name.
    Limits,
}

pub fn at_end(input: ParseStream<'_>) -> bool {
    input.is_empty() || input.peek(Token![,])
}

impl Key {
    /// Takes the `=` before a value.
    pub fn equals(&self, input: ParseStream<'_>) -> syn::Result<()> {
        if input.parse::<Option<Token![=]>>()?.is_none() || at_end(input) {
            bail!(self.ident, "`{}` needs `=` and a value, as in `{}`", self.ident, self.example);
        }
        Ok(())
    }

    pub fn expression(&self, input: ParseStream<'_>) -> syn::Result<Expr> {
        self.equals(input)?;
        input.parse().map_err(|error| self.explain(&error))
    }

    pub fn list<'a>(&self, input: ParseStream<'a>) -> syn::Result<ParseBuffer<'a>> {
        if !input.peek(token::Paren) {
            bail!(
                self.ident,
                "`{}` takes a list in parentheses, as in `{}`",
                self.ident,
                self.example
            );
        }
        let content;
        syn::parenthesized!(content in input);
        Ok(content)
    }

    pub fn explain(&self, error: &Error) -> Error {
        Error::new(
            error.span(),
            format!("{error}; `{}` is written like `{}`", self.ident, self.example),
        )
    }
}

/// Readies an expression for generated code, where the braces of `{ expr }` would draw a warning.
pub fn unwrapped(expr: &Expr) -> Expr {
    match peel(expr) {
        Expr::Block(block) if block.label.is_none() => match &block.block.stmts[..] {
            [Stmt::Expr(inner, None)] => unwrapped(inner),
            _ => peel(expr).clone(),
        },
        other => other.clone(),
    }
}

/// An expression that is evaluated at run time.
pub fn setting(expr: &Expr) -> syn::Result<Expr> {
    units::reject_nested_literals(expr.to_token_stream())?;
    Ok(unwrapped(expr))
}

/// The literal in `expr`, and whether a minus sign comes before it.
pub fn literal(expr: &Expr) -> Option<(&Lit, bool)> {
    match peel(expr) {
        Expr::Lit(ExprLit { lit, .. }) => {
            Some((lit, lit.to_token_stream().to_string().starts_with('-')))
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            literal(&unary.expr).map(|(lit, _)| (lit, true))
        }
        _ => None,
    }
}

pub enum Number<T> {
    Literal(T),
    Expr(Box<Expr>),
}

impl<T: std::str::FromStr> Number<T> {
    /// `rule` says what `accept` accepts.
    pub fn read(expr: &Expr, accept: impl Fn(&T) -> bool, rule: &str) -> syn::Result<Self> {
        let Some((lit, negative)) = literal(expr) else {
            return Ok(Self::Expr(setting(expr)?.into()));
        };
        let is_type_suffix = |suffix: &str| {
            matches!(suffix, "" | "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "f32" | "f64")
        };
        let digits = numeric(lit).filter(|(_, suffix)| !negative && is_type_suffix(suffix));
        match digits.and_then(|(digits, _)| digits.parse().ok()).filter(accept) {
            Some(value) => Ok(Self::Literal(value)),
            None => bail!(expr, "{rule}"),
        }
    }
}

/// An option that is a bare word.
pub struct Flag;

impl Value for Flag {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        if input.peek(Token![=]) || input.peek(token::Paren) {
            bail!(
                key.ident,
                "`{}` takes no value; write the word alone, or leave it out",
                key.ident
            );
        }
        Ok(Self)
    }
}

impl Value for Expr {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        setting(&key.expression(input)?)
    }

    fn code(&self) -> Option<Expr> {
        Some(self.clone())
    }
}

impl Value for Path {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        key.equals(input)?;
        input.call(Path::parse_mod_style).map_err(|error| key.explain(&error))
    }
}
