//! A `path` fragment such as `Wrapper<u8>` may stand for a value, where bare tokens need a turbofish.

use super::site::{Site, Within};
use proc_macro2::{Delimiter, TokenStream};
use quote::ToTokens;
use syn::{Path, PathArguments, Token};

/// A type may have a turbofish too. Still, what is surely a type stays as it is, for the sake of any
/// macro that reads its text.
pub fn with_turbofish(content: &TokenStream, site: &Site<'_>) -> Option<TokenStream> {
    let is_used_as_value = site.has_suffix() || site.is_followed_by_group(Delimiter::Brace);
    if site.follows("->") || !(site.within == Within::Code || is_used_as_value) {
        return None;
    }
    let mut path: Path = syn::parse2(content.clone()).ok()?;
    let mut changed = false;
    for segment in &mut path.segments {
        if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            changed |= arguments.colon2_token.is_none();
            arguments.colon2_token.get_or_insert(Token![::](arguments.lt_token.span));
        }
    }
    changed.then(|| path.into_token_stream())
}
