//! Moves generated tokens off the user's.
//!
//! Generated code takes the place of a user's token so that rustc's errors point there. An editor would
//! take all that code for the token's meaning, and offer its definitions too.

use crate::syntax::{leaves, receiver, refilled};
use proc_macro2::{Span, TokenStream, TokenTree};
use std::collections::HashMap;

/// The text of the token that the user wrote in each place.
pub struct Written(HashMap<String, String>);

impl Written {
    /// `None` if the tokens' places cannot be told apart, so that the user's own would be moved too.
    ///
    /// RustRover runs rust-analyzer's macro server with spans that are bare numbers. There,
    /// `resolved_at` gives the call site for every span.
    pub fn new(inputs: &[TokenStream]) -> Option<Self> {
        let tokens = leaves(inputs.iter().cloned().collect());
        let texts = tokens.iter().map(|token| (place(token.span()), token.to_string()));
        Self::from_places(texts.collect(), &place(Span::call_site()))
    }

    fn from_places(texts: HashMap<String, String>, call_site: &str) -> Option<Self> {
        // An empty `retry!()` has nothing to move, and the first option's name must still complete.
        let has_places = texts.is_empty() || texts.keys().any(|place| place != call_site);
        has_places.then_some(Self(texts))
    }

    pub fn keep_apart(&self, expansion: TokenStream) -> TokenStream {
        expansion.into_iter().map(|token| self.moved_if_generated(token)).collect()
    }

    fn moved_if_generated(&self, mut token: TokenTree) -> TokenTree {
        let written = self.0.get(&place(token.span()));
        let is_generated = written.is_some_and(|text| !stands_for(&token, text));
        if let TokenTree::Group(group) = &token {
            token = refilled(group, self.keep_apart(group.stream())).into();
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
fn place(span: Span) -> String {
    format!("{:?}", span.resolved_at(Span::call_site()))
}

#[cfg(test)]
mod tests {
    use super::Written;

    const CALL_SITE: &str = "0..40";

    fn suits_the_editor(places: &[&str]) -> bool {
        let texts = places.iter().map(|place| (place.to_string(), "word".to_owned()));
        Written::from_places(texts.collect(), CALL_SITE).is_some()
    }

    #[test]
    fn one_token_with_a_place_of_its_own_is_enough() {
        assert!(suits_the_editor(&["7..10"]));
        assert!(suits_the_editor(&[CALL_SITE, "7..10", CALL_SITE]));
    }

    #[test]
    fn tokens_that_are_all_at_the_call_site_get_the_plain_expansion() {
        assert!(!suits_the_editor(&[CALL_SITE]));
        assert!(!suits_the_editor(&[CALL_SITE; 3]));
    }

    #[test]
    fn an_empty_input_suits_the_editor() {
        assert!(suits_the_editor(&[]));
    }

    /// Outside a macro, the spans of `proc_macro2` have no places either.
    #[test]
    fn spans_without_places_get_the_plain_expansion() {
        assert!(Written::new(&[code!(retries = 5), code!(async { send(body).await })]).is_none());
    }
}
