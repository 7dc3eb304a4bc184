//! Decides what each attempt gets of each argument.

mod parameters;
mod types;
mod usage;

pub use parameters::Parameters;

use crate::options::{Breaker, Budget, DurationValue, Given, Names, Number, Options};
use crate::syntax::same_name;
use crate::wrappers::{self, Moves};
use parameters::Parameter;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Attribute, Block, Token, Type};
use types::Kind;
use usage::{Extent, Usage};

/// An argument that needs generated code.
pub struct Argument {
    pub ident: Ident,
    /// As the user knows it: `self`, even where `#[async_trait]` has renamed it.
    pub name: String,
    pub declared_mut: Option<Token![mut]>,
    pub cfgs: Vec<Attribute>,
    pub handling: Handling,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Handling {
    /// Every attempt uses the one value.
    Lend,
    /// A `&mut T` that the body only uses in place.
    LendTarget,
    /// A `&mut T` that the body might move.
    Reborrow,
    /// A `Pin<&mut T>` that the body might move.
    Repin,
    /// The attempt takes the value, and a spare clone replaces it.
    Clone(CloneReason),
    /// The syntax does not show whether the body consumes it, so its type decides.
    CloneOrLend,
    /// In `retry!`, a variable from around the block that each attempt clones.
    CloneSurrounding,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CloneReason {
    TypeIsClone,
    Consumed,
    Fresh,
}

/// Plans the arguments of a function, and adds the `mut` that the plan needs to its parameters.
pub fn plan(
    mut parameters: Parameters<'_>,
    options: &Options,
    output: &Type,
    body: &mut Block,
) -> syn::Result<Vec<Argument>> {
    let list = parameters.list();
    check_names(&list, options)?;

    let names: Vec<_> = list.iter().map(|parameter| parameter.ident.clone()).collect();
    let in_body = usage::in_block(&names, wrappers::instrumented(body, Moves::Remove));
    let mut around_body = options
        .before_retry
        .iter()
        .map(|given| given.value.0.to_token_stream())
        .collect::<TokenStream>();
    if wrappers::is_instrumented(body) {
        body.to_tokens(&mut around_body);
    }
    let around_body = usage::mentions(&names, around_body);
    let in_state = usage::mentions(&names, state_tokens(options));
    let after_attempt = usage::mentions(&names, tokens_after_attempt(options));
    let returns_borrow = types::may_borrow(output);

    let mut arguments = Vec::new();
    for (index, parameter) in list.into_iter().enumerate() {
        let mut usage = in_body[index];
        if around_body[index] {
            usage.extent = usage.extent.max(Extent::Borrowed);
        }
        let needs_value_back = !options.never_retries() || after_attempt[index];
        let choice = choice(&parameter, options)?;
        let handling = match parameter.kind {
            // A borrow that outlives the attempt cannot be a unique one.
            _ if in_state[index] && usage.extent == Extent::Borrowed && choice != Choice::Fresh => {
                None
            }
            Kind::Unique
                if returns_borrow
                    && usage.extent < Extent::Escapes
                    && parameter.declared_mut.is_none() =>
            {
                None
            }
            _ => handling(&parameter, usage, choice, needs_value_back),
        };
        // Only an `async` block has a reason to hold what it lends.
        let is_needed = |handling: &Handling| {
            !(options.is_blocking() && matches!(handling, Handling::Lend | Handling::LendTarget))
        };
        if let Some(handling) = handling.filter(is_needed) {
            if !matches!(handling, Handling::LendTarget | Handling::Reborrow) {
                parameters.make_mutable(&parameter.ident);
            }
            let Parameter { ident, name, declared_mut, cfgs, .. } = parameter;
            arguments.push(Argument { ident, name, declared_mut, cfgs, handling });
        }
    }
    Ok(arguments)
}

/// Plans a `retry!` block. It borrows its surroundings, which is all that `keep` asks for.
pub fn plan_block(options: &Options) -> syn::Result<Vec<Argument>> {
    let fresh = options.fresh.iter().flat_map(|given| &given.value.0);
    fresh
        .map(|ident| {
            if ident == "self" {
                bail!(
                    ident,
                    "`retry!` cannot give a block another `self`; clone it inside the block"
                );
            }
            let (name, handling) = (ident.to_string(), Handling::CloneSurrounding);
            Ok(Argument {
                ident: ident.clone(),
                name,
                declared_mut: None,
                cfgs: Vec::new(),
                handling,
            })
        })
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Unstated,
    Keep,
    Fresh,
}

/// Whether changes to the parameter start over or carry on. Asks, where both are plausible.
fn choice(parameter: &Parameter, options: &Options) -> syn::Result<Choice> {
    let find = |list: &'_ Option<Given<Names>>| {
        list.as_ref()?.value.0.iter().find(|name| same_name(name, &parameter.ident)).cloned()
    };
    let Parameter { name, ident, .. } = parameter;
    if let Some(written) = find(&options.fresh) {
        if matches!(parameter.kind, Kind::Unique | Kind::Pinned) && parameter.declared_mut.is_none()
            || parameter.is_ref_mut
        {
            bail!(
                written,
                "`fresh` cannot undo changes made through the reference `{name}`; remove it, and \
                 clone in the body what must start over"
            );
        }
        return Ok(Choice::Fresh);
    }
    if find(&options.keep).is_some() {
        return Ok(Choice::Keep);
    }
    match parameter.declared_mut {
        Some(_) if parameter.kind == Kind::Pinned => Ok(Choice::Unstated),
        Some(_) if options.never_retries() => Ok(Choice::Keep),
        Some(token) => bail!(
            quote::quote!(#token #ident),
            "should a retry see the changes to `{name}`? Add `fresh({name})` to start over from \
             the value as passed, or `keep({name})` to carry on"
        ),
        None => Ok(Choice::Unstated),
    }
}

fn handling(
    parameter: &Parameter,
    usage: Usage,
    choice: Choice,
    needs_value_back: bool,
) -> Option<Handling> {
    // Moving `self` out of the way means renaming it, which a format string would not follow.
    let can_rebind = parameter.ident != "self" || !usage.in_format_string;
    let is_mut = parameter.declared_mut.is_some() && !parameter.is_ref_mut;
    Some(match (parameter.kind, choice) {
        _ if usage.extent == Extent::Unused => return None,
        (Kind::Pinned, Choice::Keep) if is_mut && usage.is_assigned => Handling::Lend,
        (Kind::Pinned, _) if usage.extent > Extent::Borrowed && can_rebind => Handling::Repin,
        (Kind::Pinned, _) => Handling::Lend,
        (Kind::Unique, Choice::Fresh) => Handling::Reborrow,
        (Kind::Unique, _) if is_mut => Handling::Lend,
        (Kind::Unique, _) if usage.extent >= Extent::Escapes && can_rebind => Handling::Reborrow,
        (Kind::Unique, _) => Handling::LendTarget,
        (Kind::Copy, _) if !(is_mut && choice == Choice::Fresh) => return None,
        // Left as it is, so that rustc asks for the missing `mut`.
        _ if usage.is_assigned && !is_mut => return None,
        (_, Choice::Keep) => Handling::Lend,
        _ if !needs_value_back => Handling::Lend,
        (_, Choice::Fresh) => Handling::Clone(CloneReason::Fresh),
        _ if usage.extent == Extent::Borrowed => Handling::Lend,
        (Kind::Clone, _) => Handling::Clone(CloneReason::TypeIsClone),
        (Kind::Owned, _) if usage.extent == Extent::Consumed => {
            Handling::Clone(CloneReason::Consumed)
        }
        _ => Handling::CloneOrLend,
    })
}

fn check_names(parameters: &[Parameter], options: &Options) -> syn::Result<()> {
    let is_parameter =
        |name: &Ident| parameters.iter().any(|parameter| same_name(&parameter.ident, name));
    if let Some(name) = options.named_parameters().find(|name| !is_parameter(name)) {
        let all: Vec<_> =
            parameters.iter().map(|parameter| format!("`{}`", parameter.name)).collect();
        let advice = if all.is_empty() {
            "it has none".to_owned()
        } else {
            format!("it has {}", all.join(", "))
        };
        bail!(name, "`{name}` is not a parameter of this function; {advice}");
    }
    if let Some(name) = options.variables().find(|name| is_parameter(name)) {
        bail!(name, "this would hide the parameter `{name}`; choose another name");
    }

    if let Some(Given { value: Breaker::Own { failures, open_for }, key }) = &options.breaker {
        let mut settings = TokenStream::new();
        if let Number::Expr(expr) = failures {
            expr.to_tokens(&mut settings);
        }
        if let DurationValue::Expr(expr) = open_for {
            expr.to_tokens(&mut settings);
        }
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.ident.clone()).collect();
        if let Some(index) =
            usage::mentions(&names, settings).iter().position(|mentioned| *mentioned)
        {
            let name = &parameters[index].name;
            bail!(
                key,
                "this one breaker serves every call, so it cannot depend on `{name}`; keep a \
                 `CircuitBreaker` in a field and write `breaker = self.breaker`"
            );
        }
    }
    Ok(())
}

fn state_tokens(options: &Options) -> TokenStream {
    let variables = options.state.iter().flat_map(|given| &given.value.0);
    variables.map(|variable| variable.initial.to_token_stream()).collect()
}

/// The user's code that runs once an attempt has ended. It matters only under `retries = 0`, where
/// nothing else needs the arguments back.
fn tokens_after_attempt(options: &Options) -> TokenStream {
    let mut tokens = TokenStream::new();
    if !options.never_retries() {
        return tokens;
    }
    let unary = [
        &options.retry_on,
        &options.retry_if,
        &options.on_success,
        &options.on_circuit,
        &options.into_error,
    ];
    let binary = [&options.on_failure, &options.on_retry, &options.on_give_up];
    let callables = (unary.into_iter().flatten().map(|given| &given.value.0))
        .chain(binary.into_iter().flatten().map(|given| &given.value.0))
        .chain(options.fallback.iter().map(|given| &given.value.0));
    tokens.extend(callables.map(ToTokens::to_token_stream));
    tokens.extend(options.stop_on.iter().map(|given| given.value.to_token_stream()));
    if let Some(Given { value: Breaker::Shared(expr), .. }) = &options.breaker {
        expr.to_tokens(&mut tokens);
    }
    if let Some(Given { value: Budget::Shared(expr), .. }) = &options.budget {
        expr.to_tokens(&mut tokens);
    }
    tokens
}
