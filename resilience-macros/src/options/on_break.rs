//! `on_break = reopen` or `give_up`

use super::value::{Key, Value};
use crate::syntax::as_ident;
use syn::parse::ParseStream;

#[derive(PartialEq)]
pub enum OnBreak {
    Reopen,
    GiveUp,
}

impl Value for OnBreak {
    fn parse(key: &Key, input: ParseStream<'_>) -> syn::Result<Self> {
        let expr = key.expression(input)?;
        match as_ident(&expr) {
            Some(word) if word == "reopen" => Ok(Self::Reopen),
            Some(word) if word == "give_up" => Ok(Self::GiveUp),
            _ => bail!(
                expr,
                "write `reopen` to run the block again, or `give_up` to end the stream with its error"
            ),
        }
    }
}
