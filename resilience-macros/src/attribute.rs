//! `#[resilient]`: from a function to the same function with a loop for a body.

use crate::editor::cursor;
use crate::expand;
use crate::input::async_trait::{self, Parts};
use crate::input::function::{self, Function};
use crate::options::Options;
use crate::plan::Plan;
use crate::syntax::{receiver, verbatim};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Signature;

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut function: Function = match syn::parse2(item.clone()) {
        Ok(function) => function,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #item);
        }
    };
    // The function is emitted beside any error, so that its callers and editors keep working.
    let error = rewrite(options, &mut function).err().map(syn::Error::into_compile_error);
    quote!(#error #function)
}

fn rewrite(mut options: TokenStream, function: &mut Function) -> syn::Result<()> {
    let is_single = function.refuse_second_attribute();
    let Function { signature, block, .. } = function;
    if !async_trait::has_expanded(signature) {
        let output = function::return_type(signature);
        let parts = Parts { rebindings: Vec::new(), output, body: block };
        return add_loop(options, is_single, signature, parts);
    }
    if let Some(renamed) = async_trait::renamed_self(signature) {
        options = receiver::rename(options, &renamed);
    }
    match async_trait::with_parts(block, |parts| add_loop(options, is_single, signature, parts)) {
        Some(outcome) => outcome,
        None => bail!(
            signature.ident,
            "cannot find the body that `#[async_trait]` wrapped; use `resilience::retry!` inside it"
        ),
    }
}

fn add_loop(
    option_tokens: TokenStream,
    is_single: syn::Result<()>,
    signature: &mut Signature,
    mut parts: Parts<'_>,
) -> syn::Result<()> {
    let (option_tokens, being_typed) = cursor::take_from_name(option_tokens);
    let (mut options, parsed) = Options::parse(option_tokens.clone());
    options.being_typed = being_typed;
    match parsed.and(is_single).and_then(|()| Plan::for_function(&options, signature, &mut parts)) {
        Ok(plan) => {
            parts.body.stmts = vec![verbatim(expand::retry_loop(plan))];
            Ok(())
        }
        Err(error) => {
            parts
                .body
                .stmts
                .insert(0, verbatim(expand::stand_ins(&options, option_tokens, &error)));
            Err(error)
        }
    }
}
