//! The shape of the annotated function.

use crate::syntax::lenient_block;
use proc_macro2::TokenStream;
use quote::{ToTokens, TokenStreamExt};
use syn::parse::{Parse, ParseStream};
use syn::visit::Visit;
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
    pub fn attribute_named(&self, name: &str) -> Option<&Attribute> {
        self.outer_attributes.iter().find(|attribute| has_name(attribute, name))
    }

    pub fn take_attribute(&mut self, name: &str) -> Option<Attribute> {
        let index = self.outer_attributes.iter().position(|attribute| has_name(attribute, name))?;
        Some(self.outer_attributes.remove(index))
    }

    /// A second attribute would take the first one's loop for the user's code.
    pub fn refuse_second_attribute(&self) -> syn::Result<()> {
        match self.attribute_named("resilient") {
            Some(second) => bail!(second, "a function takes one `#[resilient]`; merge the options"),
            None => Ok(()),
        }
    }
}

fn has_name(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == name)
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

/// The `T` of a boxed `Future<Output = T>`.
pub fn future_output(future: &Type) -> Option<&Type> {
    struct Output<'a>(Option<&'a Type>);
    impl<'a> Visit<'a> for Output<'a> {
        fn visit_assoc_type(&mut self, binding: &'a syn::AssocType) {
            self.0.get_or_insert(&binding.ty);
        }

        skip!(visit_expr: &syn::Expr);
    }
    let mut output = Output(None);
    output.visit_type(future);
    output.0
}
