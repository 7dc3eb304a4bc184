//! `dependency = SHARED`

use super::shared::constructs;
use crate::options::value::{Key, Step, Value, literal, setting};
use syn::Expr;
use syn::parse::ParseStream;

/// Unlike a guard's, its expression is evaluated once for each call.
pub struct Dependency(pub Expr);

/// A guard that a dependency supplies, unless its option is written.
pub struct Supplied {
    /// Also the name of the method that gives the guard.
    pub option: &'static str,
    pub type_name: &'static str,
    pub steps: &'static [Step],
}

pub const SUPPLIED: [Supplied; 4] = [
    Supplied { option: "breaker", type_name: super::breaker::TYPE, steps: super::breaker::STEPS },
    // A dependency's budget may earn from answers.
    Supplied {
        option: "budget",
        type_name: super::budget::TYPE,
        steps: &[Step::Count, Step::Record, Step::Decide],
    },
    Supplied {
        option: "concurrency",
        type_name: super::concurrency::TYPE,
        steps: super::concurrency::STEPS,
    },
    Supplied { option: "rate", type_name: super::rate::TYPE, steps: super::rate::STEPS },
];

impl Value for Dependency {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let expr = key.expression(input)?;
        if literal(&expr).is_some() {
            bail!(
                expr,
                "this takes a `Dependency`, not its name; keep a `Dependency::new(name, config)` in \
                 a field, and write `{}`",
                key.example
            );
        }
        if let Some(name) =
            ["Dependency", "Dependencies"].iter().find(|name| constructs(&expr, name))
        {
            bail!(
                expr,
                "this makes a new `{name}` for each call, whose guards would never act; keep it in \
                 a field or a `static LazyLock`"
            );
        }
        setting(&expr).map(Self)
    }
}
