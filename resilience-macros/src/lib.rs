//! The macros of the `resilience` crate, which documents them. Depend on that crate instead.

/// `quote!` for generated code. Its variables are hidden from the user's, and lints pass it over.
macro_rules! code {
    ($($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*)
    };
}

/// `code!` whose errors point at `$span`.
macro_rules! code_at {
    ($span:expr => $($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site().located_at($span)=> $($tokens)*)
    };
}

/// Returns an error that underlines `$tokens`.
macro_rules! bail {
    ($tokens:expr, $($message:tt)*) => {
        return Err(syn::Error::new_spanned(&$tokens, format!($($message)*)))
    };
}

mod arguments;
mod async_trait;
mod attribute;
mod block;
mod expand;
mod fragments;
mod function;
mod known_macros;
mod options;
mod receiver;
mod syntax;
mod wrappers;

use fragments::parenthesize;
use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn resilient(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(parenthesize(options.into()), parenthesize(item.into())).into()
}

#[proc_macro]
pub fn retry(input: TokenStream) -> TokenStream {
    block::expand(parenthesize(input.into())).into()
}
