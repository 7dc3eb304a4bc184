//! `retry!`: the same loop around a block.

use crate::expand;
use crate::options::Options;
use crate::plan::Plan;
use crate::syntax::{excuse_braces, is_punct, is_word, reparsed};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::{Block, Error};

struct Input {
    options: TokenStream,
    async_token: Option<TokenTree>,
    move_token: Option<TokenTree>,
    body: Block,
}

pub fn expand(tokens: TokenStream) -> TokenStream {
    let input = match split(tokens) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let (options, parsed) = Options::parse(input.options.clone());
    let plan = parsed
        .and_then(|()| check(&input, &options))
        .and_then(|()| Plan::for_block(&options, &input.body));
    let Input { async_token, move_token, mut body, .. } = input;

    let (error, statements) = match plan {
        Ok(plan) => (None, expand::retry_loop(plan)),
        Err(error) => {
            let stand_ins = expand::stand_ins(&options, input.options, &error);
            excuse_braces(&mut body);
            (Some(error.into_compile_error()), code!(#stand_ins #body))
        }
    };
    let private = options.paths().private;
    let value = match async_token {
        Some(_) => code!(async #move_token { #statements }),
        None => code!(#private::run(|| { #statements })),
    };
    if error.is_some() { code!({ #error #value }) } else { value }
}

/// Takes the block from the end, since a mistake in the options must not hide it.
fn split(tokens: TokenStream) -> syn::Result<Input> {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let mut pop_if = |test: &dyn Fn(&TokenTree) -> bool| loop {
        match tokens.pop()? {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                tokens.extend(group.stream())
            }
            last if test(&last) => return Some(last),
            last => {
                tokens.push(last);
                return None;
            }
        }
    };
    pop_if(&|token| is_punct(token, ','));
    let body = pop_if(
        &|token| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace),
    );
    let move_token = pop_if(&|token| is_word(token, "move"));
    let async_token = pop_if(&|token| is_word(token, "async"));

    let Some(body) = body.filter(|_| tokens.last().is_none_or(|last| is_punct(last, ','))) else {
        let span = tokens.last().map_or_else(Span::call_site, TokenTree::span);
        return Err(Error::new(
            span,
            "`retry!` ends with a comma and a block, as in `retry!(retries = 5, async { ... })`",
        ));
    };
    let body = reparsed(body.into()).expect("any group in braces is a lenient block");
    Ok(Input { options: tokens.into_iter().collect(), async_token, move_token, body })
}

fn check(input: &Input, options: &Options) -> syn::Result<()> {
    match (&input.async_token, &input.move_token, options.is_blocking()) {
        (Some(token), _, true) => {
            bail!(token, "a `blocking` call takes a plain block; remove `async` or `blocking`")
        }
        (None, Some(token), _) => bail!(token, "only an `async` block can be `move`"),
        (None, _, false) => Err(Error::new(
            input.body.brace_token.span.open(),
            "this block is not async; write `async { ... }`, or add `blocking` to the options to \
             sleep the thread between attempts",
        )),
        _ => Ok(()),
    }
}
