//! Declares the function's own guards, and composes the guards that each step borrows.
//!
//! ```text
//! budget = 10%                  =>   static BUDGET: RetryBudget = RetryBudget::new(0.1);
//!                                    step(&BUDGET)
//! breaker = self.b, rate = R    =>   step((Breaker::new(&self.b), Limits::NONE.rate([rate(&R)])))
//! dependency = shop, rate = R   =>   step(Beside::NONE.rate([rate(&R)]))
//! rate = [R, T.cost(n)]         =>   let cost = n;
//!                                    step(Limits::NONE.rate([rate(&R), rate(&T.cost(cost))]))
//! ```

use super::kept;
use super::local::{Local, Using};
use crate::options::{Asked, Composite, GuardUse, Options, Source};
use crate::paths::Paths;
use crate::syntax::first_span;
use crate::syntax::hygiene::own_span;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident};
use syn::Expr;

pub struct Guards<'a> {
    options: &'a Options,
    paths: &'a Paths,
    dependency: Option<&'a Local<Using>>,
    pub declarations: TokenStream,
    /// They go where the guards' expressions can use the attempt's number.
    pub checks: TokenStream,
    written: Vec<Written>,
}

struct Written {
    /// The option's name, which is also that of the runtime's method that takes this guard.
    option: Ident,
    /// Evaluated for each step, so that nothing stays borrowed or locked during an attempt.
    reference: TokenStream,
    asked: Asked,
    part_of: Option<Composite>,
}

impl<'a> Guards<'a> {
    pub fn new(
        options: &'a Options,
        paths: &'a Paths,
        dependency: Option<&'a Local<Using>>,
    ) -> Self {
        let (declarations, checks, written) = Default::default();
        let mut all = Self { options, paths, dependency, declarations, checks, written };
        options.guards().for_each(|(key, guard)| all.add(key, guard));
        all
    }

    fn add(&mut self, key: &Ident, GuardUse { type_name, source, asked, part_of }: GuardUse) {
        let (name, span) = (key.to_string(), own_span());
        let reference = self.reference(&name, &Ident::new(type_name, span), source);
        self.written.push(Written { option: Ident::new(&name, span), reference, asked, part_of });
    }

