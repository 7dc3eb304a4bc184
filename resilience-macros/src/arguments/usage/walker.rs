//! Keeps track of scopes, and of the furthest use of each parameter so far.

use super::methods;
use crate::arguments::parameters::Parameter;
use crate::syntax::{as_ident, peel, root, same_hygiene, same_name};
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::{Expr, UnOp};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    #[default]
    Unused,
    Borrowed,
    /// Behind an index, where it may be changed but cannot be consumed.
    InPlace,
    /// Through a method or a macro with the name of one that only borrows. It may be the user's own.
    SeemsBorrowed,
    /// Through a method or a field, which may or may not consume it.
    Unclear,
    /// As a whole, in a way that may move it.
    Escapes,
    /// As a whole, in a way that moves anything but a reference.
    Consumed,
}

#[derive(Clone, Default)]
pub struct Usage {
    pub extent: Extent,
    /// It, or a part of it, is assigned to or borrowed with `&mut`.
    pub is_assigned: bool,
    /// A `move` closure or block takes it.
    pub is_captured: bool,
    pub(super) is_given_to_macro: bool,
}

impl Usage {
    pub fn is_used(&self) -> bool {
        self.extent != Extent::Unused
    }
}

pub(super) struct Walker<'a> {
    parameters: &'a [Parameter],
    pub(super) usages: Vec<Usage>,
    /// The parameters' names that the body has bound anew in the scopes around the current point.
    shadowed: Vec<Ident>,
    pub(super) in_move_capture: bool,
    pub(super) in_macro: bool,
}

impl<'a> Walker<'a> {
    pub(super) fn new(parameters: &'a [Parameter]) -> Self {
        let usages = vec![Usage::default(); parameters.len()];
        Self { parameters, usages, shadowed: Vec::new(), in_move_capture: false, in_macro: false }
    }

    pub(super) fn bind(&mut self, name: &Ident) {
        if self.parameters.iter().any(|parameter| same_name(&parameter.ident, name)) {
            self.shadowed.push(name.clone());
        }
    }

    /// The parameters that a name may refer to. Two may share a name under opposite `#[cfg]`s.
    fn candidates(&self, name: &str, span: Span) -> Vec<usize> {
        let is_spelled_so = |ident: &Ident| ident.unraw() == name;
        let mut found: Vec<_> = (0..self.parameters.len())
            .filter(|&index| is_spelled_so(&self.parameters[index].ident))
            .collect();
        // A local of a `macro_rules!` macro does not hide its caller's variable.
        let hides = |shadow: &Ident| is_spelled_so(shadow) && same_hygiene(shadow.span(), span);
        if !found.is_empty() && self.shadowed.iter().any(hides) {
            found.clear();
        }
        found
    }

    /// Whether a name at `span` is that parameter for certain.
    fn is_certain(&self, index: usize, span: Span) -> bool {
        !self.in_macro && same_hygiene(self.parameters[index].ident.span(), span)
    }

    fn raise(&mut self, index: usize, span: Span, mut extent: Extent) {
        if self.in_move_capture {
            extent = extent.max(Extent::Escapes);
        }
        if extent == Extent::Consumed && !self.is_certain(index, span) {
            extent = Extent::Escapes;
        }
        let usage = &mut self.usages[index];
        usage.is_captured |= self.in_move_capture;
        usage.is_given_to_macro |= self.in_macro && extent == Extent::Escapes;
        usage.extent = usage.extent.max(extent);
    }

    pub(super) fn note_text(&mut self, name: &str, span: Span, extent: Extent) {
        self.candidates(name, span).into_iter().for_each(|index| self.raise(index, span, extent));
    }

    pub(super) fn note(&mut self, name: &Ident, extent: Extent) {
        self.note_text(&name.unraw().to_string(), name.span(), extent);
    }

    pub(super) fn method_call(&mut self, receiver: &Ident, method: &Ident, has_arguments: bool) {
        let span = receiver.span();
        for index in self.candidates(&receiver.unraw().to_string(), span) {
            let kind = self.parameters[index].kind;
            self.raise(index, span, methods::extent(kind, method, has_arguments));
        }
    }

    /// Visits `x`, `x.field`, `x[i]` or `*x` in a position that goes this far with it.
    pub(super) fn place(&mut self, expr: &Expr, extent: Extent) {
        let part = extent.min(Extent::Unclear);
        match peel(expr) {
            Expr::Field(field) => self.place(&field.base, part),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.place(&unary.expr, part)
            }
            Expr::Index(index) => {
                self.place(&index.expr, extent.min(Extent::InPlace));
                self.visit_expr(&index.index);
            }
            Expr::Path(_) => as_ident(expr).into_iter().for_each(|name| self.note(name, extent)),
            other => self.visit_expr(other),
        }
    }

    /// A method may change even a shared element, through a `Cell`, so an index is no protection.
    pub(super) fn receiver(&mut self, expr: &Expr) {
        self.place(expr, Extent::Unclear);
        root(expr).into_iter().for_each(|name| self.note(name, Extent::Unclear));
    }

    pub(super) fn assigned_place(&mut self, expr: &Expr) {
        self.place(expr, Extent::Unclear);
        let Some(name) = root(expr) else { return };
        for index in self.candidates(&name.unraw().to_string(), name.span()) {
            self.usages[index].is_assigned |= self.is_certain(index, name.span());
        }
    }

    pub(super) fn scope(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = (self.shadowed.len(), self.in_move_capture, self.in_macro);
        walk(self);
        self.shadowed.truncate(outer.0);
        (self.in_move_capture, self.in_macro) = (outer.1, outer.2);
    }
}
