//! Options that are each well formed, but do not go together.

use super::callable::Callable;
use super::row::Property;
use super::schedule::{Backoff, Jitter};
use super::table::{Given, Options, ROWS};
use crate::syntax::{is_word, leaves, same_name};
use proc_macro2::{Ident, TokenTree};
use syn::Expr;
use syn::visit::Visit;

impl Options {
    pub(super) fn validate(&self) -> syn::Result<()> {
        if let (Some(_), Some(retry_if)) = (&self.retry_on, key(&self.retry_if)) {
            bail!(
                retry_if,
                "`retry_on` and `retry_if` exclude each other; keep `retry_if`, which sees errors \
                 too"
            );
        }
        if self.is_blocking() {
            self.validate_blocking()?;
        }
        self.validate_hedge()?;
        self.validate_schedule()?;
        self.validate_guards()?;
        self.validate_before_retry()?;
        if let Some(name) = repeated(self.named_parameters()) {
            bail!(name, "this parameter is named twice; put it in either `keep` or `fresh`, once");
        }
        if let Some(name) = repeated(self.variables()) {
            bail!(name, "the options declare `{name}` twice; rename one");
        }
        Ok(())
    }

    /// Fails for the first option with a property that `objection` has a message for.
    pub fn refuse(&self, objection: impl Fn(Property) -> Option<&'static str>) -> syn::Result<()> {
        for option in self.written() {
            if let Some(why) = option.properties.iter().copied().find_map(&objection) {
                bail!(option.key, "{}", why.replace("{}", &option.key.to_string()));
            }
        }
        Ok(())
    }

    fn validate_hedge(&self) -> syn::Result<()> {
        if self.hedge.is_none() {
            return Ok(());
        }
        if let Some(token) = self.predicate().and_then(Callable::async_token) {
            bail!(
                token,
                "under `hedge`, the other copies would stand still while the predicate awaits; make \
                 it a plain closure, or hedge an inner function"
            );
        }
        self.refuse(
            |property| if let Property::CannotHedge(why) = property { Some(why) } else { None },
        )
    }

    fn validate_schedule(&self) -> syn::Result<()> {
        if let (Some(_), Some(retrier)) = (&self.policy, key(&self.retrier)) {
            bail!(retrier, "a `Retrier` has its own policy; remove `policy`");
        }
        let has_closure = matches!(self.backoff, Some(Given { value: Backoff::Closure(_), .. }));
        if let (true, Some(Given { key, value: Jitter::Named("Decorrelated") })) =
            (has_closure, &self.jitter)
        {
            bail!(
                key,
                "`decorrelated` jitter would replace the closure's schedule; use `full`, `equal` or a \
                 share such as `20%`"
            );
        }
        Ok(())
    }

    fn validate_blocking(&self) -> syn::Result<()> {
        self.refuse(
            |property| if let Property::CannotBlock(why) = property { Some(why) } else { None },
        )?;
        for option in self.written() {
            if let Some(Expr::Closure(syn::ExprClosure { asyncness: Some(token), .. })) =
                option.value.code()
            {
                bail!(token, "a `blocking` call cannot await; remove `async`");
            }
        }
        Ok(())
    }

    fn validate_guards(&self) -> syn::Result<()> {
        let has_breaker = self.breaker.is_some() || self.dependency.is_some();
        if let (Some(hook), false) = (key(&self.on_circuit), has_breaker) {
            bail!(hook, "`on_circuit` would never run; add a `breaker`");
        }
        if let (Some(option), false) = (key(&self.when_open), has_breaker) {
            bail!(option, "`when_open` would never act; add a `breaker` or a `dependency`");
        }
        let goes_on = self.when_open.as_ref().is_some_and(|given| given.value.uses_retry());
        if let (Some(option), true) = (key(&self.when_open), goes_on && self.never_retries()) {
            bail!(option, "`when_open` uses up a retry, and `retries = 0` allows none; allow some");
        }
        if let (Some(option), false) = (key(&self.queue_timeout), self.any(Property::Queues)) {
            bail!(
                option,
                "`queue_timeout` limits the wait for {}, and there is none; use `timeout` to limit \
                 an attempt",
                list_of(Property::Queues)
            );
        }
        let error_maker = self.first_that(Property::MakesErrors);
        if let (Some(hook), None) = (key(&self.into_error), error_maker) {
            bail!(
                hook,
                "`into_error` converts the errors of {}, and there is none; use `fallback` to \
                 change the function's own error",
                list_of(Property::MakesErrors)
            );
        }
        let needs_retries = self.first_that(Property::NeedsRetries);
        let has_retries = self.retries.is_some()
            || self.policy.is_some()
            || self.retrier.is_some()
            || self.dependency.is_some();
        if let (Some(guard), false) = (needs_retries, has_retries) {
            bail!(
                guard,
                "`{guard}` needs `retries = N` beside it, or `retries = 0` for none; the default \
                 would run the body up to 4 times"
            );
        }
        Ok(())
    }

    /// The hook is written in place with each `return` rewritten, which a macro's input cannot be.
    fn validate_before_retry(&self) -> syn::Result<()> {
        let mut search = ReturnInMacro(None);
        if let Some(Callable::Closure(closure)) =
            self.before_retry.as_ref().map(|given| &given.value.0)
        {
            search.visit_expr(&closure.body);
        }
        match search.0 {
            Some(token) => bail!(
                token,
                "`before_retry` cannot `return` from inside a macro call; return after the macro, \
                 or move it to a function"
            ),
            None => Ok(()),
        }
    }
}

fn key<T>(option: &Option<Given<T>>) -> Option<&Ident> {
    option.as_ref().map(|given| &given.key)
}

/// Every option with this property, as in "`a`, `b` and `c`".
fn list_of(wanted: Property) -> String {
    let rows = ROWS.iter().filter(|row| row.properties.contains(&wanted));
    let list = rows.map(|row| format!("`{}`", row.name())).collect::<Vec<_>>().join(", ");
    list.rsplit_once(", ").map_or(list.clone(), |(most, last)| format!("{most} and {last}"))
}

struct ReturnInMacro(Option<TokenTree>);

impl Visit<'_> for ReturnInMacro {
    fn visit_macro(&mut self, call: &syn::Macro) {
        let found = leaves(call.tokens.clone()).into_iter().find(|token| is_word(token, "return"));
        self.0 = self.0.take().or(found);
    }

    fn visit_expr_async(&mut self, _: &syn::ExprAsync) {}
    fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}
    fn visit_item(&mut self, _: &syn::Item) {}
}

fn repeated<'a>(names: impl Iterator<Item = &'a Ident>) -> Option<&'a Ident> {
    let names: Vec<_> = names.collect();
    let is_repeat =
        |&index: &usize| names[..index].iter().any(|earlier| same_name(earlier, names[index]));
    (0..names.len()).find(is_repeat).map(|index| names[index])
}
