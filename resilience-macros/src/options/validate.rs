//! Options that are each well formed, but do not go together.

use super::{Callable, Options, key};
use crate::syntax::{is_word, leaves, same_name};
use proc_macro2::{Ident, TokenTree};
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
        self.validate_guards()?;
        self.validate_repair()?;
        if let Some(name) = repeated(self.named_parameters()) {
            bail!(name, "this parameter is named twice; put it in either `keep` or `fresh`, once");
        }
        if let Some(name) = repeated(self.variables()) {
            bail!(name, "the options declare `{name}` twice; rename one");
        }
        Ok(())
    }

    fn validate_blocking(&self) -> syn::Result<()> {
        if let Some(limit) = key(&self.timeout).or(key(&self.deadline)) {
            bail!(
                limit,
                "`{limit}` cannot cancel a `blocking` attempt; use `max_elapsed` to stop retrying \
                 in time"
            );
        }
        if let Some(stop_on) = key(&self.stop_on) {
            bail!(
                stop_on,
                "a `blocking` call cannot await `stop_on`; check a flag in `retry_on` instead"
            );
        }
        let repair = self.before_retry.as_ref().and_then(|given| given.value.0.async_token());
        let fallback = self.fallback.as_ref().and_then(|given| given.value.0.async_token());
        if let Some(token) = repair.or(fallback) {
            bail!(token, "a `blocking` call cannot await; remove `async`");
        }
        Ok(())
    }

    fn validate_guards(&self) -> syn::Result<()> {
        if let (Some(hook), None) = (key(&self.on_circuit), &self.breaker) {
            bail!(hook, "`on_circuit` would never run; add a `breaker`");
        }
        if let (Some(hook), None) = (key(&self.into_error), self.error_maker()) {
            bail!(
                hook,
                "`into_error` converts the errors of `timeout`, `deadline` and `breaker`, and \
                 there is none; use `fallback` to change the function's own error"
            );
        }
        if let (Some(guard), None, None) =
            (self.error_maker().or(key(&self.fallback)), &self.retries, &self.policy)
        {
            bail!(
                guard,
                "`{guard}` needs `retries = N` beside it, or `retries = 0` for none; the default \
                 would run the body up to 4 times"
            );
        }
        Ok(())
    }

    /// The hook is written in place with each `return` rewritten, which a macro's input cannot be.
    fn validate_repair(&self) -> syn::Result<()> {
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