    /// Declares what the reference relies on, under names that contain `name`.
    fn reference(&mut self, name: &str, type_name: &Ident, source: Source) -> TokenStream {
        let (Paths { root, private, .. }, span) = (self.paths, own_span());
        let (own, ty) = (
            format_ident!("__RESILIENCE_{}", name.to_uppercase(), span = span),
            code!(#root::#type_name),
        );
        match source {
            // A wrong type gives the same error at each use, which rustc shows once.
            Source::Shared(expr) => {
                self.checks.extend(kept::check_guard(self.paths, &expr));
                let span = first_span(&expr);
                let (private, convert) =
                    (self.paths.private_at(span), format_ident!("shared_{name}", span = span));
                code_at!(span=> #private::#convert(&(#expr)))
            }
            Source::Own { value, settings } if settings.is_empty() => {
                self.declarations.extend(code!(static #own: #ty = #value;));
                code!(&#own)
            }
            Source::Own { value, .. } => {
                let made = format_ident!("__own_{name}", span = span);
                self.declarations.extend(code! {
                    static #own: #private::OnceLock<#ty> = #private::OnceLock::new();
                    let #made = #own.get_or_init(|| #value);
                });
                code!(#made)
            }
            Source::Rates(rates) => {
                let rates = rates.into_iter().enumerate().map(|(index, (source, cost))| {
                    self.rate(&format!("{name}{index}"), type_name, source, cost)
                });
                let rates: Vec<_> = rates.collect();
                code!([#(#rates),*])
            }
        }
    }

    fn rate(&mut self, name: &str, ty: &Ident, source: Source, cost: Option<Expr>) -> TokenStream {
        let limit = match source {
            Source::Shared(expr) => {
                self.checks.extend(kept::check_guard(self.paths, &expr));
                expr.into_token_stream()
            }
            own => self.reference(name, ty, own),
        };
        let span = first_span(&limit);
        let cost = cost.map(|cost| {
            if matches!(cost, Expr::Lit(_)) {
                return code_at!(span=> .cost(#cost));
            }
            // rustc's advice for a wrong type is to add a conversion after this span.
            let end = cost.to_token_stream().into_iter().last().map_or(span, |token| token.span());
            let variable = format_ident!("__cost_{name}", span = own_span().located_at(end));
            self.declarations.extend(code!(let #variable = #cost;));
            code_at!(span=> .cost(#variable))
        });
        let private = self.paths.private_at(span);
        let convert = if self.options.is_blocking() { "rate_for_blocking" } else { "rate" };
        let convert = Ident::new(convert, span);
        code_at!(span=> #private::#convert(&(#limit) #cost))
    }

    /// Whether an attempt holds a ticket from any guard.
    pub fn watch_attempts(&self) -> bool {
        self.dependency.is_some()
            || self.written.iter().any(|guard| guard.asked != Asked::AboutRetries)
    }

    /// The guards to ask before an attempt.
    pub fn to_admit(&self) -> TokenStream {
        self.of_attempts(|guard| guard.asked != Asked::AboutRetries)
    }

    /// The same type, for the steps after an attempt.
    pub fn to_tell(&self) -> TokenStream {
        self.of_attempts(|guard| guard.asked == Asked::BeforeAndAfterAttempts)
    }

    /// Adds a dependency's guards to the `written` ones, for a step that does not do so itself.
    pub fn with_dependency(&self, written: TokenStream) -> TokenStream {
        let dependency = self.dependency.iter();
        code!(#written #(.with(&#dependency))*)
    }

    /// The guard that pays for retries.
    pub fn budget(&self) -> Option<TokenStream> {
        self.written_budget().or(self.dependency.map(|dependency| code!(#dependency.budget())))
    }

    /// No step borrows it together with the other guards, so that it may be behind the same lock.
    pub fn written_budget(&self) -> Option<TokenStream> {
        let written = self.written.iter().find(|guard| guard.asked == Asked::AboutRetries);
        written.map(|guard| guard.reference.clone())
    }

    fn of_attempts(&self, is_asked: fn(&&Written) -> bool) -> TokenStream {
        let private = &self.paths.private;
        let when_open = self.options.when_open.as_ref().map(|given| {
            let variant = Ident::new(given.value.variant, own_span());
            code!(.when_open(#private::WhenOpen::#variant))
        });
        // The chain of method calls that builds the dependency's guard, or else the limits'.
        let (mut alone, mut chain) = (Vec::new(), TokenStream::new());
        for Written { option, reference, part_of, .. } in self.written.iter().filter(is_asked) {
            match (part_of, self.dependency) {
                (None, None) => alone.push(reference.clone()),
                (None, Some(_)) => chain.extend(code!(.also(#reference))),
                (Some(Composite::Breaker), None) => {
                    alone.push(code!(#private::Breaker::new(#reference) #when_open));
                }
                (Some(_), _) => chain.extend(code!(.#option(#reference))),
            }
        }
        // A limit beside a dependency is part of the ticket's type, even where it is not asked.
        let is_left_out =
            |guard: &Written| guard.asked == Asked::BeforeAttempts && !is_asked(&guard);
        if self.dependency.is_some() && self.written.iter().any(is_left_out) {
            chain.extend(code!(.also(#private::Limits::NONE)));
        }
        let has_limits = self.written.iter().any(|guard| guard.part_of == Some(Composite::Limits));
        let chained = match self.dependency {
            Some(_) => Some(code!(#private::Beside::NONE #chain #when_open)),
            None => has_limits.then(|| code!(#private::Limits::NONE #chain)),
        };
        composed(alone.into_iter().chain(chained))
    }
}

/// `()` for no guard, and pairs for several.
pub fn composed(guards: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    guards.into_iter().reduce(|first, next| code!((#first, #next))).unwrap_or_else(|| code!(()))
}
