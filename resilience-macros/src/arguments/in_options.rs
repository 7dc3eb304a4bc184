//! What the user's code in the options does with the arguments.

use super::parameters::Parameter;
use super::types;
use super::usage::{self, Usage};
use crate::options::{Options, Property, Source, StateVariable};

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
    let guards = options.guards().filter_map(|(_, guard)| match guard.source {
        Source::Shared(expr) => Some(expr),
        Source::Own { .. } => None,
    });
    let code = hooks.filter_map(|option| option.value.code()).chain(guards);
    usage::in_expressions(parameters, code)
}

pub fn anywhere(parameters: &[Parameter], options: &Options) -> Vec<Usage> {
    usage::in_expressions(parameters, options.written().filter_map(|option| option.value.code()))
}

/// The first values of the `state` variables: all of them, and those that visibly go on borrowing.
/// The future of `cancel_on` lives as long, and usually borrows.
pub fn state(parameters: &[Parameter], options: &Options) -> (Vec<Usage>, Vec<Usage>) {
    let borrows = |variable: &&StateVariable| {
        variable.ty.as_ref().is_some_and(types::may_borrow) || usage::is_borrow(&variable.initial)
    };
    let initial = |variable: &StateVariable| variable.initial.clone();
    let all = options.state_variables();
    let signal = options.cancel_on.iter().map(|given| given.value.clone());
    (
        usage::in_expressions(parameters, all.clone().map(initial).chain(signal.clone())),
        usage::in_expressions(parameters, all.filter(borrows).map(initial).chain(signal)),
    )
}
