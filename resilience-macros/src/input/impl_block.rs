//! Finds the marked methods of an `impl` block. It reads tokens, since a body may be half typed.

use crate::syntax::{is_punct, is_word, refilled};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Signature;

pub fn is_impl(item: &TokenStream) -> bool {
    let is_keyword = |token: &TokenTree| {
        ["impl", "fn", "struct", "enum", "trait", "mod", "type", "static"]
            .iter()
            .any(|word| is_word(token, word))
    };
    flattened(item.clone()).into_iter().find(is_keyword).is_some_and(|word| is_word(&word, "impl"))
}

/// Replaces the options of each `#[resilient]` on a method, also within `cfg_attr` or the input of a macro. `rewrite` gets the
/// method's signature too, if that parses.
pub fn with_options(
    item: TokenStream,
    rewrite: &mut dyn FnMut(TokenStream, Option<&Signature>) -> TokenStream,
) -> TokenStream {
    let mut tokens = flattened(item);
    if let Some(TokenTree::Group(body)) = tokens.last_mut() {
        *body = refilled(body, in_items(body.stream(), rewrite));
    }
    tokens.into_iter().collect()
}

fn in_items(
    items: TokenStream,
    rewrite: &mut dyn FnMut(TokenStream, Option<&Signature>) -> TokenStream,
) -> TokenStream {
    let mut items = flattened(items);
    for index in 1..items.len() {
        let (before, [TokenTree::Group(group), after @ ..]) = items.split_at_mut(index) else {
            continue;
        };
        match &*before {
            [.., hash] if is_punct(hash, '#') => {
                let mut for_method = |options| rewrite(options, next_signature(after).as_ref());
                *group = refilled(group, in_attribute(group.stream(), &mut for_method));
            }
            [.., TokenTree::Ident(_), bang] if is_punct(bang, '!') && has_marked_method(group) => {
                *group = refilled(group, in_items(group.stream(), rewrite));
            }
            _ => {}
        }
    }
    items.into_iter().collect()
}

/// Any other macro keeps its input exactly as it was.
fn has_marked_method(input: &Group) -> bool {
    flattened(input.stream()).windows(2).any(|pair| {
        matches!(pair, [hash, TokenTree::Group(attribute)] if is_punct(hash, '#') && is_ours(attribute))
    })
}

/// Adds `attribute` to each method that has no `#[resilient]`, but has an attribute that may be ours under another name.
pub fn with_attribute_where_unsure(item: TokenStream, attribute: &TokenStream) -> TokenStream {
    const BUILT_IN: &[&str] = &[
        "allow",
        "cfg",
        "cold",
        "deny",
        "deprecated",
        "doc",
        "expect",
        "inline",
        "must_use",
        "warn",
    ];
    let mut tokens = flattened(item);
    if let Some(TokenTree::Group(body)) = tokens.last_mut() {
        let (items, mut content) = (flattened(body.stream()), TokenStream::new());
        let (mut is_marked, mut is_unsure) = (false, false);
        for (index, token) in items.iter().enumerate() {
            match token {
                TokenTree::Group(found) if index > 0 && is_punct(&items[index - 1], '#') => {
                    let first = found.stream().into_iter().next();
                    is_marked |= is_ours(found);
                    is_unsure |= !first
                        .is_some_and(|name| BUILT_IN.iter().any(|known| is_word(&name, known)));
                }
                _ if is_punct(token, '#') => {}
                _ => {
                    if is_unsure && !is_marked && next_signature(&items[index..]).is_some() {
                        content.extend(attribute.clone());
                    }
                    (is_marked, is_unsure) = (false, false);
                }
            }
            content.extend([token.clone()]);
        }
        *body = refilled(body, content);
    }
    tokens.into_iter().collect()
}

/// A further `#[resilient]` on the block itself.
pub fn second_attribute(item: &TokenStream) -> Option<TokenTree> {
    let mut header =
        flattened(item.clone()).into_iter().take_while(|token| !is_word(token, "impl"));
    header.find(|token| matches!(token, TokenTree::Group(attribute) if is_ours(attribute)))
}

fn is_ours(attribute: &Group) -> bool {
    let mut is_ours = false;
    in_attribute(attribute.stream(), &mut |options| {
        is_ours = true;
        options
    });
    is_ours
}

/// `content` is what stands between an attribute's square brackets.
fn in_attribute(
    content: TokenStream,
    rewrite: &mut dyn FnMut(TokenStream) -> TokenStream,
) -> TokenStream {
    let mut tokens = flattened(content.clone());
    let list = match tokens.last() {
        Some(TokenTree::Group(list)) if list.delimiter() == Delimiter::Parenthesis => {
            Some(list.clone())
        }
        _ => None,
    };
    tokens.truncate(tokens.len() - usize::from(list.is_some()));
    let is_path =
        tokens.iter().all(|token| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':'));
    let list = match (tokens.last().filter(|_| is_path), list) {
        (Some(name), Some(list)) if is_word(name, "resilient") => {
            refilled(&list, rewrite(list.stream()))
        }
        (Some(name), None) if is_word(name, "resilient") => {
            Group::new(Delimiter::Parenthesis, rewrite(TokenStream::new()))
        }
        (Some(name), Some(list)) if is_word(name, "cfg_attr") => {
            let arguments = Vec::from_iter(list.stream());
            let mut parts = arguments
                .split(|token| is_punct(token, ','))
                .map(|part| TokenStream::from_iter(part.to_vec()));
            let condition = parts.next();
            let attributes = Vec::from_iter(parts.map(|part| in_attribute(part, rewrite)));
            refilled(&list, code!(#condition, #(#attributes),*))
        }
        _ => return content,
    };
    code!(#(#tokens)* #list)
}

fn next_signature(tokens: &[TokenTree]) -> Option<Signature> {
    let is_end = |token: &TokenTree| {
        is_punct(token, ';')
            || matches!(token, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace)
    };
    let header = tokens.iter().take_while(|token| !is_end(token));
    syn::parse2(header.skip_while(|token| !is_word(token, "fn")).cloned().collect()).ok()
}

/// Opens the invisible groups around those fragments of `macro_rules!` that may hold an attribute, or are one.
fn flattened(tokens: TokenStream) -> Vec<TokenTree> {
    let is_wanted = |inner: &TokenTree| {
        is_punct(inner, '#')
            || ["impl", "resilient", "cfg_attr"].iter().any(|word| is_word(inner, word))
    };
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            let inner = flattened(group.stream());
            if inner.iter().any(is_wanted) { inner } else { vec![group.into()] }
        }
        other => vec![other],
    };
    tokens.into_iter().flat_map(open).collect()
}
