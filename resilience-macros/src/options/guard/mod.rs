//! One file for each guard. It parses the guard's option, and says which steps the guard is lent to.

pub mod breaker;
pub mod budget;
pub mod concurrency;
pub mod rate;
mod shared;

use super::value::Number;
use crate::paths::Paths;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Expr;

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
