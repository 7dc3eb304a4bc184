use crate::syntax::hygiene::own_span;
use proc_macro2::{Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Path;

/// The ways into the runtime crate.
pub struct Paths {
    pub root: ModulePath,
    pub private: ModulePath,
    is_custom: bool,
}

/// Not a `TokenStream`, which would cost several calls into the compiler at each of its many uses.
#[derive(Clone)]
pub struct ModulePath(Vec<TokenTree>);

impl Paths {
    pub fn new(custom: Option<&Path>) -> Self {
        let span = own_span();
        let root = match custom {
            Some(path) => ModulePath(path.to_token_stream().into_iter().collect()),
            None => ModulePath(Vec::new()).join("resilience", span),
        };
        Self { private: root.clone().join("__private", span), root, is_custom: custom.is_some() }
    }

    /// The private module, for a call whose errors should point at `span`.
    pub fn private_at(&self, span: Span) -> ModulePath {
        let (mut path, span) = (self.private.clone(), own_span().located_at(span));
        if !self.is_custom {
            for token in &mut path.0 {
                token.set_span(span);
            }
        }
        path
    }
}

impl ModulePath {
    fn join(mut self, name: &str, span: Span) -> Self {
        for spacing in [Spacing::Joint, Spacing::Alone] {
            let mut colon = Punct::new(':', spacing);
            colon.set_span(span);
            self.0.push(colon.into());
        }
        self.0.push(Ident::new(name, span).into());
        self
    }
}

impl ToTokens for ModulePath {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().cloned());
    }
}
