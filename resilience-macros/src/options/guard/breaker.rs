//! `breaker(failures = 5, open_for = 30s)` and `breaker = SHARED`

use super::shared::shared;
use super::{own_count, percentage};
use crate::options::duration::{self, DurationValue};
use crate::options::value::{Asked, Composite, GuardUse, Key, Number, Source, Value};
use crate::paths::Paths;
use proc_macro2::{Ident, Literal};
use quote::ToTokens;
use std::time::Duration;
use syn::parse::ParseStream;
use syn::{Expr, Token, token};

const TYPE: &str = "CircuitBreaker";

const DEFAULT_MIN_ATTEMPTS: Number<u32> = Number::Literal(20);

pub enum Breaker {
    Shared(Box<Expr>),
    Own(Box<Settings>),
}

#[derive(Default)]
pub struct Settings {
    failures: Option<Number<u32>>,
    open_for: Option<DurationValue>,
    slow: Option<DurationValue>,
    failure_rate: Option<Number<f64>>,
    min_attempts: Option<Number<u32>>,
    window: Option<DurationValue>,
}

impl Value for Breaker {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        if !input.peek(token::Paren) {
            if !input.peek(Token![=]) {
                bail!(key.ident, "write `breaker = SHARED_BREAKER` or `{}`", key.example);
            }
            return shared(key, &key.expression(input)?, TYPE).map(Self::Shared);
        }

        let (list, mut settings) = (key.list(input)?, Settings::default());
        while !list.is_empty() {
            if !(list.peek(syn::Ident) && list.peek2(Token![=])) {
                bail!(
                    list.parse::<Expr>()?,
                    "write `{}`, or `breaker = SHARED_BREAKER`",
                    key.example
                );
            }
            let (name, _): (Ident, Token![=]) = (list.parse()?, list.parse()?);
            if settings.read(&name, &list)? {
                bail!(name, "`{name}` is given twice; keep one");
            }
            if !list.is_empty() {
                list.parse::<Token![,]>()?;
            }
        }
        let has_rate = settings.failure_rate.is_some();
        if !has_rate && (settings.min_attempts.is_some() || settings.window.is_some()) {
            bail!(
                key.ident,
                "`min_attempts` and `window` belong to a failure rate; add `failure_rate = 50%`"
            );
        }
        if settings.open_for.is_none() || !(has_rate || settings.failures.is_some()) {
            bail!(
                key.ident,
                "`breaker` needs `open_for`, and `failures` or `failure_rate`, as in `{}`",
                key.example
            );
        }
        Ok(Self::Own(settings.into()))
    }

    fn guard(&self, paths: &Paths) -> Option<GuardUse> {
        let source = match self {
            Self::Shared(expr) => Source::Shared((**expr).clone()),
            Self::Own(settings) => settings.source(paths)?,
        };
        Some(GuardUse {
            type_name: TYPE,
            source,
            asked: Asked::BeforeAndAfterAttempts,
            part_of: Some(Composite::Breaker),
        })
    }
}

impl Settings {
    /// Reads the value of one setting, and says whether it had one already.
    fn read(&mut self, name: &Ident, input: ParseStream<'_>) -> syn::Result<bool> {
        let count = || {
            let rule = format!("`{name}` must be a whole number from 1 to 4294967295");
            Number::read(&input.parse()?, |count| *count > 0, &rule)
        };
        let lasting = || {
            let expr = input.parse()?;
            match DurationValue::read(&expr)? {
                DurationValue::Literal(Duration::ZERO) => {
                    bail!(
                        expr,
                        "`{name}` cannot be zero; leave it out, or write a duration such as `5s`"
                    )
                }
                duration => Ok(duration),
            }
        };
        Ok(match &*name.to_string() {
            "failures" => self.failures.replace(count()?).is_some(),
            "min_attempts" => self.min_attempts.replace(count()?).is_some(),
            "open_for" => self.open_for.replace(DurationValue::read(&input.parse()?)?).is_some(),
            "slow" => self.slow.replace(lasting()?).is_some(),
            "window" => self.window.replace(lasting()?).is_some(),
            "failure_rate" => {
                let rule = "`failure_rate` must be from `0%` to `100%`";
                let rate = match percentage(input, rule)? {
                    Some(share) => Number::Literal(share),
                    None => {
                        Number::read(&input.parse()?, |share| (0.0..=1.0).contains(share), rule)?
                    }
                };
                self.failure_rate.replace(rate).is_some()
            }
            _ => bail!(
                name,
                "expected `failures`, `open_for`, `slow`, `failure_rate`, `min_attempts` or `window`"
            ),
        })
    }

    fn source(&self, paths: &Paths) -> Option<Source> {
        let (root, mut settings) = (&paths.root, Vec::new());
        let time = |value: &DurationValue, settings: &mut Vec<Expr>| match value {
            DurationValue::Literal(literal) => duration::to_code(paths, *literal),
            DurationValue::Expr(expr) => {
                settings.push((**expr).clone());
                expr.to_token_stream()
            }
        };
        let failures = self.failures.as_ref().unwrap_or(&Number::Literal(u32::MAX));
        let failures = own_count(paths, failures, &mut settings);
        let open_for = time(self.open_for.as_ref()?, &mut settings);
        let mut value = code!(#root::CircuitBreaker::new(#failures, #open_for));
        if let Some(slow) = &self.slow {
            let slow = time(slow, &mut settings);
            value.extend(code!(.slow(#slow)));
        }
        if let Some(rate) = &self.failure_rate {
            let rate = match rate {
                Number::Literal(share) => Literal::f64_suffixed(*share).into_token_stream(),
                Number::Expr(expr) => {
                    settings.push((**expr).clone());
                    expr.to_token_stream()
                }
            };
            let min_attempts = self.min_attempts.as_ref().unwrap_or(&DEFAULT_MIN_ATTEMPTS);
            let min_attempts = own_count(paths, min_attempts, &mut settings);
            value.extend(match self.window.as_ref().map(|window| time(window, &mut settings)) {
                Some(window) => code!(.failure_rate(#rate, #min_attempts, #window)),
                None => code!(.__failure_rate(#rate, #min_attempts)),
            });
        }
        Some(Source::Own { value, settings })
    }
}
