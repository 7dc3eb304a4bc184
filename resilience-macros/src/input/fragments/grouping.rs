//! Which expressions, patterns and types come apart without parentheses.

use super::site::{Site, is_group};
use crate::syntax::{is_punct, is_word, leaves};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Expr, MacroDelimiter, Pat, Type};

/// Parentheses suit an expression, a pattern and a type alike, so the tokens may be any of them.
pub fn needs_parentheses(content: &TokenStream, site: &Site<'_>) -> bool {
    expression(content.clone()).is_some_and(|expr| expression_comes_apart(&expr, content, site))
        || pattern_comes_apart(content, site)
        || type_comes_apart(content, site)
}

/// Whether the tokens around a fragment could bind more tightly than its own operator.
pub fn is_loose_operator(content: TokenStream, site: &Site<'_>) -> bool {
    expression(content).is_some_and(|expr| operator_comes_apart(&expr, site))
}

/// A fragment that one macro has handed to another may be in several groups.
pub fn expression(content: TokenStream) -> Option<Expr> {
    let mut expr = syn::parse2(content).ok()?;
    while let Expr::Group(group) = expr {
        expr = *group.expr;
    }
    Some(expr)
}

fn operator_comes_apart(expr: &Expr, site: &Site<'_>) -> bool {
    match expr {
        // In `rest @ ..`, parentheses would make a tuple.
        Expr::Range(range) if range.start.is_none() && range.end.is_none() && site.follows("@") => {
            false
        }
        Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::Range(_) => !site.is_alone(),
        Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_) => site.has_suffix(),
        _ => false,
    }
}

fn expression_comes_apart(expr: &Expr, content: &TokenStream, site: &Site<'_>) -> bool {
    if is_block_like(expr) {
        // The label would become that of the `break`.
        let has_label = leaves(content.clone()).first().is_some_and(|first| is_punct(first, '\''));
        return has_label && site.follows_word("break");
    }
    let for_its_kind = match expr {
        // `name = value` may be a `meta` fragment for another macro's rule.
        Expr::Assign(_) => !site.is_alone() && !site.follows("=>") && !site.follows(":"),
        Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => !site.is_last(),
        // It would become a method call.
        Expr::Field(_) | Expr::Await(_) => site.is_followed_by_group(Delimiter::Parenthesis),
        _ => operator_comes_apart(expr, site),
    };
    for_its_kind
        // A statement or an arm that starts with a block ends with that block.
        || is_block_like(leftmost(expr))
        || (site.may_be_in_condition() && has_bare_braces(content.clone()))
}

/// Whether it is a whole statement even without a semicolon.
pub fn is_block_like(expr: &Expr) -> bool {
    match expr {
        Expr::Macro(call) => matches!(call.mac.delimiter, MacroDelimiter::Brace(_)),
        Expr::Block(_) | Expr::Const(_) | Expr::Unsafe(_) => true,
        Expr::If(_) | Expr::Match(_) | Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_) => true,
        _ => false,
    }
}

fn leftmost(expr: &Expr) -> &Expr {
    leftmost(match expr {
        Expr::Assign(assign) => &assign.left,
        Expr::Await(awaited) => &awaited.base,
        Expr::Binary(binary) => &binary.left,
        Expr::Call(call) => &call.func,
        Expr::Cast(cast) => &cast.expr,
        Expr::Field(field) => &field.base,
        Expr::Group(group) => &group.expr,
        Expr::Index(index) => &index.expr,
        Expr::MethodCall(call) => &call.receiver,
        Expr::Range(syn::ExprRange { start: Some(start), .. }) => start,
        Expr::Try(tried) => &tried.expr,
        _ => return expr,
    })
}

/// Braces outside any other delimiter, as a struct literal has.
fn has_bare_braces(content: TokenStream) -> bool {
    content.into_iter().any(|token| match &token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            has_bare_braces(group.stream())
        }
        _ => is_group(&token, Delimiter::Brace),
    })
}

fn pattern_comes_apart(content: &TokenStream, site: &Site<'_>) -> bool {
    match Pat::parse_multi_with_leading_vert.parse2(content.clone()) {
        Ok(Pat::Or(_)) => !site.is_alone() || site.may_be_closure_parameter(),
        // `&mut x` is another pattern than `&(mut x)`.
        Ok(Pat::Ident(binding)) => binding.mutability.is_some() && site.follows("&"),
        _ => false,
    }
}

fn type_comes_apart(content: &TokenStream, site: &Site<'_>) -> bool {
    let has_bounds = || {
        leaves(content.clone()).iter().any(|token| is_word(token, "dyn") || is_word(token, "impl"))
    };
    match syn::parse2(content.clone()) {
        Err(_) => false,
        Ok(Type::TraitObject(ty)) if ty.bounds.len() > 1 => !site.is_alone(),
        Ok(Type::ImplTrait(ty)) if ty.bounds.len() > 1 => !site.is_alone(),
        // A `+` would add a bound to the type, and a `<` would open its generic arguments.
        Ok(_) => {
            (site.is_followed_by('+') && has_bounds())
                || (site.is_followed_by('<') && site.ends_cast())
        }
    }
}
