//! `concurrency = 20`, `concurrency = adaptive` and `concurrency = SHARED`

use super::shared::shared;
use crate::options::value::{Asked, Composite, GuardUse, Key, Number, Source, Value};
use crate::paths::Paths;
use crate::syntax::{as_ident, peel};
use proc_macro2::Literal;
use syn::Expr;
use syn::parse::ParseStream;

const TYPE: &str = "ConcurrencyLimit";

pub enum Concurrency {
    Shared(Box<Expr>),
    Fixed(u32),
    Adaptive,
}

impl Value for Concurrency {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let expr = key.expression(input)?;
        let is_adaptive = |expr: &Expr| as_ident(expr).is_some_and(|word| word == "adaptive");
        match peel(&expr) {
            word if is_adaptive(word) => return Ok(Self::Adaptive),
            Expr::Call(call) if is_adaptive(&call.func) => bail!(
                expr,
                "`adaptive` takes no settings; for bounds, share a \
                 `ConcurrencyLimit::adaptive().between(min, max)`"
            ),
            Expr::Binary(_) => bail!(
                expr,
                "`concurrency` takes a plain number of attempts at once; to compute it, share a \
                 `ConcurrencyLimit::new(n)`, and for attempts in a period, write `rate = 100/s`"
            ),
            _ => {}
        }
        let rule = "`concurrency` must be a whole number from 1 to 4294967295, `adaptive` without \
                    quotes, or a shared `ConcurrencyLimit`";
        match Number::read(&expr, |limit| *limit > 0, rule)? {
            Number::Literal(limit) => Ok(Self::Fixed(limit)),
            Number::Expr(_) => shared(key, &expr, TYPE).map(Self::Shared),
        }
    }

    fn guard(&self, paths: &Paths) -> Option<GuardUse> {
        let root = &paths.root;
        let own = |value| Source::Own {
            value: code!(#root::ConcurrencyLimit::#value),
            settings: Vec::new(),
        };
        let source = match self {
            Self::Shared(expr) => Source::Shared((**expr).clone()),
            Self::Adaptive => own(code!(adaptive())),
            Self::Fixed(limit) => {
                let limit = Literal::u32_unsuffixed(*limit);
                own(code!(new(#limit)))
            }
        };
        Some(GuardUse {
            type_name: TYPE,
            source,
            asked: Asked::BeforeAttempts,
            part_of: Some(Composite::Limits),
        })
    }
}
