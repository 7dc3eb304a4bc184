//! How far the body visibly goes with each argument.

mod expressions;
mod macros;
mod methods;
mod stores;
mod walker;

pub(super) use methods::{seems_to_borrow, surely_borrowed};
pub(super) use stores::may_store_borrow;
pub use walker::{Extent, Usage};

use super::parameters::Parameter;
use crate::syntax::{is_punct, is_word, leaves};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit::Visit;
use syn::{Block, Expr};
use walker::Walker;

pub fn in_block(parameters: &[Parameter], block: &Block) -> Vec<Usage> {
    let mut walker = Walker::new(parameters);
    walker.visit_block(block);
    let tokens = leaves(block.to_token_stream());
    let has_cfg = tokens.windows(2).any(|pair| is_punct(&pair[0], '#') && is_word(&pair[1], "cfg"));
    // What is consumed under `#[cfg]` may not be, and a macro may have bound the name anew.
    for usage in walker.usages.iter_mut().filter(|usage| has_cfg || usage.is_given_to_macro) {
        usage.extent = usage.extent.min(Extent::Escapes);
        usage.is_assigned &= !usage.is_given_to_macro;
    }
    walker.usages
}

pub fn in_expressions(
    parameters: &[Parameter],
    exprs: impl IntoIterator<Item = Expr>,
) -> Vec<Usage> {
    let mut walker = Walker::new(parameters);
    exprs.into_iter().for_each(|expr| walker.visit_expr(&expr));
    walker.usages
}

/// Whether each parameter appears in `tokens` at all.
pub fn mentions(parameters: &[Parameter], tokens: TokenStream) -> Vec<bool> {
    let mut walker = Walker::new(parameters);
    walker.scan(tokens);
    walker.usages.iter().map(Usage::is_used).collect()
}
