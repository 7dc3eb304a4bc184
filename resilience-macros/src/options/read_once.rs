//! Settings are read before the first attempt, so they cannot use what the options declare for later.

use super::parse::{row_of, split};
use super::row::Property;
use super::table::Options;
use super::value::Source;
use crate::syntax::{is_punct, leaves, same_name};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;

impl Options {
    /// The first use of the attempt's number in a setting, with that setting's name.
    pub(super) fn find_attempt_in_setting(&self, tokens: TokenStream) -> Option<(Ident, Ident)> {
        let number = &self.attempt.as_ref()?.value.0;
        let settings = split(tokens).into_iter().filter_map(|run| {
            let mut run = run.into_iter();
            let TokenTree::Ident(key) = run.next()? else { return None };
            row_of(&key)?.properties.contains(&Property::ReadOnce).then(|| (key, run.collect()))
        });
        let costs = self.guards().flat_map(|(_, guard)| match guard.source {
            Source::Rates(rates) => rates.into_iter().filter_map(|(_, cost)| cost).collect(),
            _ => Vec::new(),
        });
        let costs = costs.map(|cost| (Ident::new("cost", number.span()), cost.into_token_stream()));
        settings.chain(costs).find_map(|(key, value)| Some((key, variable_in(value, number)?)))
    }

    pub fn check_settings_of_function(&self) -> syn::Result<()> {
        self.check_dependency()?;
        match &self.attempt_in_setting {
            Some((key, name)) => bail!(
                name,
                "`{key}` is read once for the call, so it cannot change with `{name}`; use `{name}` in the \
                 body, or in the options of a `retry!` there"
            ),
            None => Ok(()),
        }
    }

    /// The only check for a block, where the name may be a variable further out. Nobody means that of a dependency.
    pub fn check_dependency(&self) -> syn::Result<()> {
        match &self.attempt_in_setting {
            Some((key, name)) if key == "dependency" => bail!(
                name,
                "a dependency is read once for the call, so it cannot change with `{name}`; to fail over, \
                 give an inner call the dependency, and let an outer one with `attempt = {name}` choose it, as \
                 the recipe \"Fail over to another replica\" shows"
            ),
            _ => Ok(()),
        }
    }
}

/// A closure may declare the name anew, so one is left to the compiler.
fn variable_in(value: TokenStream, wanted: &Ident) -> Option<Ident> {
    let tokens = leaves(value);
    let is_in_path = |token: Option<&TokenTree>| {
        token.is_some_and(|token| is_punct(token, ':') || is_punct(token, '!'))
    };
    let variable = |(index, token): (usize, &TokenTree)| {
        let before = tokens[..index].last();
        let is_other = is_in_path(before)
            || is_in_path(tokens.get(index + 1))
            || before.is_some_and(|dot| is_punct(dot, '.'));
        match token {
            TokenTree::Ident(name) if same_name(name, wanted) && !is_other => Some(name.clone()),
            _ => None,
        }
    };
    tokens
        .iter()
        .enumerate()
        .find_map(variable)
        .filter(|_| !tokens.iter().any(|token| is_punct(token, '|')))
}
