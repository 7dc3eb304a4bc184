//! From tokens to options.

use super::row::Row;
use super::table::{Options, ROWS};
use super::value::Key;
use super::{suggest, units};
use crate::syntax::{combined, is_punct};
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Token};

impl Options {
    /// Reads every option that it can, so that one mistake does not cause others.
    pub fn parse(tokens: TokenStream) -> (Self, syn::Result<()>) {
        let (mut options, parsed) = Self::parse_each(tokens.clone());
        options.attempt_in_setting = options.find_attempt_in_setting(tokens);
        let outcome = parsed.and_then(|()| options.validate());
        (options, outcome)
    }

    /// The same, without asking whether the options go together.
    pub fn parse_each(tokens: TokenStream) -> (Self, syn::Result<()>) {
        let mut options = Self::default();
        let mut errors = Vec::new();
        for tokens in split(tokens) {
            errors.extend(options.parse_one(tokens).err());
        }
        (options, combined(errors).map_or(Ok(()), Err))
    }

    /// Parses a run of tokens that holds one known option at most.
    pub fn parse_one(&mut self, tokens: TokenStream) -> syn::Result<()> {
        units::reject_detached_units(tokens.clone())?;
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
}

/// Cuts before each comma that is followed by what looks like a known option.
///
/// Not every comma ends an option: `|error, event|` and `HashMap::<K, V>` have their own.
pub(super) fn split(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let starts_option = |index: usize| {
        let is_known = matches!(&tokens[index], TokenTree::Ident(name) if row_of(name).is_some());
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

pub(super) fn row_of(name: &Ident) -> Option<&'static Row> {
    let name = name.to_string();
    ROWS.iter().find(|row| row.example.starts_with(&name) && row.name() == name)
}

fn parse_key(input: ParseStream<'_>) -> syn::Result<Key> {
    let ident = input.call(Ident::parse_any).map_err(|error| {
        Error::new(error.span(), "expected the name of an option, as in `retries = 5`")
    })?;
    match row_of(&ident) {
        Some(row) => Ok(Key { ident, example: row.example }),
        None => Err(suggest::unknown_option(&ident, ROWS.iter().map(Row::name))),
    }
}
