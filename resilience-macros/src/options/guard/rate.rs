//! `rate = 100/s`, `rate = 1/250ms` and `rate = SHARED`

use super::own_count;
use super::shared::shared;
use crate::options::duration::{self, DurationValue};
use crate::options::units::{UNITS, intended_unit};
use crate::options::value::{Asked, Composite, GuardUse, Key, Number, Source, Value, literal};
use crate::paths::Paths;
use crate::syntax::{as_ident, peel};
use std::time::Duration;
use syn::parse::ParseStream;
use syn::{BinOp, Expr};

const TYPE: &str = "RateLimit";

pub enum Rate {
    Shared(Box<Expr>),
    Own { count: Number<u32>, period: Duration },
}

impl Value for Rate {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let expr = key.expression(input)?;
        match peel(&expr) {
            Expr::Binary(binary) if matches!(binary.op, BinOp::Div(_)) => {
                let rule = "a rate's count must be a whole number from 1 to 4294967295; for less \
                            than one a second, write `1/5s` or `12/min`";
                let count = Number::read(&binary.left, |count| *count > 0, rule)?;
                Ok(Self::Own { count, period: period(&binary.right)? })
            }
            _ => shared(key, &expr, TYPE).map(Self::Shared),
        }
    }

    fn guard(&self, paths: &Paths) -> Option<GuardUse> {
        let source = match self {
            Self::Shared(expr) => Source::Shared((**expr).clone()),
            Self::Own { count, period } => {
                let (root, mut settings) = (&paths.root, Vec::new());
                let (count, period) =
                    (own_count(paths, count, &mut settings), duration::to_code(paths, *period));
                Source::Own { value: code!(#root::RateLimit::new(#count, #period)), settings }
            }
        };
        Some(GuardUse {
            type_name: TYPE,
            source,
            asked: Asked::BeforeAndAfterAttempts,
            part_of: Some(Composite::Limits),
        })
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
