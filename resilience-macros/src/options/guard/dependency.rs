//! `dependency = SHARED`

use super::shared::constructs;
use crate::options::value::{Key, Value, literal, setting};
use syn::Expr;
use syn::parse::ParseStream;

/// Unlike a guard's, its expression is evaluated once for each call.
pub struct Dependency(pub Expr);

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
