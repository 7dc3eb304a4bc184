//! The macros of the `resilience` crate, which documents them. Depend on that crate instead.

/// `quote!` for generated code. Its variables are hidden from the user's, and lints pass it over.
macro_rules! code {
    ($($tokens:tt)*) => {
        quote::quote_spanned!(crate::syntax::hygiene::own_span()=> $($tokens)*)
    };
}

/// `code!` whose errors point at `$span`.
macro_rules! code_at {
    ($span:expr => $($tokens:tt)*) => {
        quote::quote_spanned!(crate::syntax::hygiene::own_span().located_at($span)=> $($tokens)*)
    };
}

/// Returns an error that underlines `$tokens`.
macro_rules! bail {
    ($tokens:expr, $($message:tt)*) => {
        return Err(syn::Error::new_spanned(&$tokens, format!($($message)*)))
    };
}

/// Keeps a visitor out of these nodes. Each visitor gets its own copy of syn's code for every kind of
/// node that it can reach, so this shortens the build of this crate.
macro_rules! skip {
    ($($method:ident: $node:ty),*) => {$(
        fn $method(&mut self, _: $node) {}
    )*};
}

// In the order that data flows: input, options, questions, arguments, plan, expand.
mod arguments;
mod attribute;
mod block;
mod defaults;
mod derive;
mod editor;
mod expand;
mod input;
mod options;
mod paths;
mod plan;
mod questions;
mod syntax;
#[cfg(test)]
mod tests;

use input::fragments::spell_out;
use plan::Form;
use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn resilient(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_with([options, item], |[options, item]| attribute::expand(options, item))
}

#[proc_macro]
pub fn retry(input: TokenStream) -> TokenStream {
    expand_with([input], |[input]| block::expand(input, Form::Call))
}

#[proc_macro]
pub fn retry_stream(input: TokenStream) -> TokenStream {
    expand_with([input], |[input]| block::expand(input, Form::Stream))
}

// `from` and `source` are thiserror's attributes. They are declared here so that they work without it.
#[proc_macro_derive(Classify, attributes(classify, from, source))]
pub fn classify(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn __option_constants(_: TokenStream) -> TokenStream {
    editor::names::constants().into()
}

/// Carries the defaults of an `impl` block to a method that may have our attribute under another name.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn __defaults(_: TokenStream, method: TokenStream) -> TokenStream {
    method
}

fn expand_with<const N: usize>(
    inputs: [TokenStream; N],
    expand: impl FnOnce([proc_macro2::TokenStream; N]) -> proc_macro2::TokenStream,
) -> TokenStream {
    let inputs = inputs.map(|input| spell_out(input.into()));
    editor::adapt(&inputs, || expand(inputs.clone())).into()
}
