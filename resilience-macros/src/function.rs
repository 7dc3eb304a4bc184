//! The shape of the annotated function.

use crate::options::Options;
use crate::syntax::{is_word, leaves, lenient_block, peel_type};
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
                .error("`#[resilient]` goes on a function; put it on each one that should retry"));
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

/// Checks that the function is of the kind that the options are for.
///
/// `is_async` and `output` are as the user wrote them, before any `#[async_trait]`.
pub fn check(
    signature: &Signature,
    is_async: bool,
    output: &Type,
    options: &Options,
) -> syn::Result<()> {
    if let Some(token) = signature.constness {
        bail!(token, "a `const fn` cannot wait and retry; remove `const`");
    }
    match (is_async, &options.blocking) {
        (true, Some(blocking)) => {
            bail!(
                blocking.key,
                "`blocking` would put the executor's thread to sleep; remove it from this `async \
                 fn`"
            )
        }
        (false, _) if is_future(output, options) => bail!(
            output,
            "this function returns a future, so its work runs outside the loop; make it an `async \
             fn`, or put `resilience::retry!` around its `async` block"
        ),
        (false, None) => bail!(
            signature.fn_token,
            "this function is not async; make it an `async fn`, or add `blocking` to the options \
             to sleep the thread between attempts"
        ),
        _ => {}
    }
    match peel_type(output) {
        Type::Never(_) => bail!(
            output,
            "this function never returns, so there is no failure to retry; return a `Result`"
        ),
        Type::Tuple(unit) if unit.elems.is_empty() && options.retry_if.is_none() => {
            bail!(output, "this function returns nothing, so it cannot fail; return a `Result`")
        }
        _ => Ok(()),
    }
}

fn is_future(output: &Type, options: &Options) -> bool {
    // Under these two options any type can be retried, also one that merely has the word in its name.
    let name_is_enough = !options.is_blocking() || options.retry_if.is_none();
    let mentions_future = || {
        let tokens = leaves(output.to_token_stream());
        tokens.iter().any(|token| is_word(token, "Future") || is_word(token, "IntoFuture"))
    };
    match peel_type(output) {
        Type::ImplTrait(_) => mentions_future(),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| {
            (name_is_enough && last.ident.to_string().ends_with("Future"))
                || last.ident.to_string().ends_with("BoxFuture")
                || ((last.ident == "Pin" || last.ident == "Box") && mentions_future())
        }),
        _ => false,
    }
}
