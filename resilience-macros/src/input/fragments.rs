//! Keeps the precedence of `macro_rules!` fragments.
//!
//! rustc forgets the invisible group around `$sum` once a procedural macro has passed it on, so
//! `$sum * 2` would turn into `a + b * 2`.

use crate::syntax::is_punct;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::Expr;

pub fn parenthesize(tokens: TokenStream) -> TokenStream {
    rewritten(tokens.clone()).unwrap_or(tokens)
}

/// `None` if nothing changes, which is nearly always.
fn rewritten(tokens: TokenStream) -> Option<TokenStream> {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let mut changed = false;
    for index in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[index] else { continue };
        let before = index.checked_sub(1).map(|index| &tokens[index]);
        let is_loose = group.delimiter() == Delimiter::None
            && comes_apart(group, before, &tokens[index + 1..]);
        let (delimiter, span, content) = match rewritten(group.stream()) {
            // Our span, so that `unused_parens` passes it over.
            content if is_loose => {
                let span = Span::mixed_site().located_at(group.span());
                (Delimiter::Parenthesis, span, content.unwrap_or_else(|| group.stream()))
            }
            Some(content) => (group.delimiter(), group.span(), content),
            None => continue,
        };
        tokens[index] = Group::new(delimiter, content).into();
        tokens[index].set_span(span);
        changed = true;
    }
    changed.then(|| tokens.into_iter().collect())
}

/// Whether the tokens around a fragment could bind more tightly than its own operator.
fn comes_apart(fragment: &Group, before: Option<&TokenTree>, after: &[TokenTree]) -> bool {
    let separates = |token: &TokenTree| is_punct(token, ',') || is_punct(token, ';');
    if before.is_none_or(separates) && after.first().is_none_or(separates) {
        return false;
    }
    let has_suffix = match after {
        [first, second, ..] if is_punct(first, '.') => !is_punct(second, '.'),
        [TokenTree::Group(next), ..] => {
            matches!(next.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
        }
        _ => after.first().is_some_and(|next| is_punct(next, '?')),
    };
    match syn::parse2(fragment.stream()) {
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::Range(_)) => true,
        Ok(Expr::Unary(_) | Expr::Reference(_)) => has_suffix,
        _ => false,
    }
}
