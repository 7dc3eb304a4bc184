//! Finds the user's body inside what `#[async_trait]` made of it.
//!
//! ```text
//! Box::pin(async move {
//!     let __self = self;            // rebindings, which stay outside the loop
//!     let x = x;
//!     let __ret: Output = { body };
//!     __ret
//! })
//! ```

use crate::syntax::receiver;
use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, FnArg, Local, Pat, Signature, Stmt, Type};

/// A function as its author wrote it.
pub struct Parts<'a> {
    pub rebindings: Vec<&'a mut Local>,
    pub output: Type,
    pub body: &'a mut Block,
}

pub fn has_expanded(signature: &Signature) -> bool {
    signature.asyncness.is_none()
        && signature.generics.lifetimes().any(|parameter| parameter.lifetime.ident == "async_trait")
}

/// What `#[async_trait]` calls `self` inside the body.
pub fn renamed_self(signature: &Signature) -> Option<Ident> {
    match signature.inputs.first() {
        Some(FnArg::Receiver(receiver)) if has_expanded(signature) => {
            Some(receiver::other_name(&receiver.self_token.into()))
        }
        _ => None,
    }
}

/// Calls `work` with the parts. Another attribute may have wrapped them, so they can be at any depth.
pub fn with_parts<R>(block: &mut Block, work: impl FnOnce(Parts<'_>) -> R) -> Option<R> {
    let mut search = Search { work: Some(work), outcome: None };
    search.visit_block_mut(block);
    search.outcome
}

struct Search<F, R> {
    work: Option<F>,
    outcome: Option<R>,
}

impl<F: FnOnce(Parts<'_>) -> R, R> VisitMut for Search<F, R> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let Some(parts) = parts(block) else { return visit_mut::visit_block_mut(self, block) };
        if let Some(work) = self.work.take() {
            self.outcome = Some(work(parts));
        }
    }

    skip!(visit_item_mut: &mut syn::Item, visit_type_mut: &mut syn::Type, visit_pat_mut: &mut Pat, visit_path_mut: &mut syn::Path, visit_attribute_mut: &mut syn::Attribute);
}

fn parts(block: &mut Block) -> Option<Parts<'_>> {
    let mut rebindings = Vec::new();
    for stmt in &mut block.stmts {
        let Stmt::Local(local) = stmt else { continue };
        let output = match &local.pat {
            Pat::Type(typed) if is_result(&typed.pat) => (*typed.ty).clone(),
            _ => {
                rebindings.push(local);
                continue;
            }
        };
        let body = as_block(&mut local.init.as_mut()?.expr)?;
        return Some(Parts { rebindings, output, body });
    }
    None
}

/// A method that returns nothing has `_` in place of `__ret`.
fn is_result(pat: &Pat) -> bool {
    matches!(pat, Pat::Wild(_)) || matches!(pat, Pat::Ident(binding) if binding.ident == "__ret")
}

fn as_block(expr: &mut Expr) -> Option<&mut Block> {
    match expr {
        Expr::Group(group) => as_block(&mut group.expr),
        Expr::Block(body) => Some(&mut body.block),
        _ => None,
    }
}
