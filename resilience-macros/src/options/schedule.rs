//! `retries`, `backoff`, `jitter` and `retrier`. Our own words win over the user's names.

use super::callable::{Callable, Hook};
use super::duration::DurationValue;
use super::guard::percentage;
use super::value::{Key, Number, Value, at_end, literal, setting};
use super::{suggest, units};
use crate::syntax::{as_ident, peel};
use proc_macro2::Ident;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Expr, Lit, Token};

pub enum Retries {
    Count(Number<u32>),
    Forever,
}

impl Value for Retries {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let expr = key.expression(input)?;
        if as_ident(&expr).is_some_and(|word| word == "forever") {
            return Ok(Self::Forever);
        }
        let rule = "`retries` must be a whole number from 0 to 4294967295, or `forever`";
        Number::read(&expr, |_| true, rule).map(Self::Count)
    }
}

pub enum Backoff {
    /// A call of the `Backoff` constructor with this name.
    Named {
        kind: Ident,
        durations: Vec<DurationValue>,
        factor: Option<Number<f64>>,
    },
    Closure(Callable),
    /// A `Backoff` or a function. Only the compiler can tell which.
    Path(Box<Expr>),
    Expr(Box<Expr>),
}

/// Each kind of backoff, how many durations it takes, and how it is written.
const KINDS: &[(&str, usize, &str)] = &[
    ("none", 0, "`none`"),
    ("fixed", 1, "`fixed(delay)`"),
    ("linear", 2, "`linear(step, max)`"),
    ("fibonacci", 2, "`fibonacci(base, max)`"),
    ("exponential", 2, "`exponential(base, max)`"),
];

impl Value for Backoff {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        if let Ok(closure @ Expr::Closure(_)) = key.expression(&input.fork()).as_ref().map(peel) {
            setting(closure)?;
            let key = Key { ident: key.ident.clone(), example: "backoff = |n, error| ..." };
            return match closure {
                Expr::Closure(closure) if closure.inputs.len() == 1 => {
                    Hook::<1>::parse(&key, input).map(|hook| Self::Closure(hook.0))
                }
                _ => Hook::<2>::parse(&key, input).map(|hook| Self::Closure(hook.0)),
            };
        }
        let expr = key.expression(input)?;
        let (callee, arguments) = match peel(&expr) {
            Expr::Call(call) => (&*call.func, call.args.iter().collect()),
            other => (other, Vec::new()),
        };
        if let Some(word) = as_ident(callee) {
            if let Some(&(_, arity, usage)) = KINDS.iter().find(|(kind, ..)| word == kind) {
                return named(word, arguments, arity, usage);
            }
        }
        if literal(&expr).is_some() || units::find_literal(expr.to_token_stream()).is_some() {
            let word = as_ident(callee).map(Ident::to_string).unwrap_or_default();
            let nearest =
                suggest::nearest(&word, KINDS.iter().map(|(kind, _, usage)| (*kind, *usage)));
            let all = KINDS.iter().map(|(.., usage)| *usage).collect::<Vec<_>>().join(", ");
            match nearest {
                Some(usage) => bail!(callee, "unknown backoff `{word}`; did you mean {usage}?"),
                None => bail!(callee, "expected one of these backoffs: {all}"),
            }
        }
        Ok(match setting(&expr)? {
            path @ Expr::Path(_) => Self::Path(path.into()),
            other => Self::Expr(other.into()),
        })
    }

    fn code(&self) -> Option<Expr> {
        if let Self::Closure(closure) = self { Some(closure.to_expr()) } else { None }
    }
}

