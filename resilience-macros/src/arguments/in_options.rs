//! What the user's code in the options does with the arguments.

use super::usage::{self, Usage};
use crate::options::{Breaker, Budget, Given, Options};
use crate::syntax::peel;
use proc_macro2::Ident;
use syn::Expr;

pub fn repair(names: &[Ident], options: &Options) -> Vec<Usage> {
    usage::in_expressions(names, options.before_retry.iter().map(|given| given.value.0.to_expr()))
}

/// The code that runs once an attempt has ended.
pub fn after_attempt(names: &[Ident], options: &Options) -> Vec<Usage> {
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
    usage::in_expressions(names, code)
}

/// The first values of the `state` variables: all of them, and those that visibly go on borrowing.
pub fn state(names: &[Ident], options: &Options) -> (Vec<Usage>, Vec<Usage>) {
    let all = options.state_variables().map(|variable| variable.initial.clone());
    let borrowing = all.clone().filter(is_borrow);
    (usage::in_expressions(names, all), usage::in_expressions(names, borrowing))
}

fn is_borrow(expr: &Expr) -> bool {
    const PREFIXES: &[&str] =
        &["as_", "iter", "chars", "chunks", "lines", "split", "keys", "values"];
    match peel(expr) {
        Expr::Reference(_) => true,
        Expr::MethodCall(call) => {
            PREFIXES.iter().any(|prefix| call.method.to_string().starts_with(prefix))
        }
        _ => false,
    }
}
