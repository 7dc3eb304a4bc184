//! `breaker` and `budget`: a shared one, or one for this function.

use super::duration::DurationValue;
use super::value::{Key, Number, Value, literal, numeric, setting};
use crate::syntax::{as_ident, peel};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Lit, Token, token};

pub enum Breaker {
    Shared(Box<Expr>),
    Own { failures: Number<u32>, open_for: DurationValue },
}

impl Value for Breaker {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        if !input.peek(token::Paren) {
            if !input.peek(Token![=]) {
                bail!(key.ident, "write `breaker = SHARED_BREAKER` or `{}`", key.example);
            }
            return shared(key, &key.expression(input)?, "CircuitBreaker").map(Self::Shared);
        }

        let (mut failures, mut open_for) = (None, None);
        for entry in key.list(input)?.parse_terminated(<Expr as Parse>::parse, Token![,])? {
            let Expr::Assign(assign) = &entry else {
                bail!(entry, "write `{}`, or `breaker = SHARED_BREAKER`", key.example);
            };
            let repeated = match as_ident(&assign.left) {
                Some(name) if name == "failures" => {
                    let rule = "`failures` must be a whole number from 1 to 4294967295";
                    failures
                        .replace(Number::read(&assign.right, |count| *count > 0, rule)?)
                        .is_some()
                }
                Some(name) if name == "open_for" => {
                    open_for.replace(DurationValue::read(&assign.right)?).is_some()
                }
                _ => bail!(
                    assign.left,
                    "expected `failures` or `open_for`; for more, share a `CircuitBreaker`"
                ),
            };
            if repeated {
                bail!(assign.left, "`{}` is given twice; keep one", assign.left.to_token_stream());
            }
        }
        match (failures, open_for) {
            (Some(failures), Some(open_for)) => Ok(Self::Own { failures, open_for }),
            _ => bail!(
                key.ident,
                "`breaker` needs both `failures` and `open_for`, as in `{}`",
                key.example
            ),
        }
    }
}

pub enum Budget {
    Shared(Box<Expr>),
    Own { share: f64 },
}

impl Value for Budget {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        key.equals(input)?;
        let ahead = input.fork();
        let is_percentage = ahead.parse::<Lit>().is_ok() && ahead.peek(Token![%]);
        if !is_percentage {
            let expr = input.parse().map_err(|error| key.explain(&error))?;
            return shared(key, &expr, "RetryBudget").map(Self::Shared);
        }
        let (lit, _): (Lit, Token![%]) = (input.parse()?, input.parse()?);
        let digits = numeric(&lit).filter(|(_, suffix)| suffix.is_empty());
        match digits.and_then(|(digits, _)| digits.parse::<f64>().ok()) {
            Some(percent @ 0.0..=100.0) => Ok(Self::Own { share: percent / 100.0 }),
            _ => bail!(lit, "a budget must be from `0%` to `100%` of calls"),
        }
    }
}

fn shared(key: &Key, expr: &Expr, type_name: &str) -> syn::Result<Box<Expr>> {
    if literal(expr).is_some() {
        bail!(expr, "write `{}`, or give a shared `{type_name}`", key.example);
    }
    if constructs(expr, type_name) {
        bail!(
            expr,
            "this makes a new `{type_name}` at each use, which would never act; keep it in a \
             `static` or a field, or write `{}`",
            key.example
        );
    }
    Ok(setting(expr)?.into())
}

fn constructs(expr: &Expr, type_name: &str) -> bool {
    match peel(expr) {
        Expr::Reference(reference) => constructs(&reference.expr, type_name),
        Expr::MethodCall(call) => constructs(&call.receiver, type_name),
        Expr::Call(call) => match peel(&call.func) {
            Expr::Path(path) => {
                let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
                names.next().is_some_and(|last| last == "new")
                    && names.any(|name| name == type_name)
            }
            _ => false,
        },
        _ => false,
    }
}
