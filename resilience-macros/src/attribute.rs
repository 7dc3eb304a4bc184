//! `#[resilient]`: from a function to the same function with a loop for a body.

use crate::arguments::{self, Parameters};
use crate::async_trait::{self, Parts};
use crate::expand::{self, Subject};
use crate::function::{self, Function};
use crate::options::Options;
use crate::receiver;
use crate::syntax::verbatim;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Signature;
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
    Parts { rebindings, output, body }: Parts<'_>,
) -> syn::Result<()> {
    let (options, parsed) = Options::parse(option_tokens.clone());
    let name = signature.ident.unraw().to_string();
    let is_async = async_trait::has_expanded(signature) || signature.asyncness.is_some();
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
