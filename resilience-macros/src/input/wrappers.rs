//! Undoes the `move` of an attribute above ours, such as `#[tracing::instrument]`.
//!
//! Such an attribute has already wrapped the body when we see it:
//!
//! ```text
//! in_span(async move { body }, span).await   =>   in_span(async { opening body }, span).await
//! ```
//!
//! In a loop, the `move` would take each argument away from the next attempt, or change only a copy.
//! A `move` that the user wrote stays.

use crate::syntax::{is_word, refilled};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Removes each wrapper's `move`, and starts its block with `opening`. `None` if there is no wrapper.
pub fn without_moves(tokens: TokenStream, opening: &TokenStream) -> Option<TokenStream> {
    let (mut output, mut changed) = (Vec::<TokenTree>::new(), false);
    let mut open_next_block = false;
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        match token {
            _ if is_wrappers_move(token, &tokens[index + 1..]) => {
                (open_next_block, changed) = (true, true);
            }
            // What runs on another task or thread cannot borrow.
            TokenTree::Group(group) if !output.last().is_some_and(is_spawn) => {
                let inner = without_moves(group.stream(), opening);
                let is_opened = open_next_block && group.delimiter() == Delimiter::Brace;
                open_next_block &= !is_opened;
                changed |= inner.is_some();
                output.push(match (inner, is_opened) {
                    (None, false) => token.clone(),
                    (Some(inner), false) => refilled(group, inner).into(),
                    (inner, true) => {
                        let inner = inner.unwrap_or_else(|| group.stream());
                        refilled(group, code!(#opening #inner)).into()
                    }
                });
            }
            _ => output.push(token.clone()),
        }
    }
    changed.then(|| output.into_iter().collect())
}

/// Whether a macro made up this `move`, for a block with the user's code in it.
fn is_wrappers_move(token: &TokenTree, after: &[TokenTree]) -> bool {
    let is_block = |token: &&TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    is_word(token, "move")
        && token.span().source_text().is_some_and(|text| text != "move")
        && after.iter().find(is_block).is_some_and(has_written_code)
}

/// A token that a macro made up points at other text than its own. Names do not count, since any
/// generated code repeats the user's.
fn has_written_code(token: &TokenTree) -> bool {
    let starts_with =
        |start| token.span().source_text().is_some_and(|text| text.starts_with(start));
    match token {
        TokenTree::Group(group) => {
            (group.delimiter() == Delimiter::Brace && starts_with('{'))
                || (group.delimiter() == Delimiter::Parenthesis && starts_with('('))
                || group.stream().into_iter().any(|inner| has_written_code(&inner))
        }
        TokenTree::Punct(punct) => punct.as_char() == '.' && starts_with('.'),
        _ => false,
    }
}

fn is_spawn(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(name) if name.to_string().contains("spawn"))
}
