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

// In the order that data flows: input, options, arguments, plan, expand.
mod arguments;
mod attribute;
mod block;
mod expand;
mod input;
mod options;
mod paths;
mod plan;
mod syntax;
#[cfg(test)]
mod tests;

use input::fragments::parenthesize;
use plan::Form;
use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn resilient(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(parenthesize(options.into()), parenthesize(item.into())).into()
}

#[proc_macro]
pub fn retry(input: TokenStream) -> TokenStream {
    block::expand(parenthesize(input.into()), Form::Call).into()
}

#[proc_macro]
pub fn retry_stream(input: TokenStream) -> TokenStream {
    block::expand(parenthesize(input.into()), Form::Stream).into()
}
