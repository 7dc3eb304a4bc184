//! A `stmt` fragment needs no semicolon after it, but its bare tokens do.

use super::grouping::{expression, is_block_like};
use super::site::{Site, Within};
use crate::syntax::is_punct;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Expr, Stmt};

/// Inside a group, syn would take a `let` statement for the expression in `if let`.
pub fn is_let(content: &TokenStream, site: &Site<'_>) -> bool {
    site.starts_statement() && matches!(syn::parse2(code!(#content;)), Ok(Stmt::Local(_)))
}

/// Whether an expression is followed at once by the next statement.
///
/// A token such as `*` or `(` could continue an `expr` fragment as well, and is taken to do so.
pub fn runs_on(content: &TokenStream, site: &Site<'_>) -> bool {
    // Braces in a macro's input may hold any row of values.
    let is_statement = site.starts_statement() && site.within != Within::Macro;
    let expr = is_statement.then(|| expression(content.clone())).flatten();
    let Some(expr) = expr.filter(|expr| !is_block_like(expr)) else { return false };
    match site.after.first() {
        Some(TokenTree::Group(next)) => match next.delimiter() {
            // After a path, these are the fields of a struct.
            Delimiter::Brace => !matches!(expr, Expr::Path(_)),
            other => other == Delimiter::None,
        },
        Some(TokenTree::Ident(word)) => !["as", "else"].iter().any(|continues| word == continues),
        Some(TokenTree::Literal(_)) => true,
        Some(mark) => is_punct(mark, '#') || is_punct(mark, '\''),
        None => false,
    }
}
