use crate::options::Options;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

/// The ways into the runtime crate.
pub struct Paths {
    pub root: TokenStream,
    pub private: TokenStream,
    is_custom: bool,
}

impl Paths {
    pub fn new(options: &Options) -> Self {
        let custom = options.runtime_crate.as_ref().map(|given| given.value.to_token_stream());
        let is_custom = custom.is_some();
        let root = custom.unwrap_or_else(|| code!(::resilience));
        Self { private: code!(#root::__private), root, is_custom }
    }

    /// The private module, for a call whose errors should point at `span`.
    pub fn private_at(&self, span: Span) -> TokenStream {
        if self.is_custom { self.private.clone() } else { code_at!(span=> ::resilience::__private) }
    }
}
