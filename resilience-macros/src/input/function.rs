//! The shape of the annotated function.

use crate::syntax::lenient_block;
use proc_macro2::TokenStream;
use quote::{ToTokens, TokenStreamExt};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Block, ReturnType, Signature, Token, Type, Visibility};

/// A function whose body may be half typed.
pub struct Function {
    outer_attributes: Vec<Attribute>,
    visibility: Visibility,
    pub signature: Signature,
    inner_attributes: Vec<Attribute>,
    pub block: Block,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let outer_attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if !starts_function(input) {
            return Err(input
                .error("`#[resilient]` goes on a function, or on an `impl` block as defaults for its methods"));
        }
        let signature: Signature = input.parse()?;
        if input.peek(Token![;]) {
            bail!(
                signature.ident,
                "this method has no body to retry; put `#[resilient]` on its implementations"
            );
        }
        let content;
        let brace = syn::braced!(content in input);
        let inner_attributes = content.call(Attribute::parse_inner)?;
        let block = lenient_block(brace, &content)?;
        Ok(Self { outer_attributes, visibility, signature, inner_attributes, block })
    }
}

impl Function {
    /// A second attribute would take the first one's loop for the user's code.
    pub fn refuse_second_attribute(&self) -> syn::Result<()> {
        let is_ours = |attribute: &&Attribute| {
            attribute.path().segments.last().is_some_and(|last| last.ident == "resilient")
        };
        match self.outer_attributes.iter().find(is_ours) {
            Some(second) => bail!(second, "a function takes one `#[resilient]`; merge the options"),
            None => Ok(()),
        }
    }
}

fn starts_function(input: ParseStream<'_>) -> bool {
    let ahead = input.fork();
    let _ = (
        ahead.parse::<Option<Token![const]>>(),
        ahead.parse::<Option<Token![async]>>(),
        ahead.parse::<Option<Token![unsafe]>>(),
        ahead.parse::<Option<syn::Abi>>(),
    );
    ahead.peek(Token![fn])
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.append_all(&self.outer_attributes);
        self.visibility.to_tokens(tokens);
        self.signature.to_tokens(tokens);
        self.block.brace_token.surround(tokens, |tokens| {
            tokens.append_all(&self.inner_attributes);
            tokens.append_all(&self.block.stmts);
        });
    }
}

/// The declared return type, with `()` for none.
pub fn return_type(signature: &Signature) -> Type {
    match &signature.output {
        ReturnType::Type(_, ty) => (**ty).clone(),
        ReturnType::Default => syn::parse_quote_spanned!(signature.ident.span()=> ()),
    }
}
