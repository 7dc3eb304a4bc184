//! `rate = 100/s`, `rate = 1/250ms`, `rate = SHARED`, `rate = SHARED.cost(n)`, and a list of those

use super::own_count;
use super::shared::{constructs, shared};
use crate::options::duration::{self, DurationValue};
use crate::options::units::{UNITS, intended_unit};
use crate::options::value::{
    Asked, Composite, GuardUse, Key, Number, Source, Value, literal, setting,
};
use crate::paths::Paths;
use crate::syntax::{as_ident, peel};
use std::time::Duration;
use syn::parse::ParseStream;
use syn::{BinOp, Expr};

const TYPE: &str = "RateLimit";

/// Each limit, with its cost if one is written.
pub struct Rates(Vec<(Limit, Option<Expr>)>);

enum Limit {
    Shared(Box<Expr>),
    Own { count: Number<u32>, period: Duration },
}

impl Value for Rates {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let expr = key.expression(input)?;
        let listed = match peel(&expr) {
            Expr::Array(list) if list.elems.is_empty() => {
                bail!(expr, "this list has no limit in it; leave `rate` out for none")
            }
            Expr::Array(list) => list.elems.iter().collect(),
            Expr::Tuple(_) => {
                bail!(
                    expr,
                    "several limits go in square brackets, as in `rate = [REQUESTS, TOKENS]`"
                )
            }
            _ => vec![&expr],
        };
        listed.into_iter().map(|expr| with_cost(key, expr)).collect::<Result<_, _>>().map(Self)
    }

    fn guard(&self, paths: &Paths) -> Option<GuardUse> {
        let rates = self.0.iter().map(|(limit, cost)| (limit.source(paths), cost.clone()));
        Some(GuardUse {
            type_name: TYPE,
            source: Source::Rates(rates.collect()),
            asked: Asked::BeforeAndAfterAttempts,
            part_of: Some(Composite::Limits),
        })
    }
}

fn with_cost(key: &Key, expr: &Expr) -> syn::Result<(Limit, Option<Expr>)> {
    match peel(expr) {
        Expr::Reference(reference) if matches!(peel(&reference.expr), Expr::MethodCall(call) if call.method == "cost") => {
            with_cost(key, &reference.expr)
        }
        Expr::MethodCall(call) if call.method == "cost" && call.args.len() == 1 => {
            let rule = "a cost must be a whole number from 0 to 4294967295";
            Number::<u32>::read(&call.args[0], |_| true, rule)?;
            Ok((Limit::read(key, &call.receiver)?, Some(setting(&call.args[0])?)))
        }
        _ => Ok((Limit::read(key, expr)?, None)),
    }
}

impl Limit {
    fn read(key: &Key, expr: &Expr) -> syn::Result<Self> {
        match peel(expr) {
            Expr::Binary(binary) if matches!(binary.op, BinOp::Div(_)) => {
                let rule = "a rate's count must be a whole number from 1 to 4294967295; for less \
                            than one a second, write `1/5s` or `12/min`";
                let count = Number::read(&binary.left, |count| *count > 0, rule)?;
                Ok(Self::Own { count, period: period(&binary.right)? })
            }
            _ if constructs(expr, "SharedRateLimit") => bail!(
                expr,
                "this makes a new `SharedRateLimit` at each use; keep it in a field or a `static LazyLock`"
            ),
            _ => shared(key, expr, TYPE).map(Self::Shared),
        }
    }

    fn source(&self, paths: &Paths) -> Source {
        match self {
            Self::Shared(expr) => Source::Shared((**expr).clone()),
            Self::Own { count, period } => {
                let (root, mut settings) = (&paths.root, Vec::new());
                let (count, period) =
                    (own_count(paths, count, &mut settings), duration::to_code(paths, *period));
                Source::Own { value: code!(#root::RateLimit::new(#count, #period)), settings }
            }
        }
    }
}

/// What follows the `/`: a unit, or a duration literal.
fn period(expr: &Expr) -> syn::Result<Duration> {
    if literal(expr).is_some() {
        return match DurationValue::read(expr)? {
            DurationValue::Literal(period) if !period.is_zero() => Ok(period),
            _ => bail!(expr, "a rate's period cannot be zero; leave `rate` out for no limit"),
        };
    }
    let word = as_ident(expr).map(ToString::to_string).unwrap_or_default();
    match (UNITS.iter().find(|(unit, ..)| *unit == word), intended_unit(&word)) {
        (Some(&(_, nanos, _)), _) => Ok(Duration::from_nanos(nanos as u64)),
        (None, Some(unit)) => bail!(expr, "unknown unit `{word}`; write `/{unit}`"),
        (None, None) => bail!(
            expr,
            "expected `s`, `min`, `h` or a duration such as `24h`; for a period that is known only \
             at run time, share a `RateLimit`"
        ),
    }
}
