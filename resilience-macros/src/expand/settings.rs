//! Reads each setting once. Literals are written in place, so they take no room in the future.

use super::Paths;
use crate::options::{Backoff, DurationValue, Jitter, Number, Options, Retries};
use crate::syntax::first_span;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::ToTokens;
use std::time::Duration;
use syn::Expr;

pub struct Settings {
    /// The `let` statements that the expressions below rely on.
    pub bindings: TokenStream,
    pub name: TokenStream,
    /// A `&Policy`. It is put together where it is used, which is mostly after a failure.
    pub policy: TokenStream,
    pub timeout: TokenStream,
    pub deadline: TokenStream,
}

impl Settings {
    pub fn new(options: &Options, paths: &Paths, default_name: TokenStream) -> Self {
        let mut reader = Reader { paths, bindings: TokenStream::new(), count: 0 };
        let policy = reader.policy(options);
        let policy = if reader.count == 0 { code!(&const { #policy }) } else { code!(&#policy) };
        let private = &paths.private;
        let [timeout, deadline] = [&options.timeout, &options.deadline].map(|limit| match limit {
            Some(given) => reader.limit(&given.value.0),
            None => code!(#private::Duration::MAX),
        });
        let name = match options.name.as_ref().map(|given| &given.value) {
            Some(Expr::Lit(literal)) if matches!(literal.lit, syn::Lit::Str(_)) => {
                literal.to_token_stream()
            }
            Some(expr) => reader.bind(code!(&'static ::core::primitive::str), expr),
            None => default_name,
        };
        Self { bindings: reader.bindings, name, policy, timeout, deadline }
    }
}

pub fn duration_literal(paths: &Paths, duration: Duration) -> TokenStream {
    let (private, seconds, nanos) = (&paths.private, duration.as_secs(), duration.subsec_nanos());
    code!(#private::Duration::new(#seconds, #nanos))
}

struct Reader<'a> {
    paths: &'a Paths,
    bindings: TokenStream,
    count: usize,
}

impl Reader<'_> {
    fn bind(&mut self, ty: TokenStream, value: &dyn ToTokens) -> TokenStream {
        let variable = Ident::new(&format!("__setting{}", self.count), Span::mixed_site());
        self.count += 1;
        self.bindings.extend(code!(let #variable: #ty = #value;));
        variable.into_token_stream()
    }

    /// Passes `expr` through the runtime's function of this name, which says what types it takes.
    fn converted(&mut self, expr: &dyn ToTokens, conversion: &str) -> TokenStream {
        let span = first_span(&expr);
        let (private, conversion) = (self.paths.private_at(span), Ident::new(conversion, span));
        self.bind(code!(_), &code_at!(span=> #private::#conversion(#expr)))
    }

    fn duration(&mut self, value: &DurationValue) -> TokenStream {
        let private = &self.paths.private;
        match value {
            DurationValue::Literal(duration) => duration_literal(self.paths, *duration),
            DurationValue::Expr(expr) => self.bind(code!(#private::Duration), expr),
        }
    }

    fn limit(&mut self, value: &DurationValue) -> TokenStream {
        match value {
            DurationValue::Literal(_) => self.duration(value),
            DurationValue::Expr(expr) => self.converted(expr, "limit"),
        }
    }

    fn policy(&mut self, options: &Options) -> TokenStream {
        let root = &self.paths.root;
        let mut policy = match options.policy.as_ref().map(|given| &given.value) {
            Some(expr) => self.converted(&code_at!(first_span(expr)=> &(#expr)), "policy"),
            None => code!(#root::Policy::new()),
        };
        let calls = [
            options.retries.as_ref().map(|given| self.retries(&given.value)),
            options
                .backoff
                .as_ref()
                .map(|given| self.backoff(&given.value))
                .map(|value| code!(.backoff(#value))),
            options
                .jitter
                .as_ref()
                .map(|given| self.jitter(&given.value))
                .map(|value| code!(.jitter(#value))),
            options
                .max_elapsed
                .as_ref()
                .map(|given| self.limit(&given.value))
                .map(|value| code!(.max_elapsed(#value))),
            options
                .max_retry_after
                .as_ref()
                .map(|given| self.duration(&given.value))
                .map(|value| code!(.max_retry_after(#value))),
            options
                .reset_after
                .as_ref()
                .map(|given| self.duration(&given.value))
                .map(|value| code!(.reset_after(#value))),
        ];
        policy.extend(calls.into_iter().flatten());
        policy
    }

    fn retries(&mut self, retries: &Retries) -> TokenStream {
        let count = match retries {
            Retries::Forever => return code!(.forever()),
            Retries::Count(Number::Literal(count)) => count.to_token_stream(),
            Retries::Count(Number::Expr(expr)) => self.converted(expr, "count"),
        };
        code!(.retries(#count))
    }

    fn backoff(&mut self, backoff: &Backoff) -> TokenStream {
        let root = &self.paths.root;
        match backoff {
            Backoff::Expr(expr) => self.bind(code!(#root::Backoff), expr),
            Backoff::Named { kind, durations, factor } => {
                let durations: Vec<_> =
                    durations.iter().map(|duration| self.duration(duration)).collect();
                let factor = factor.iter().map(|factor| match factor {
                    Number::Literal(factor) => Literal::f64_suffixed(*factor).into_token_stream(),
                    Number::Expr(expr) => self.converted(expr, "factor"),
                });
                code!(#root::Backoff::#kind(#(#durations),*) #(.factor(#factor))*)
            }
        }
    }

    fn jitter(&mut self, jitter: &Jitter) -> TokenStream {
        let root = &self.paths.root;
        match jitter {
            Jitter::Expr(expr) => self.converted(expr, "jitter"),
            Jitter::Named(variant) => {
                let variant = Ident::new(variant, Span::mixed_site());
                code!(#root::Jitter::#variant)
            }
        }
    }
}
