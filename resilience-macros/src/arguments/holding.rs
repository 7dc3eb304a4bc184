//! How a call holds a setting. Whatever it holds takes room in its future.

use super::parameters::Parameter;
use super::types::Kind;
use crate::syntax::{as_ident, peel, same_name};
use syn::{Expr, UnOp};

#[derive(Clone, Copy)]
pub enum Holding {
    /// The place may move or change while the call runs.
    Copied,
    /// A constant or a `static`.
    Borrowed,
    /// A shared reference among the parameters leads to it, and the future has that already.
    ThroughParameter,
}

pub fn holding_of(expr: &Expr, parameters: &[Parameter]) -> Holding {
    let is_parameter = |name| parameters.iter().any(|parameter| same_name(&parameter.ident, name));
    if matches!(peel(expr), Expr::Path(_)) && !as_ident(expr).is_some_and(is_parameter) {
        Holding::Borrowed
    } else if is_behind_shared_parameter(expr, parameters) {
        Holding::ThroughParameter
    } else {
        Holding::Copied
    }
}

fn is_behind_shared_parameter(expr: &Expr, parameters: &[Parameter]) -> bool {
    let base = match peel(expr) {
        Expr::Field(field) => &field.base,
        Expr::Reference(reference) => &reference.expr,
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => &unary.expr,
        _ => {
            let Some(name) = as_ident(expr) else { return false };
            let named: Vec<_> =
                parameters.iter().filter(|parameter| same_name(&parameter.ident, name)).collect();
            return matches!(named[..], [Parameter { kind: Kind::Copy, declared_mut: None, .. }]);
        }
    };
    is_behind_shared_parameter(base, parameters)
}
