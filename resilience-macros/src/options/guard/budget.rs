//! `budget = 10%` and `budget = SHARED`

use super::shared::shared;
use crate::options::units::numeric;
use crate::options::value::{GuardUse, Key, Source, Step, Value};
use crate::paths::Paths;
use proc_macro2::Literal;
use syn::parse::ParseStream;
use syn::{Expr, Lit, Token};

const TYPE: &str = "RetryBudget";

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
            return shared(key, &expr, TYPE).map(Self::Shared);
        }
        let (lit, _): (Lit, Token![%]) = (input.parse()?, input.parse()?);
        let digits = numeric(&lit).filter(|(_, suffix)| suffix.is_empty());
        match digits.and_then(|(digits, _)| digits.parse::<f64>().ok()) {
            Some(percent @ 0.0..=100.0) => Ok(Self::Own { share: percent / 100.0 }),
            _ => bail!(lit, "a budget must be from `0%` to `100%` of calls"),
        }
    }

    fn guard(&self, paths: &Paths) -> Option<GuardUse> {
        let source = match self {
            Self::Shared(expr) => Source::Shared((**expr).clone()),
            Self::Own { share } => {
                let (root, share) = (&paths.root, Literal::f64_suffixed(*share));
                Source::Own { value: code!(#root::RetryBudget::new(#share)), settings: Vec::new() }
            }
        };
        Some(GuardUse { type_name: TYPE, source, steps: &[Step::Count, Step::Decide] })
    }
}
