//! `budget = 10%` and `budget = SHARED`

use super::percentage;
use super::shared::shared;
use crate::options::value::{Asked, GuardUse, Key, Source, Value};
use crate::paths::Paths;
use proc_macro2::Literal;
use syn::Expr;
use syn::parse::ParseStream;

const TYPE: &str = "RetryBudget";

pub enum Budget {
    Shared(Box<Expr>),
    Own { share: f64 },
}

impl Value for Budget {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        key.equals(input)?;
        if let Some(share) = percentage(input, "a budget must be from `0%` to `100%` of calls")? {
            return Ok(Self::Own { share });
        }
        let expr = input.parse().map_err(|error| key.explain(&error))?;
        shared(key, &expr, TYPE).map(Self::Shared)
    }

    fn guard(&self, paths: &Paths) -> Option<GuardUse> {
        let source = match self {
            Self::Shared(expr) => Source::Shared((**expr).clone()),
            Self::Own { share } => {
                let (root, share) = (&paths.root, Literal::f64_suffixed(*share));
                Source::Own { value: code!(#root::RetryBudget::new(#share)), settings: Vec::new() }
            }
        };
        Some(GuardUse { type_name: TYPE, source, asked: Asked::AboutRetries, part_of: None })
    }
}
