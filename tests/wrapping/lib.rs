//! An attribute that `#[resilient]` has never heard of, and that wraps a body as tracing libraries do.

use proc_macro::TokenStream;
use quote::ToTokens;
use syn::{Expr, ItemFn, Stmt, parse_quote};

#[proc_macro_attribute]
pub fn wrapped(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut function = syn::parse_macro_input!(item as ItemFn);
    let body = function.block.clone();
    if function.sig.asyncness.is_some() {
        function.block = parse_quote!({ ::core::convert::identity(async move { #body }).await });
    } else if let Some(Stmt::Expr(Expr::Call(pin), _)) = function.block.stmts.last_mut() {
        // `#[async_trait]` has left `Box::pin(future)`.
        let future = &mut pin.args[0];
        *future = parse_quote!(async move { #future.await });
    }
    function.into_token_stream().into()
}
