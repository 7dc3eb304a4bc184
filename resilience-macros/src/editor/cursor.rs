//! The cursor of an editor that asks for completions.
//!
//! rust-analyzer expands the macro twice: as written, and with a marker word at the cursor. It then
//! needs the two expansions to be alike up to the marker. So the options are parsed without it.

use crate::syntax::is_punct;
use proc_macro2::{Ident, TokenStream, TokenTree};

/// Today's marker, and that of older releases.
const MARKERS: [&str; 2] = ["raCompletionMarker", "intellijRulezz"];

/// If the cursor is in an option's name: the tokens as the user wrote them, and the marked name.
pub fn take_from_name(tokens: TokenStream) -> (TokenStream, Option<Ident>) {
    let (mut written, mut marked) = (Vec::new(), None);
    for token in tokens {
        let starts_option = written.last().is_none_or(|last| is_punct(last, ','));
        match token {
            TokenTree::Ident(name) if starts_option => {
                let text = name.to_string();
                let Some(marker) = MARKERS.into_iter().find(|marker| text.contains(marker)) else {
                    written.push(name.into());
                    continue;
                };
                if let Ok(mut typed) = syn::parse_str::<Ident>(&text.replace(marker, "")) {
                    typed.set_span(name.span());
                    written.push(typed.into());
                }
                marked = Some(name);
            }
            other => written.push(other),
        }
    }
    (written.into_iter().collect(), marked)
}
