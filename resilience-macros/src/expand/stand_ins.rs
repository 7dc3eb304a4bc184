//! Declares the options' variables when there is no loop, so that the body still compiles beside
//! the one error.

use super::Paths;
use crate::options::{Options, StateVariable};
use crate::syntax::{is_punct, is_word};
use proc_macro2::{TokenStream, TokenTree};
use syn::Error;

pub fn stand_ins(options: &Options, option_tokens: TokenStream, error: &Error) -> TokenStream {
    let root = Paths::new(options).root;
    let attempt = options.attempt.iter().map(|given| &given.value.0);
    let key = options.idempotency_key.iter().map(|given| &given.value.0);
    let state = match options.state {
        Some(_) => state(options),
        None => malformed_state(option_tokens, error),
    };
    let names = options.variables();
    code! {
        #(let #attempt: ::core::primitive::u32 = 1;)*
        #(let #key = #root::IdempotencyKey::random();)*
        #state
        #(let _ = &#names;)*
    }
}

pub fn state(options: &Options) -> TokenStream {
    let declare = |variable: &StateVariable| {
        let (name, ty, initial) = (&variable.name, variable.ty.iter(), &variable.initial);
        code!(let mut #name #(: #ty)* = #initial;)
    };
    options.state_variables().map(declare).collect()
}

/// Declares the names in a `state(...)` that did not parse. Their value is the error, whose type
/// suits every use, and which rustc shows only once.
fn malformed_state(option_tokens: TokenStream, error: &Error) -> TokenStream {
    let tokens: Vec<_> = option_tokens.into_iter().collect();
    let list = tokens.windows(2).find_map(|pair| match &pair[1] {
        TokenTree::Group(list) if is_word(&pair[0], "state") => {
            Some(list.stream().into_iter().collect::<Vec<_>>())
        }
        _ => None,
    });
    let entries = list.iter().flat_map(|list| list.split(|token| is_punct(token, ',')));
    let names =
        entries.filter_map(|entry| syn::parse2::<syn::Ident>(entry.first()?.clone().into()).ok());
    let error = error.into_iter().next().map(Error::into_compile_error);
    code!(#(let mut #names = #error;)*)
}