fn named(kind: &Ident, arguments: Vec<&Expr>, arity: usize, usage: &str) -> syn::Result<Backoff> {
    let (mut positional, mut factor) = (Vec::new(), None);
    for argument in arguments {
        let Expr::Assign(assign) = peel(argument) else {
            positional.push(argument);
            continue;
        };
        if as_ident(&assign.left).is_none_or(|name| name != "factor") {
            bail!(assign.left, "these arguments have no names: write {usage}");
        } else if kind != "exponential" {
            bail!(assign.left, "only `exponential` has a `factor`");
        } else if factor.is_some() {
            bail!(assign.left, "`factor` is given twice; keep one");
        }
        let grows = |factor: &f64| factor.is_finite() && *factor >= 1.0;
        factor = Some(Number::read(
            &assign.right,
            grows,
            "`factor` must be a number that is at least 1",
        )?);
    }

    match positional.get(arity) {
        Some(extra) if kind == "exponential" => {
            bail!(extra, "a factor needs its name: write `exponential(base, max, factor = 1.5)`")
        }
        Some(extra) => bail!(extra, "too many arguments: write {usage}"),
        None if positional.len() < arity => bail!(kind, "a duration is missing: write {usage}"),
        None => {}
    }
    let durations =
        positional.iter().map(|expr| DurationValue::read(expr)).collect::<syn::Result<Vec<_>>>()?;
    if let [DurationValue::Literal(first), DurationValue::Literal(max)] = durations[..] {
        if first > max {
            bail!(
                positional[0],
                "the first wait, {first:?}, is above the max, {max:?}; the order is {usage}"
            );
        }
    }
    Ok(Backoff::Named { kind: kind.clone(), durations, factor })
}

pub enum Jitter {
    /// The name of a variant of `Jitter`.
    Named(&'static str),
    Share(f64),
    Expr(Box<Expr>),
}

impl Value for Jitter {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        if at_end(input) || (!input.peek(Token![=]) && input.peek(syn::Ident)) {
            return Ok(Self::Named("Full"));
        }
        key.equals(input)?;
        if let Some(share) = percentage(input, "`jitter` must be from `0%` to `100%`")? {
            return Ok(Self::Share(share));
        }
        let expr = input.parse().map_err(|error| key.explain(&error))?;
        let word = as_ident(&expr).map(Ident::to_string);
        Ok(match (word.as_deref(), literal(&expr)) {
            (Some("full"), _) => Self::Named("Full"),
            (Some("equal"), _) => Self::Named("Equal"),
            (Some("decorrelated"), _) => Self::Named("Decorrelated"),
            (Some("none"), _) => Self::Named("None"),
            (_, Some((Lit::Bool(_), _)) | None) => Self::Expr(setting(&expr)?.into()),
            (_, Some((Lit::Float(_), _))) => {
                let rule = "a share for `jitter` must be from 0.0 to 1.0, or from `0%` to `100%`";
                match Number::read(&expr, |share: &f64| *share <= 1.0, rule)? {
                    Number::Literal(share) => Self::Share(share),
                    Number::Expr(expr) => Self::Expr(expr),
                }
            }
            _ => bail!(
                expr,
                "`jitter` must be `full`, `equal`, `decorrelated`, `none`, a share such as `20%`, or a \
                 `Jitter` or `bool`"
            ),
        })
    }
}

/// The place where a `Retrier` is, without any `&mut` before it. It is evaluated at each use.
pub struct Retrier(pub Expr);

impl Value for Retrier {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let place = match setting(&key.expression(input)?)? {
            Expr::Reference(reference) if reference.mutability.is_some() => *reference.expr,
            other => other,
        };
        match peel(&place) {
            Expr::MethodCall(call) if call.method == "start" || call.method == "clone" => bail!(
                place,
                "this makes a new `Retrier` for each decision, so the retries would never run out; \
                 keep it in a variable or a field, or use `policy`"
            ),
            Expr::Lit(_) | Expr::Reference(_) => {
                bail!(place, "this takes a `Retrier` to change, as in `{}`", key.example)
            }
            _ => Ok(Self(place)),
        }
    }

    fn code(&self) -> Option<Expr> {
        Some(self.0.clone())
    }
}
