//! The options: one table of names, and the parser that fills it.

mod bindings;
mod callable;
mod duration;
mod guards;
mod schedule;
mod suggest;
mod validate;
mod value;

pub use bindings::{Names, StateVariable};
pub use callable::{Callable, Hook};
pub use duration::DurationValue;
pub use guards::{Breaker, Budget};
pub use schedule::{Backoff, Jitter, Retries};
pub use value::Number;

use bindings::{State, Variable};
use callable::MaybeAsync;
use duration::Cutoff;
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Path, Token};
use value::{Flag, Key, Value};

/// An option's value, with its name as written so that errors can point there.
pub struct Given<T> {
    pub key: Ident,
    pub value: T,
}

fn key<T>(option: &Option<Given<T>>) -> Option<&Ident> {
    option.as_ref().map(|given| &given.key)
}

macro_rules! options {
    ($($field:ident: $type:ty = $example:literal,)*) => {
        #[derive(Default)]
        pub struct Options {
            $(pub $field: Option<Given<$type>>,)*
        }

        /// How each option is written. The first word is its name.
        const EXAMPLES: &[&str] = &[$($example),*];

        impl Options {
            fn parse_value(&mut self, key: &Key, input: ParseStream<'_>) -> syn::Result<()> {
                match key.example {
                    $($example => set(&mut self.$field, key, input),)*
                    _ => unreachable!("every key comes from `EXAMPLES`"),
                }
            }
        }
    };
}

options! {
    retries: Retries = "retries = 5",
    backoff: Backoff = "backoff = exponential(100ms, 10s)",
    jitter: Jitter = "jitter = full",
    policy: Expr = "policy = self.policy",
    retry_on: Hook<1> = "retry_on = |error| ...",
    retry_if: Hook<1> = "retry_if = |result| ...",
    max_elapsed: DurationValue = "max_elapsed = 30s",
    max_retry_after: DurationValue = "max_retry_after = 60s",
    reset_after: DurationValue = "reset_after = 1min",
    stop_on: Expr = "stop_on = shutdown.cancelled()",

    on_attempt: Hook<1> = "on_attempt = |event| ...",
    on_success: Hook<1> = "on_success = |event| ...",
    on_failure: Hook<2> = "on_failure = |error, event| ...",
    on_retry: Hook<2> = "on_retry = |error, event| ...",
    on_give_up: Hook<2> = "on_give_up = |error, event| ...",
    on_circuit: Hook<1> = "on_circuit = |event| ...",
    before_retry: MaybeAsync<1> = "before_retry = async |error| { ... }",
    fallback: MaybeAsync<2> = "fallback = |error, event| ...",
    name: Expr = "name = \"fetch\"",

    keep: Names = "keep(argument)",
    fresh: Names = "fresh(argument)",
    attempt: Variable = "attempt = n",
    state: State = "state(offset: u64 = 0)",
    idempotency_key: Variable = "idempotency_key = key",

    timeout: Cutoff = "timeout = 5s",
    deadline: Cutoff = "deadline = 30s",
    single_layer: Flag = "single_layer",
    breaker: Breaker = "breaker(failures = 5, open_for = 30s)",
    budget: Budget = "budget = 10%",
    into_error: Hook<1> = "into_error = |error| ...",

    blocking: Flag = "blocking",
    runtime_crate: Path = "crate = ::renamed",
}

impl Options {
    /// Reads every option that it can, so that one mistake does not cause others.
    pub fn parse(tokens: TokenStream) -> (Self, syn::Result<()>) {
        let mut options = Self::default();
        let mut errors = Vec::new();
        for tokens in split(tokens) {
            errors.extend(options.parse_one(tokens).err());
        }
        let combined = errors.into_iter().reduce(|mut all, next| {
            all.combine(next);
            all
        });
        let outcome = combined.map_or_else(|| options.validate(), Err);
        (options, outcome)
    }

