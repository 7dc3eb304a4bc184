//! Moves generated tokens off the user's.
//!
//! Generated code takes the place of a user's token so that rustc's errors point there. An editor would
//! take all that code for the token's meaning, and offer its definitions too.

use crate::syntax::{leaves, receiver};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use std::collections::HashMap;

/// The text of the token that the user wrote in each place.
pub struct Written(HashMap<String, String>);

impl Written {
    pub fn new(input: TokenStream) -> Self {
        Self(leaves(input).iter().map(|token| (place(token), token.to_string())).collect())
    }

    pub fn keep_apart(&self, expansion: TokenStream) -> TokenStream {
        expansion.into_iter().map(|token| self.moved_if_generated(token)).collect()
    }

    fn moved_if_generated(&self, mut token: TokenTree) -> TokenTree {
        let written = self.0.get(&place(&token));
        let is_generated = written.is_some_and(|text| !stands_for(&token, text));
        if let TokenTree::Group(group) = &token {
            let span = group.span();
            token = Group::new(group.delimiter(), self.keep_apart(group.stream())).into();
            token.set_span(span);
        }
        if is_generated {
            token.set_span(token.span().located_at(Span::call_site()));
        }
        token
    }
}

fn stands_for(token: &TokenTree, written: &str) -> bool {
    let text = token.to_string();
    text == written || (written == "self" && text == receiver::OTHER_NAME)
}

/// Stable Rust cannot compare spans, but their `Debug` text shows the place.
fn place(token: &TokenTree) -> String {
    format!("{:?}", token.span().resolved_at(Span::call_site()))
}
