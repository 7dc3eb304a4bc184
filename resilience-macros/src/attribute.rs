//! `#[resilient]`: from a function to the same function with a loop for a body.

use crate::arguments::{self, Parameters};
use crate::expand::{self, Subject};
use crate::function::{self, Function};
use crate::options::Options;
use crate::syntax::{replace_self, verbatim};
use crate::wrappers::{self, AsyncTraitBody};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut function: Function = match syn::parse2(item.clone()) {
        Ok(function) => function,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #item);
        }
    };
    // The function is emitted beside any error, so that its callers and editors keep working.
    let error = add_loop(options, &mut function).err().map(syn::Error::into_compile_error);
    quote!(#error #function)
}

fn add_loop(mut option_tokens: TokenStream, function: &mut Function) -> syn::Result<()> {
    let is_single = function.refuse_second_attribute();
    let Function { signature, block, .. } = function;
    if let Some(renamed) = wrappers::async_trait_self(signature) {
        option_tokens = replace_self(option_tokens, &renamed);
    }
    let (options, parsed) = Options::parse(option_tokens.clone());

    let is_async_trait = wrappers::is_async_trait(signature);
    let AsyncTraitBody { rebindings, output, body } = if is_async_trait {
        let Some(parts) = wrappers::async_trait_body(block) else {
            bail!(
                signature.ident,
                "cannot find the body that `#[async_trait]` wrapped; use `resilience::retry!` \
                 inside it"
            );
        };
        parts
    } else {
        AsyncTraitBody {
            rebindings: Vec::new(),
            output: function::return_type(signature),
            body: block,
        }
    };
    let name = signature.ident.unraw().to_string();
    let is_async = is_async_trait || signature.asyncness.is_some();
    let checked = parsed
        .and(is_single)
        .and_then(|()| function::check(signature, is_async, &output, &options));

    let parameters = Parameters::new(signature, rebindings);
    let plan = match checked.and_then(|()| arguments::plan(parameters, &options, &output, body)) {
        Ok(plan) => plan,
        Err(error) => {
            body.stmts.insert(0, verbatim(expand::stand_ins(&options, option_tokens, &error)));
            return Err(error);
        }
    };
    let subject = Subject {
        default_name: name.to_token_stream(),
        output: Some(output),
        body: body.clone(),
        plan,
    };
    body.stmts = vec![verbatim(expand::retry_loop(&options, subject))];
    Ok(())
}
