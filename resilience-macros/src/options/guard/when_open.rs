//! `when_open = give_up`, `wait` or `retry`

use crate::options::value::{Key, Value};
use crate::syntax::as_ident;
use syn::parse::ParseStream;

pub struct WhenOpen {
    /// A variant of the runtime's enum of the same name.
    pub variant: &'static str,
}

impl WhenOpen {
    pub fn uses_retry(&self) -> bool {
        self.variant != "GiveUp"
    }
}

impl Value for WhenOpen {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let expr = key.expression(input)?;
        match as_ident(&expr) {
            Some(word) if word == "give_up" => Ok(Self { variant: "GiveUp" }),
            Some(word) if word == "wait" => Ok(Self { variant: "Wait" }),
            Some(word) if word == "retry" => Ok(Self { variant: "Retry" }),
            _ => bail!(
                expr,
                "write `give_up` to end the call, `wait` to sleep until the breaker lets a probe \
                 through, or `retry` to go on after the usual backoff"
            ),
        }
    }
}
