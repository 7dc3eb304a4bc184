//! `breaker(failures = 5, open_for = 30s)` and `breaker = SHARED`

use super::own_count;
use super::shared::shared;
use crate::options::duration::{self, DurationValue};
use crate::options::value::{GuardUse, Key, Number, Source, Step, Value};
use crate::paths::Paths;
use crate::syntax::as_ident;
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Token, token};

const TYPE: &str = "CircuitBreaker";

pub enum Breaker {
    Shared(Box<Expr>),
    Own { failures: Number<u32>, open_for: DurationValue },
}

impl Value for Breaker {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        if !input.peek(token::Paren) {
            if !input.peek(Token![=]) {
                bail!(key.ident, "write `breaker = SHARED_BREAKER` or `{}`", key.example);
            }
            return shared(key, &key.expression(input)?, TYPE).map(Self::Shared);
        }

        let (mut failures, mut open_for) = (None, None);
        for entry in key.list(input)?.parse_terminated(<Expr as Parse>::parse, Token![,])? {
            let Expr::Assign(assign) = &entry else {
                bail!(entry, "write `{}`, or `breaker = SHARED_BREAKER`", key.example);
            };
            let repeated = match as_ident(&assign.left) {
                Some(name) if name == "failures" => {
                    let rule = "`failures` must be a whole number from 1 to 4294967295";
                    failures
                        .replace(Number::read(&assign.right, |count| *count > 0, rule)?)
                        .is_some()
                }
                Some(name) if name == "open_for" => {
                    open_for.replace(DurationValue::read(&assign.right)?).is_some()
                }
                _ => bail!(
                    assign.left,
                    "expected `failures` or `open_for`; for more, share a `CircuitBreaker`"
                ),
            };
            if repeated {
                bail!(assign.left, "`{}` is given twice; keep one", assign.left.to_token_stream());
            }
        }
        match (failures, open_for) {
            (Some(failures), Some(open_for)) => Ok(Self::Own { failures, open_for }),
            _ => bail!(
                key.ident,
                "`breaker` needs both `failures` and `open_for`, as in `{}`",
                key.example
            ),
        }
    }

    fn guard(&self, paths: &Paths) -> Option<GuardUse> {
        let source = match self {
            Self::Shared(expr) => Source::Shared((**expr).clone()),
            Self::Own { failures, open_for } => own(paths, failures, open_for),
        };
        let steps = &[Step::Queue, Step::Admit, Step::Enclose, Step::Record, Step::LookAhead];
        Some(GuardUse { type_name: TYPE, source, steps })
    }
}

fn own(paths: &Paths, failures: &Number<u32>, open_for: &DurationValue) -> Source {
    let (root, mut settings) = (&paths.root, Vec::new());
    let failures = own_count(paths, failures, &mut settings);
    let open_for = match open_for {
        DurationValue::Literal(literal) => duration::to_code(paths, *literal),
        DurationValue::Expr(expr) => {
            settings.push((**expr).clone());
            expr.to_token_stream()
        }
    };
    Source::Own { value: code!(#root::CircuitBreaker::new(#failures, #open_for)), settings }
}
