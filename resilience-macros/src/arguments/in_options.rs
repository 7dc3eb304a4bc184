//! What the user's code in the options does with the arguments.

use super::parameters::Parameter;
use super::types;
use super::usage::{self, Usage};
use crate::options::{Breaker, Budget, Given, Options, StateVariable};

pub fn repair(parameters: &[Parameter], options: &Options) -> Vec<Usage> {
    usage::in_expressions(
        parameters,
        options.before_retry.iter().map(|given| given.value.0.to_expr()),
    )
}

/// The code that runs once an attempt has ended.
pub fn after_attempt(parameters: &[Parameter], options: &Options) -> Vec<Usage> {
    let Options { retry_on, retry_if, on_success, on_circuit, into_error, .. } = options;
    let unary = [retry_on, retry_if, on_success, on_circuit, into_error].into_iter().flatten();
    let binary =
        [&options.on_failure, &options.on_retry, &options.on_give_up].into_iter().flatten();
    let mut code: Vec<_> = unary.map(|given| given.value.0.to_expr()).collect();
    code.extend(binary.map(|given| given.value.0.to_expr()));
    code.extend(options.fallback.iter().map(|given| given.value.0.to_expr()));
    code.extend(options.stop_on.iter().map(|given| given.value.clone()));
    if let Some(Given { value: Breaker::Shared(expr), .. }) = &options.breaker {
        code.push((**expr).clone());
    }
    if let Some(Given { value: Budget::Shared(expr), .. }) = &options.budget {
        code.push((**expr).clone());
    }
    usage::in_expressions(parameters, code)
}

/// The first values of the `state` variables: all of them, and those that visibly go on borrowing.
pub fn state(parameters: &[Parameter], options: &Options) -> (Vec<Usage>, Vec<Usage>) {
    let borrows = |variable: &&StateVariable| {
        variable.ty.as_ref().is_some_and(types::may_borrow) || usage::is_borrow(&variable.initial)
    };
    let initial = |variable: &StateVariable| variable.initial.clone();
    let all = options.state_variables();
    (
        usage::in_expressions(parameters, all.clone().map(initial)),
        usage::in_expressions(parameters, all.filter(borrows).map(initial)),
    )
}
