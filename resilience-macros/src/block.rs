//! `retry!` and `retry_stream!`: the same loop around a block.

use crate::options::Options;
use crate::plan::{Form, Plan};
use crate::syntax::{excuse_braces, is_punct, is_word, reparsed};
use crate::{editor, expand};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::{Block, Error};

struct Input {
    options: TokenStream,
    async_token: Option<TokenTree>,
    move_token: Option<TokenTree>,
    body: Block,
}

pub fn expand(tokens: TokenStream, form: Form) -> TokenStream {
    let (tokens, being_typed) = editor::cursor::take_from_name(tokens);
    let input = split(tokens.clone(), form);
    let (mut options, parsed) =
        Options::parse(input.as_ref().map_or(tokens, |input| input.options.clone()));
    options.being_typed = being_typed;
    let only_error = |error: Error| {
        let (mentions, error) = (editor::names::mention(&options), error.into_compile_error());
        code!({ #mentions #error })
    };
    let input = match input {
        Ok(input) => input,
        Err(error) => return only_error(error),
    };
    let plan = parsed
        .and_then(|()| Plan::for_block(&options, &input.body, form))
        .and_then(|plan| check(&input, &options, form).map(|()| plan));
    let Input { async_token, move_token, mut body, .. } = input;

    let (error, statements) = match (plan, form) {
        (Ok(plan), Form::Call) => (None, expand::retry_loop(plan)),
        (Ok(plan), Form::Stream) => return expand::stream(plan, move_token),
        // No stand-in could have the stream's type, and the error's own type suits every use.
        (Err(error), Form::Stream) => return only_error(error),
        (Err(error), Form::Call) => {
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
fn split(tokens: TokenStream, form: Form) -> syn::Result<Input> {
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
        let name = if form == Form::Stream { "retry_stream" } else { "retry" };
        return Err(Error::new(
            span,
            format!(
                "`{name}!` ends with a comma and a block, as in `{name}!(retries = 5, async {{ ... }})`"
            ),
        ));
    };
    let body = reparsed(body.into()).expect("any group in braces is a lenient block");
    Ok(Input { options: tokens.into_iter().collect(), async_token, move_token, body })
}

fn check(input: &Input, options: &Options, form: Form) -> syn::Result<()> {
    match (&input.async_token, &input.move_token, options.is_blocking()) {
        (Some(token), _, true) => {
            bail!(token, "a `blocking` call takes a plain block; remove `async` or `blocking`")
        }
        (None, Some(token), _) => bail!(token, "only an `async` block can be `move`"),
        (None, _, false) if form == Form::Stream => Err(Error::new(
            input.body.brace_token.span.open(),
            "this block is not async; write `async { ... }`",
        )),
        (None, _, false) => Err(Error::new(
            input.body.brace_token.span.open(),
            "this block is not async; write `async { ... }`, or add `blocking` to the options to \
             sleep the thread between attempts",
        )),
        _ => Ok(()),
    }
}
