//! The breaker, the budget, and the errors that guards make.

use super::settings::duration_literal;
use super::{Paths, Writer};
use crate::options::{Breaker, Budget, DurationValue, Number};
use crate::syntax::first_span;
use proc_macro2::{Literal, Span, TokenStream};
use quote::ToTokens;
use syn::Expr;

impl Writer<'_> {
    /// Declares this function's own breaker and budget, and pays for the call.
    pub(super) fn set_up_guards(&self) -> TokenStream {
        let Paths { root, private, .. } = self.paths;
        let mut tokens = TokenStream::new();
        if let Some(Breaker::Own { failures, open_for }) =
            self.options.breaker.as_ref().map(|given| &given.value)
        {
            tokens.extend(self.own_breaker(failures, open_for));
        }
        if let Some(Budget::Own { share }) = self.options.budget.as_ref().map(|given| &given.value)
        {
            let share = Literal::f64_suffixed(*share);
            tokens.extend(code!(static __RESILIENCE_BUDGET: #root::RetryBudget = #root::RetryBudget::new(#share);));
        }
        tokens.extend(self.budget().map(|budget| code!(#private::deposit(#budget);)));
        tokens.extend(self.breaker().map(|_| code!(let mut __permit = #private::Permit::NONE;)));
        tokens
    }

    fn own_breaker(&self, failures: &Number<u32>, open_for: &DurationValue) -> TokenStream {
        let Paths { root, private, .. } = self.paths;
        let count = match failures {
            Number::Literal(count) => count.to_token_stream(),
            Number::Expr(expr) => code!(#private::count(#expr)),
        };
        let duration = match open_for {
            DurationValue::Literal(duration) => duration_literal(self.paths, *duration),
            DurationValue::Expr(expr) => expr.to_token_stream(),
        };
        let (ty, new) =
            (code!(#root::CircuitBreaker), code!(#root::CircuitBreaker::new(#count, #duration)));
        if self.has_constant_breaker() {
            return code!(static __RESILIENCE_BREAKER: #ty = #new;);
        }
        code! {
            static __RESILIENCE_BREAKER: #private::OnceLock<#ty> = #private::OnceLock::new();
            let __breaker = __RESILIENCE_BREAKER.get_or_init(|| #new);
        }
    }

    fn has_constant_breaker(&self) -> bool {
        let breaker = self.options.breaker.as_ref().map(|given| &given.value);
        matches!(
            breaker,
            Some(Breaker::Own {
                failures: Number::Literal(_),
                open_for: DurationValue::Literal(_)
            })
        )
    }

    /// A `&CircuitBreaker`, evaluated at each use so that nothing stays borrowed during an attempt.
    pub(super) fn breaker(&self) -> Option<TokenStream> {
        let root = &self.paths.root;
        Some(match &self.options.breaker.as_ref()?.value {
            Breaker::Shared(expr) => self.shared(expr, code!(#root::CircuitBreaker)),
            Breaker::Own { .. } if self.has_constant_breaker() => code!(&__RESILIENCE_BREAKER),
            Breaker::Own { .. } => code!(__breaker),
        })
    }

    pub(super) fn budget(&self) -> Option<TokenStream> {
        let root = &self.paths.root;
        Some(match &self.options.budget.as_ref()?.value {
            Budget::Shared(expr) => self.shared(expr, code!(#root::RetryBudget)),
            Budget::Own { .. } => code!(&__RESILIENCE_BUDGET),
        })
    }

    /// Coerces through references, `Arc`s and guards. A wrong type gives the same error at each use,
    /// which rustc shows once.
    fn shared(&self, expr: &Expr, ty: TokenStream) -> TokenStream {
        let span = first_span(expr);
        let private = self.paths.private_at(span);
        code_at!(span=> #private::identity::<&#ty>(&(#expr)))
    }

    pub(super) fn gate(&self) -> Option<TokenStream> {
        let (Paths { root, private, .. }, name) = (self.paths, &self.settings.name);
        let breaker = self.breaker()?;
        let refused = self.guard_failure(code!(__call.refusal(#name, __retry_in)));
        let on_circuit = self.on_circuit();
        Some(code! {
            // In a statement of its own, so that a lock taken to reach the breaker is free again.
            let __admission = #private::admit(#breaker, #name, &mut __permit);
            match __admission {
                #private::Ok(__change) => { #on_circuit }
                #private::Err(__retry_in) => {
                    __result = #refused;
                    break '__ending #private::Some(#root::Reason::CircuitOpen);
                }
            }
        })
    }

    pub(super) fn book(&self, verdict: TokenStream) -> Option<TokenStream> {
        let (private, name) = (&self.paths.private, &self.settings.name);
        let breaker = self.breaker()?;
        let cut = if self.can_be_cut() { code!(__cut) } else { code!(#private::None) };
        let on_circuit = self.on_circuit();
        Some(code! {
            let __change = #private::book(#breaker, #name, &mut __permit, #verdict, #cut);
            #on_circuit
        })
    }

    fn on_circuit(&self) -> Option<TokenStream> {
        let private = &self.paths.private;
        let hook = self.event_hook(&self.options.on_circuit, code!(__event))?;
        Some(code!(if let #private::Some(__event) = &__change { #hook }))
    }

    pub(super) fn can_be_cut(&self) -> bool {
        self.options.timeout.is_some() || self.options.deadline.is_some()
    }

    /// Makes the function's result out of a `resilience::Error`.
    pub(super) fn guard_failure(&self, error: TokenStream) -> TokenStream {
        let converted = match &self.options.into_error {
            Some(given) => {
                self.call(&given.value.0, &[code_at!(given.value.0.span()=> __error)], None)
            }
            None => {
                let span =
                    self.options.error_maker().map_or_else(Span::call_site, |key| key.span());
                let private = self.paths.private_at(span);
                code_at!(span=> #private::FromGuard::from_guard(__error))
            }
        };
        let (private, output) = (self.paths.private_at(self.output_span), &self.output);
        // The declared type comes first, so that a conversion to another is the one error.
        let err = code_at!(self.output_span=> #private::err_of(__typed));
        code!({
            let (__error, __typed) = (#error, #private::never::<#output>());
            let __err = #err;
            __err(#converted)
        })
    }
}
