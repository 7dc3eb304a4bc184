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
        self.check_exclusions()?;
        if let Some((option, why)) = self.idle_option() {
            bail!(option, "{why}");
        }
        self.validate_retries()?;
        self.validate_before_retry()?;
        self.validate_question_marks()?;
        if let Some(name) = repeated(self.named_parameters()) {
            bail!(name, "this parameter is named twice; put it in either `keep` or `fresh`, once");
        }
        if let Some(name) = repeated(self.variables()) {
            bail!(name, "the options declare `{name}` twice; rename one");
        }
        Ok(())
    }

    /// Fails for two options that cannot stand beside each other.
    pub(super) fn check_exclusions(&self) -> syn::Result<()> {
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
        let goes_on = self.when_open.as_ref().is_some_and(|given| given.value.uses_retry());
        if let (Some(option), true) = (key(&self.when_open), goes_on && self.never_retries()) {
            bail!(option, "`when_open` uses up a retry, and `retries = 0` allows none; allow some");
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

    /// The first option that would never act, and the error to give for it.
    pub(super) fn idle_option(&self) -> Option<(Ident, String)> {
        let has_breaker = self.breaker.is_some() || self.dependency.is_some();
        let idle = |option: Option<&Ident>, is_needed: bool| option.filter(|_| !is_needed).cloned();
        if let Some(hook) = idle(key(&self.on_circuit), has_breaker) {
            return Some((hook, "`on_circuit` would never run; add a `breaker`".into()));
        }
        if let Some(option) = idle(key(&self.when_open), has_breaker) {
            return Some((
                option,
                "`when_open` would never act; add a `breaker` or a `dependency`".into(),
            ));
        }
        if let Some(option) = idle(key(&self.queue_timeout), self.any(Property::Queues)) {
            let queues = list_of(Property::Queues);
            let why = format!(
                "`queue_timeout` limits the wait for {queues}, and there is none; use `timeout` to limit \
                 an attempt"
            );
            return Some((option, why));
        }
        let hook = idle(key(&self.into_error), self.any(Property::MakesErrors))?;
        let makers = list_of(Property::MakesErrors);
        let why = format!(
            "`into_error` converts the errors of {makers}, and there is none; use `fallback` to change the \
             function's own error"
        );
        Some((hook, why))
    }

    fn validate_question_marks(&self) -> syn::Result<()> {
        for option in
            self.written().filter(|option| option.properties.contains(&Property::CannotFail))
        {
            let mut search = HiddenExits::default();
            if let Some(Expr::Closure(closure)) = option.value.code() {
                search.visit_expr(&closure.body);
            }
            if let Some(token) = search.question_mark {
                bail!(
                    token,
                    "`{}` cannot fail, so it has no use for `?`; handle the error here, or do this work in \
                     `before_retry`, where a `?` fails the next attempt",
                    option.key
                );
            }
        }
        Ok(())
    }

    fn validate_retries(&self) -> syn::Result<()> {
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
        let mut search = HiddenExits::default();
        if let Some(Callable::Closure(closure)) =
            self.before_retry.as_ref().map(|given| &given.value.0)
        {
            search.visit_expr(&closure.body);
        }
        match search.return_in_macro {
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

/// The first ways out of a closure's body that are no plain `return`.
#[derive(Default)]
struct HiddenExits {
    question_mark: Option<syn::Token![?]>,
    return_in_macro: Option<TokenTree>,
}

impl Visit<'_> for HiddenExits {
    fn visit_expr_try(&mut self, expr: &syn::ExprTry) {
        self.question_mark.get_or_insert(expr.question_token);
        self.visit_expr(&expr.expr);
    }

    fn visit_expr_try_block(&mut self, expr: &syn::ExprTryBlock) {
        let outside = self.question_mark;
        self.visit_block(&expr.block);
        self.question_mark = outside;
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let found = leaves(call.tokens.clone()).into_iter().find(|token| is_word(token, "return"));
        self.return_in_macro = self.return_in_macro.take().or(found);
    }

    fn visit_expr_async(&mut self, _: &syn::ExprAsync) {}
    fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}
    skip!(visit_item: &syn::Item, visit_type: &syn::Type, visit_pat: &syn::Pat, visit_attribute: &syn::Attribute);
}

fn repeated<'a>(names: impl Iterator<Item = &'a Ident>) -> Option<&'a Ident> {
    let names: Vec<_> = names.collect();
    let is_repeat =
        |&index: &usize| names[..index].iter().any(|earlier| same_name(earlier, names[index]));
    (0..names.len()).find(is_repeat).map(|index| names[index])
}
