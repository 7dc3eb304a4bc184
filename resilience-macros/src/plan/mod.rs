//! Checks the code against its options. Writing the loop for a `Plan` cannot fail.

mod shape;

use crate::arguments::{self, Argument, Holding, Parameters};
use crate::editor;
use crate::input::async_recursion;
use crate::input::async_trait::{self, Parts};
use crate::options::Options;
use crate::questions::{self, Function, Recursion, Surroundings};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Block, Safety, Signature, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A function or a `retry!` block.
    Call,
    Stream,
}

pub struct Plan<'a> {
    pub options: &'a Options,
    /// The call's name, unless the options give one.
    pub default_name: TokenStream,
    pub is_method: bool,
    /// The declared return type. A `retry!` block has none.
    pub output: Option<Type>,
    pub body: Block,
    pub arguments: Vec<Argument>,
    pub policy_holding: Holding,
}

impl<'a> Plan<'a> {
    /// Also gives the parameters the `mut` that the plan needs.
    pub fn for_function(
        options: &'a Options,
        signature: &mut Signature,
        Parts { rebindings, output, body }: &mut Parts<'_>,
        recursion: Recursion,
    ) -> syn::Result<Self> {
        let is_async = async_trait::has_expanded(signature)
            || async_recursion::has_expanded(signature)
            || signature.asyncness.is_some();
        shape::check_form(options, Form::Call)?;
        options.check_settings_of_function()?;
        shape::check(signature, is_async, output, options)?;
        let default_name = signature.ident.unraw().to_string().into_token_stream();
        let is_method = signature.receiver().is_some();
        // An `unsafe fn` could name a `static mut`, which may change under a borrow.
        let is_safe = !matches!(signature.safety, Safety::Unsafe(_));
        let (name, generics, inputs) =
            (&signature.ident.clone(), &signature.generics.clone(), signature.inputs.len());
        let parameters = Parameters::new(signature, std::mem::take(rebindings));
        let list = parameters.list();
        let policy = options.policy.as_ref().map(|given| &given.value).filter(|_| is_safe);
        let policy_holding =
            policy.map_or(Holding::Copied, |policy| arguments::holding_of(policy, &list));
        // An editor checks no borrows, and would take a clone for another variable.
        let arguments = match editor::is_expanding() {
            true => Vec::new(),
            false => {
                arguments::check_names(&list, options)?;
                let function =
                    Some(Function { name, generics, parameters: &list, inputs, recursion });
                questions::check(body, &Surroundings { options, form: Form::Call, function })?;
                arguments::plan(parameters, &list, options, output, body)?
            }
        };
        Ok(Self {
            options,
            default_name,
            is_method,
            output: Some(output.clone()),
            body: body.clone(),
            arguments,
            policy_holding,
        })
    }

    pub fn for_block(options: &'a Options, body: &Block, form: Form) -> syn::Result<Self> {
        shape::check_form(options, form)?;
        options.check_dependency()?;
        let default_name = code!(::core::module_path!());
        let arguments = match editor::is_expanding() {
            true => Vec::new(),
            false => {
                questions::check(body, &Surroundings { options, form, function: None })?;
                arguments::plan_block(options)?
            }
        };
        Ok(Self {
            options,
            default_name,
            is_method: false,
            output: None,
            body: body.clone(),
            arguments,
            policy_holding: Holding::Copied,
        })
    }
}