    /// Parses a run of tokens that holds one known option at most.
    fn parse_one(&mut self, tokens: TokenStream) -> syn::Result<()> {
        duration::reject_detached_units(tokens.clone())?;
        let parser = |input: ParseStream<'_>| {
            while !input.is_empty() {
                let key = parse_key(input)?;
                self.parse_value(&key, input)?;
                if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                    return Err(
                        input.error(format!("expected `,` after the `{}` option", key.ident))
                    );
                }
            }
            Ok(())
        };
        parser.parse2(tokens)
    }

    pub fn is_blocking(&self) -> bool {
        self.blocking.is_some()
    }

    /// Whether `retries = 0` is written as a literal, so that no loop is needed.
    pub fn never_retries(&self) -> bool {
        matches!(self.retries, Some(Given { value: Retries::Count(Number::Literal(0)), .. }))
    }

    /// The first option that can fail with a `resilience::Error`.
    pub fn error_maker(&self) -> Option<&Ident> {
        key(&self.timeout).or(key(&self.deadline)).or(key(&self.breaker))
    }

    /// The names in `keep` and `fresh`.
    pub fn named_parameters(&self) -> impl Iterator<Item = &Ident> {
        [&self.keep, &self.fresh].into_iter().flatten().flat_map(|given| &given.value.0)
    }

    pub fn state_variables(&self) -> impl Iterator<Item = &StateVariable> + Clone {
        self.state.iter().flat_map(|given| &given.value.0)
    }

    /// The variables that the options declare.
    pub fn variables(&self) -> impl Iterator<Item = &Ident> {
        let state = self.state_variables().map(|variable| &variable.name);
        [&self.attempt, &self.idempotency_key]
            .into_iter()
            .flatten()
            .map(|given| &given.value.0)
            .chain(state)
    }
}

/// Cuts before each comma that is followed by what looks like a known option.
///
/// Not every comma ends an option: `|error, event|` and `HashMap::<K, V>` have their own.
fn split(tokens: TokenStream) -> Vec<TokenStream> {
    use crate::syntax::is_punct;
    let tokens: Vec<_> = tokens.into_iter().collect();
    let starts_option = |index: usize| {
        let is_known = matches!(&tokens[index], TokenTree::Ident(name) if example_of(&name.to_string()).is_some());
        let value_follows = match tokens.get(index + 1) {
            None | Some(TokenTree::Group(_)) => true,
            Some(next) => is_punct(next, '='),
        };
        is_known && value_follows && is_punct(&tokens[index - 1], ',')
    };
    let cuts: Vec<_> =
        (0..tokens.len()).filter(|&index| index == 0 || starts_option(index)).collect();
    let ends = cuts.iter().copied().skip(1).chain([tokens.len()]);
    cuts.iter()
        .zip(ends)
        .map(|(&start, end)| tokens[start..end].iter().cloned().collect())
        .collect()
}

fn name_of(example: &str) -> &str {
    example.split([' ', '(']).next().unwrap_or(example)
}

fn example_of(name: &str) -> Option<&'static str> {
    let is_named = |example: &&str| example.starts_with(name) && name_of(example) == name;
    EXAMPLES.iter().copied().find(is_named)
}

fn parse_key(input: ParseStream<'_>) -> syn::Result<Key> {
    let ident = input.call(Ident::parse_any).map_err(|error| {
        Error::new(error.span(), "expected the name of an option, as in `retries = 5`")
    })?;
    match example_of(&ident.to_string()) {
        Some(example) => Ok(Key { ident, example }),
        None => Err(suggest::unknown_option(&ident)),
    }
}

fn set<T: Value>(
    slot: &mut Option<Given<T>>,
    key: &Key,
    input: ParseStream<'_>,
) -> syn::Result<()> {
    if slot.is_some() {
        bail!(key.ident, "`{}` is given twice; keep one", key.ident);
    }
    *slot = Some(Given { key: key.ident.clone(), value: T::parse(key, input)? });
    Ok(())
}

#[cfg(test)]
mod tests;
