//! Whether a function can be retried under its options.

use super::Form;
use crate::options::{Options, Property, StateVariable};
use crate::syntax::{is_word, leaves, peel_type};
use proc_macro2::Span;
use quote::ToTokens;
use syn::{Signature, Type};

pub fn check_form(options: &Options, form: Form) -> syn::Result<()> {
    // rustc advises this `mut` where the block changes its clone through a method.
    let written_mut = options.state_variables().find(|variable| variable.written_mut.is_some());
    if let Some(StateVariable { written_mut, name, .. }) =
        written_mut.filter(|_| form == Form::Stream)
    {
        bail!(
            written_mut,
            "only hooks can change a stream's `state`, since each run of its block gets a clone; remove \
             `mut`, and change `{name}` in `on_item` or `before_retry`"
        );
    }
    if form == Form::Stream {
        options.refuse(|property| match property {
            Property::CannotStream(why) => Some(why),
            _ => None,
        })?;
    }
    match (form, &options.on_item, &options.on_break) {
        (Form::Stream, None, None) => Err(syn::Error::new(
            Span::call_site(),
            "a stream that is opened again repeats its items, unless the block knows where to resume; note that \
             in `on_item`, or write `on_break = give_up` to end at a break after the first item, or `on_break = \
             reopen` if repeats do no harm",
        )),
        (Form::Call, Some(hook), _) => {
            bail!(hook.key, "only `retry_stream!` has items; use `on_success` for a call's result")
        }
        (Form::Call, _, Some(option)) => {
            bail!(option.key, "only a `retry_stream!` can break; remove `on_break`")
        }
        _ => Ok(()),
    }
}

/// Checks that the function is of the kind that the options are for.
///
/// `is_async` and `output` are as the user wrote them, before any `#[async_trait]`.
pub fn check(
    signature: &Signature,
    is_async: bool,
    output: &Type,
    options: &Options,
) -> syn::Result<()> {
    if let Some(token) = signature.constness {
        bail!(token, "a `const fn` cannot wait and retry; remove `const`");
    }
    match (is_async, &options.blocking) {
        (true, Some(blocking)) => {
            bail!(
                blocking.key,
                "`blocking` would put the executor's thread to sleep; remove it from this `async \
                 fn`"
            )
        }
        (false, _) if is_future(output, options) => bail!(
            output,
            "this function returns a future, so its work runs outside the loop; make it an `async \
             fn`, or put `resilience::retry!` around its `async` block"
        ),
        (false, None) => bail!(
            signature.fn_token,
            "this function is not async; make it an `async fn`, or add `blocking` to the options \
             to sleep the thread between attempts"
        ),
        _ => {}
    }
    if let Some(option) = options.first_that(Property::MakesErrors).filter(|_| is_no_result(output))
    {
        bail!(
            output,
            "`{option}` can end the call with an error, which this type cannot hold; return a `Result`, or \
             remove `{option}`"
        );
    }
    match peel_type(output) {
        Type::Never(_) => bail!(
            output,
            "this function never returns, so there is no failure to retry; return a `Result`"
        ),
        Type::Tuple(unit) if unit.elems.is_empty() && options.retry_if.is_none() => {
            bail!(output, "this function returns nothing, so it cannot fail; return a `Result`")
        }
        _ => Ok(()),
    }
}

/// Only for the types that `retry_if` is often used with. Any other name may be an alias.
fn is_no_result(output: &Type) -> bool {
    let Type::Path(path) = peel_type(output) else { return false };
    let is_bare = path.path.segments.len() == 1;
    path.path
        .segments
        .last()
        .is_some_and(|last| is_bare && (last.ident == "Option" || last.ident == "bool"))
}

fn is_future(output: &Type, options: &Options) -> bool {
    // Under these two options any type can be retried, also one that merely has the word in its name.
    let name_is_enough = !options.is_blocking() || options.retry_if.is_none();
    let mentions_future = || {
        let tokens = leaves(output.to_token_stream());
        tokens.iter().any(|token| is_word(token, "Future") || is_word(token, "IntoFuture"))
    };
    match peel_type(output) {
        Type::ImplTrait(_) => mentions_future(),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| {
            (name_is_enough && last.ident.to_string().ends_with("Future"))
                || last.ident.to_string().ends_with("BoxFuture")
                || ((last.ident == "Pin" || last.ident == "Box") && mentions_future())
        }),
        _ => false,
    }
}
