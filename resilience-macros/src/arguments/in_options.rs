//! What the user's code in the options does with the arguments.
//!
//! The macro cannot see whether `state(rest = job.tail())` goes on borrowing `job`. This matters when the
//! body also uses a method or a field of a by-value `job`.
//!
//! | The first value | Each attempt gets |
//! |---|---|
//! | visibly borrows: `&job.name`, `iter()` on a standard collection, or a variable whose written type has a `&` or a lifetime | the argument itself, which it cannot consume |
//! | comes from a method named like a view, such as `iter…`, `as_…`, `get` or `last` | a clone if the type is `Clone`, and otherwise the argument itself |
//! | comes from anything else | the value as passed, so `state` must not borrow it |
//!
//! In the second row, the attempt gets the argument itself wherever a clone might not do:
//!
//! - The body may store a borrow in `state`, as `rest = job.tail()` does. A variable with a written type
//!   such as `u32` or `String` cannot hold one.
//! - The type is neither `Sync` nor generic, so `state` may be watching a `Cell` in it.
//! - The return type or the body has an `impl`, the parameter has a `#[cfg]`, or it is a `self` that
//!   keeps its name or that `before_retry` uses.

use super::parameters::Parameter;
use super::types;
use super::usage::{self, Usage};
use crate::options::{Options, Property, Source, StateVariable};
use syn::Expr;

pub fn before_retry(parameters: &[Parameter], options: &Options) -> Vec<Usage> {
    usage::in_expressions(
        parameters,
        options.before_retry.iter().map(|given| given.value.0.to_expr()),
    )
}

/// The code that runs once an attempt has ended.
pub fn after_attempt(parameters: &[Parameter], options: &Options) -> Vec<Usage> {
    let hooks =
        options.written().filter(|option| option.properties.contains(&Property::RunsAfterAttempt));
    let sources = options.guards().flat_map(|(_, guard)| guard.source.into_parts());
    let guards = sources.filter_map(|source| match source {
        Source::Shared(expr) => Some(expr),
        Source::Own { .. } | Source::Rates(_) => None,
    });
    let code = hooks.filter_map(|option| option.value.code()).chain(guards);
    usage::in_expressions(parameters, code)
}

pub fn anywhere(parameters: &[Parameter], options: &Options) -> Vec<Usage> {
    usage::in_expressions(parameters, options.written().filter_map(|option| option.value.code()))
}

/// Whether the values that last for the whole call go on borrowing an argument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StateBorrow {
    /// They do not mention it.
    No,
    Unlikely,
    /// A method's name suggests it, as `iter` does. So does `iterations`.
    Guessed,
    Visible,
}

/// Judges the first values of the `state` variables. The future of `cancel_on` lives as long, and
/// usually borrows.
pub fn state(parameters: &[Parameter], options: &Options) -> Vec<StateBorrow> {
    let mut borrows = vec![StateBorrow::No; parameters.len()];
    let mut note = |expr: Expr, borrow: StateBorrow| {
        let usages = usage::in_expressions(parameters, [expr]);
        for (known, _) in borrows.iter_mut().zip(usages).filter(|(_, usage)| usage.is_used()) {
            *known = borrow.max(*known);
        }
    };
    for StateVariable { ty, initial, .. } in options.state_variables() {
        let borrow = if ty.as_ref().is_some_and(types::may_borrow) {
            StateBorrow::Visible
        } else if usage::seems_to_borrow(initial) {
            StateBorrow::Guessed
        } else {
            StateBorrow::Unlikely
        };
        note(initial.clone(), borrow);
        if let Some(name) = usage::surely_borrowed(initial, parameters) {
            note(syn::parse_quote!(#name), StateBorrow::Visible);
        }
    }
    options.cancel_on.iter().for_each(|given| note(given.value.clone(), StateBorrow::Visible));
    borrows
}
