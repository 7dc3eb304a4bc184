//! Keeps the meaning of `macro_rules!` fragments.
//!
//! rustc forgets the invisible group around `$sum` once a procedural macro has passed it on. So where
//! the bare tokens would be read in another way, they get visible punctuation:
//!
//! ```text
//! $sum * 2          =>   (a + b) * 2
//! $path(1)          =>   Wrapper::<u8>(1)
//! { $let $rest }    =>   { let x = 1; rest }
//! ```
//!
//! A group does not say which kind of fragment it holds. That is judged from its tokens and its site.

mod grouping;
mod paths;
mod site;
mod statements;

use crate::syntax::hygiene::own_span;
use crate::syntax::{is_word, leaves, receiver};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use site::{Site, Within};

pub fn spell_out(tokens: TokenStream) -> TokenStream {
    rewritten(tokens.clone(), Within::Code, false).unwrap_or(tokens)
}

/// `None` if nothing changes, which is nearly always.
fn rewritten(tokens: TokenStream, within: Within, in_braces: bool) -> Option<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut output, mut changed) = (Vec::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let site = Site { before: &output, after: &tokens[index + 1..], within, in_braces };
        let replacement = match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                rewritten_fragment(group, &site)
            }
            TokenTree::Group(group) => rewritten_group(group, &site),
            _ => None,
        };
        changed |= replacement.is_some();
        match replacement {
            Some(replacement) => output.extend(replacement),
            None => output.push(token.clone()),
        }
    }
    changed.then(|| output.into_iter().collect())
}

fn rewritten_group(group: &Group, site: &Site<'_>) -> Option<TokenStream> {
    let (within, is_input) = (site.inside(group), site.takes_macro_input());
    let is_quoted = matches!(site.before, [.., name, _] if is_input && is_word(name, "stringify"));
    if is_quoted || (is_input && site.within != Within::Macro && stays_whole(group.stream())) {
        return None;
    }
    let in_braces = group.delimiter() == Delimiter::Brace && !is_input;
    let content = rewritten(group.stream(), within, in_braces)?;
    Some(enclosed(content, group.delimiter(), group.span()))
}

/// A macro's input keeps its invisible groups for as long as nobody takes it apart. Later stages do
/// that to rename `self` or to drop a `move`, and the macro itself does if it is procedural.
fn stays_whole(input: TokenStream) -> bool {
    let is_rewritten = |token: &TokenTree| {
        is_word(token, "self") || is_word(token, "move") || receiver::captures_self(token)
    };
    !leaves(input.clone()).iter().any(is_rewritten) && !has_loose_operator(input)
}

fn has_loose_operator(tokens: TokenStream) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(index, token)| {
        let TokenTree::Group(group) = token else { return false };
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        let site = Site { before, after, within: Within::Macro, in_braces: false };
        (group.delimiter() == Delimiter::None && grouping::is_loose_operator(group.stream(), &site))
            || has_loose_operator(group.stream())
    })
}

fn rewritten_fragment(fragment: &Group, site: &Site<'_>) -> Option<TokenStream> {
    let inner = rewritten(fragment.stream(), site.within, false);
    let content = inner.clone().unwrap_or_else(|| fragment.stream());
    let inner = paths::with_turbofish(&content, site).or(inner);
    let content = inner.clone().unwrap_or(content);

    if statements::is_let(&content, site) {
        let semicolon = (!site.is_followed_by(';')).then(|| code_at!(fragment.span()=> ;));
        return Some(code!(#content #semicolon));
    }
    let semicolon = statements::runs_on(&content, site).then(|| code_at!(fragment.span()=> ;));
    let group = if grouping::needs_parentheses(&content, site) {
        // Our span, so that `unused_parens` passes it over.
        enclosed(content, Delimiter::Parenthesis, own_span().located_at(fragment.span()))
    } else if inner.is_some() || semicolon.is_some() {
        enclosed(content, Delimiter::None, fragment.span())
    } else {
        return None;
    };
    Some(code!(#group #semicolon))
}

fn enclosed(content: TokenStream, delimiter: Delimiter, span: Span) -> TokenStream {
    let mut group = Group::new(delimiter, content);
    group.set_span(span);
    TokenTree::from(group).into()
}
