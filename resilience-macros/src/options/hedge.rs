//! `hedge = 50ms`, `hedge = p95` and `hedge(after = 50ms, copies = 2)`

use super::duration::DurationValue;
use super::value::{Key, Number, Value};
use crate::syntax::as_ident;
use proc_macro2::Ident;
use syn::parse::ParseStream;
use syn::{Expr, Token, token};

pub struct Hedge {
    pub after: Delay,
    pub copies: Number<u32>,
}

pub enum Delay {
    Fixed(DurationValue),
    Percentile { thousandths: usize },
}

impl Value for Hedge {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        if !input.peek(token::Paren) {
            return Ok(Self { after: delay(&key.expression(input)?)?, copies: Number::Literal(1) });
        }
        const USAGE: &str = "write `hedge = 50ms` or `hedge(after = 50ms, copies = 2)`";
        let (list, mut after, mut copies) = (key.list(input)?, None, None);
        while !list.is_empty() {
            if !(list.peek(syn::Ident) && list.peek2(Token![=])) {
                bail!(list.parse::<Expr>()?, "{USAGE}");
            }
            let (name, _, value): (Ident, Token![=], Expr) =
                (list.parse()?, list.parse()?, list.parse()?);
            let rule = "`copies` must be a whole number from 1 to 4294967295";
            let is_repeated = match &*name.to_string() {
                "after" => after.replace(delay(&value)?).is_some(),
                "copies" => {
                    copies.replace(Number::read(&value, |count| *count > 0, rule)?).is_some()
                }
                _ => bail!(name, "expected `after` or `copies`"),
            };
            if is_repeated {
                bail!(name, "`{name}` is given twice; keep one");
            }
            if !list.is_empty() {
                list.parse::<Token![,]>()?;
            }
        }
        let Some(after) = after else { bail!(key.ident, "`hedge` needs a delay; {USAGE}") };
        Ok(Self { after, copies: copies.unwrap_or(Number::Literal(1)) })
    }
}

fn delay(expr: &Expr) -> syn::Result<Delay> {
    // `p99.9` parses as a field of `p99`.
    let (word, has_fraction) = match expr {
        Expr::Field(field) if matches!(field.member, syn::Member::Unnamed(_)) => {
            (&*field.base, true)
        }
        _ => (expr, false),
    };
    let word = as_ident(word).map(Ident::to_string).unwrap_or_default();
    let Some(rank) = word.strip_prefix('p').and_then(|digits| digits.parse::<u128>().ok()) else {
        return DurationValue::read(expr).map(Delay::Fixed);
    };
    match (rank, has_fraction) {
        (1..=99, false) => Ok(Delay::Percentile { thousandths: rank as usize * 10 }),
        (999, false) => Ok(Delay::Percentile { thousandths: 999 }),
        _ => bail!(expr, "a percentile is from `p1` to `p99`, or `p999` for 99.9"),
    }
}
