//! Decides what each attempt gets of each argument.

mod in_options;
mod names;
mod parameters;
mod types;
mod usage;

pub use parameters::Parameters;

use crate::options::{Given, Names, Options};
use crate::syntax::same_name;
use crate::wrappers::{self, Moves};
use parameters::Parameter;
use proc_macro2::Ident;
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
    pub attributes: Vec<Attribute>,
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
    /// A `&mut self` that the body might move. It is reborrowed at each such use, and keeps its name.
    ReborrowAtUses,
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
    names::check(&list, options)?;

    let names: Vec<_> = list.iter().map(|parameter| parameter.ident.clone()).collect();
    let in_body = usage::in_block(&names, wrappers::instrumented(body, Moves::Remove));
    let span_fields = wrappers::is_instrumented(body).then(|| body.to_token_stream());
    let in_span = usage::mentions(&names, span_fields.unwrap_or_default());
    let in_repair = in_options::repair(&names, options);
    let (in_state, borrowed_by_state) = in_options::state(&names, options);
    let after_attempt = in_options::after_attempt(&names, options);
    let returns_borrow = types::may_borrow(output);

    let mut arguments = Vec::new();
    for (index, parameter) in list.into_iter().enumerate() {
        let mut usage = in_body[index];
        if in_span[index] || in_repair[index].is_used() {
            usage.extent = usage.extent.max(Extent::Borrowed);
        }
        usage.is_assigned |= in_repair[index].is_assigned || after_attempt[index].is_assigned;
        let needs_value_back = !options.never_retries() || after_attempt[index].is_used();
        let choice = choice(&parameter, options)?;
        let is_shared_with_state = match usage.extent {
            Extent::Borrowed => in_state[index].is_used(),
            Extent::Unclear => borrowed_by_state[index].is_used(),
            _ => false,
        };
        let handling = match parameter.kind {
            // While the state borrows it, it can be neither replaced nor borrowed uniquely.
            _ if is_shared_with_state && choice != Choice::Fresh => None,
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
            use Handling::{LendTarget, Reborrow, ReborrowAtUses};
            if !matches!(handling, LendTarget | Reborrow | ReborrowAtUses) {
                parameters.make_mutable(&parameter.ident);
            }
            let Parameter { ident, name, declared_mut, attributes, .. } = parameter;
            arguments.push(Argument { ident, name, declared_mut, attributes, handling });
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
                attributes: Vec::new(),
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
        (Kind::Pinned, _) if !needs_value_back => Handling::Lend,
        (Kind::Pinned, Choice::Keep) if is_mut && usage.is_assigned => Handling::Lend,
        (Kind::Pinned, _) if usage.extent > Extent::Borrowed && can_rebind => Handling::Repin,
        (Kind::Pinned, _) => Handling::Lend,
        (Kind::Unique, Choice::Fresh) => Handling::Reborrow,
        (Kind::Unique, _) if is_mut => Handling::Lend,
        (Kind::Unique, _) if usage.extent < Extent::Escapes => Handling::LendTarget,
        (Kind::Unique, _) if parameter.ident != "self" => Handling::Reborrow,
        (Kind::Unique, _) if usage.is_captured && can_rebind => Handling::Reborrow,
        (Kind::Unique, _) => Handling::ReborrowAtUses,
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
