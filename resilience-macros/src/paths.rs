use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Path;

/// The ways into the runtime crate.
pub struct Paths {
    pub root: TokenStream,
    pub private: TokenStream,
    is_custom: bool,
}

impl Paths {
    pub fn new(custom: Option<&Path>) -> Self {
        let root = custom.map_or_else(|| code!(::resilience), ToTokens::to_token_stream);
        Self { private: code!(#root::__private), root, is_custom: custom.is_some() }
    }

    /// The private module, for a call whose errors should point at `span`.
    pub fn private_at(&self, span: Span) -> TokenStream {
        if self.is_custom { self.private.clone() } else { code_at!(span=> ::resilience::__private) }
    }
}
