//! How far the body visibly goes with each argument.

mod expressions;
mod macros;

use crate::syntax::{as_ident, is_punct, is_word, leaves, peel};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::{Block, Expr, UnOp};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    #[default]
    Unused,
    Borrowed,
    /// Through a method or a field, which may or may not consume it.
    Unclear,
    /// As a whole, in a way that may move it.
    Escapes,
    /// As a whole, in a way that moves anything but a reference.
    Consumed,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub extent: Extent,
    /// It, or a part of it, is assigned to or borrowed with `&mut`.
    pub is_assigned: bool,
    pub in_format_string: bool,
    /// A `move` closure or block takes it.
    pub is_captured: bool,
}

impl Usage {
    pub fn is_used(&self) -> bool {
        self.extent != Extent::Unused
    }
}

pub fn in_block(names: &[Ident], block: &Block) -> Vec<Usage> {
    let mut walker = Walker::new(names);
    walker.visit_block(block);
    let tokens = leaves(block.to_token_stream());
    // What is consumed under `#[cfg]` may not be.
    if tokens.windows(2).any(|pair| is_punct(&pair[0], '#') && is_word(&pair[1], "cfg")) {
        walker.usages.iter_mut().for_each(|usage| usage.extent = usage.extent.min(Extent::Escapes));
    }
    walker.usages
}

pub fn in_expressions(names: &[Ident], exprs: impl IntoIterator<Item = Expr>) -> Vec<Usage> {
    let mut walker = Walker::new(names);
    exprs.into_iter().for_each(|expr| walker.visit_expr(&expr));
    walker.usages
}

/// Whether each name appears in `tokens` at all.
pub fn mentions(names: &[Ident], tokens: TokenStream) -> Vec<bool> {
    let mut walker = Walker::new(names);
    walker.scan(tokens);
    walker.usages.iter().map(Usage::is_used).collect()
}

struct Walker {
    names: Vec<String>,
    usages: Vec<Usage>,
    /// Names that the body has bound anew in the scopes around the current point.
    shadowed: Vec<String>,
    in_move_capture: bool,
    in_macro: bool,
}

impl Walker {
    fn new(names: &[Ident]) -> Self {
        Self {
            names: names.iter().map(|name| name.unraw().to_string()).collect(),
            usages: vec![Usage::default(); names.len()],
            shadowed: Vec::new(),
            in_move_capture: false,
            in_macro: false,
        }
    }

    /// Two parameters may share a name under opposite `#[cfg]`s.
    fn usages_of(&mut self, name: &str) -> impl Iterator<Item = &mut Usage> {
        let is_visible = !self.shadowed.iter().any(|shadow| shadow == name);
        let pairs = self.names.iter().zip(&mut self.usages);
        pairs.filter(move |(known, _)| is_visible && *known == name).map(|(_, usage)| usage)
    }

    fn note(&mut self, name: &str, mut extent: Extent) {
        if self.in_move_capture {
            extent = extent.max(Extent::Escapes);
            self.usages_of(name).for_each(|usage| usage.is_captured = true);
        }
        if self.in_macro {
            extent = extent.min(Extent::Escapes);
        }
        self.usages_of(name).for_each(|usage| usage.extent = usage.extent.max(extent));
    }

    /// Visits `x`, `x.field`, `x[i]` or `*x` in a position that goes this far with it.
    fn place(&mut self, expr: &Expr, extent: Extent) {
        let part = extent.min(Extent::Unclear);
        match peel(expr) {
            Expr::Field(field) => self.place(&field.base, part),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.place(&unary.expr, part)
            }
            Expr::Index(index) => {
                // Nothing can be moved out of an index.
                self.place(&index.expr, Extent::Borrowed);
                self.visit_expr(&index.index);
            }
            Expr::Path(_) => as_ident(expr)
                .into_iter()
                .for_each(|name| self.note(&name.unraw().to_string(), extent)),
            other => self.visit_expr(other),
        }
    }

    fn assigned_place(&mut self, expr: &Expr) {
        self.place(expr, Extent::Unclear);
        let mut root = peel(expr);
        while let Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. }) = root
        {
            root = peel(base);
        }
        if let (Some(name), false) = (as_ident(root), self.in_macro) {
            self.usages_of(&name.unraw().to_string()).for_each(|usage| usage.is_assigned = true);
        }
    }

    fn scope(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = (self.shadowed.len(), self.in_move_capture, self.in_macro);
        walk(self);
        self.shadowed.truncate(outer.0);
        (self.in_move_capture, self.in_macro) = (outer.1, outer.2);
    }
}
