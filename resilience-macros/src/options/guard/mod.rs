//! One file for each guard. It parses the guard's option, and says how a call uses the guard.

pub mod breaker;
pub mod budget;
pub mod concurrency;
pub mod dependency;
pub mod rate;
mod shared;
pub mod when_open;

use super::units::numeric;
use super::value::Number;
use crate::paths::Paths;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Expr, Lit, Token};

/// A count within a guard of the function's own. One that is no literal is added to `settings`.
fn own_count(paths: &Paths, count: &Number<u32>, settings: &mut Vec<Expr>) -> TokenStream {
    let private = &paths.private;
    match count {
        Number::Literal(count) => count.to_token_stream(),
        Number::Expr(expr) => {
            settings.push((**expr).clone());
            code!(#private::count(#expr))
        }
    }
}

/// Reads `10%` as a share of 1, if that is what comes next.
pub(super) fn percentage(input: ParseStream<'_>, rule: &str) -> syn::Result<Option<f64>> {
    let ahead = input.fork();
    if !(ahead.parse::<Lit>().is_ok() && ahead.peek(Token![%])) {
        return Ok(None);
    }
    let (lit, _): (Lit, Token![%]) = (input.parse()?, input.parse()?);
    let digits = numeric(&lit).filter(|(_, suffix)| suffix.is_empty());
    match digits.and_then(|(digits, _)| digits.parse::<f64>().ok()) {
        Some(percent @ 0.0..=100.0) => Ok(Some(percent / 100.0)),
        _ => bail!(lit, "{rule}"),
    }
}
