//! Gives a pattern's variables what is known about the matched value.

use super::Walk;
use crate::questions::flow::Value;
use crate::questions::place::{Access, Place};
use quote::ToTokens;
use syn::Pat;
use syn::visit::{self, Visit};

/// What has become of a take's data, where a pattern matches its result.
#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    /// `None`, `Err(error)`, `Some(Err(error))` or `Ok(0)`.
    Absent,
    Ignored,
    Bound,
}

pub fn data_in(pat: &Pat) -> Data {
    match pat {
        Pat::Ident(binding) if binding.ident == "None" => Data::Absent,
        Pat::Lit(_) => Data::Absent,
        Pat::Wild(_) => Data::Ignored,
        Pat::Guard(syn::PatGuard { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => data_in(pat),
        Pat::Or(or) if or.cases.iter().all(|case| data_in(case) == Data::Absent) => Data::Absent,
        Pat::TupleStruct(variant) if variant.path.is_ident("Err") => Data::Absent,
        Pat::TupleStruct(variant) => unwrapped(variant).map_or(Data::Bound, data_in),
        _ => Data::Bound,
    }
}

/// The `x` in `Some(x)` or `Ok(x)`.
fn unwrapped(variant: &syn::PatTupleStruct) -> Option<&Pat> {
    variant.elems.first().filter(|_| variant.path.is_ident("Some") || variant.path.is_ident("Ok"))
}

impl Walk<'_> {
    pub(super) fn bind_if_it_matches(&mut self, pat: &Pat, value: Value) {
        if data_in(pat) == Data::Absent {
            self.flow = self.flow.without_data_from(&value);
        }
        self.bind(pat, value);
    }

    pub(super) fn bind(&mut self, pat: &Pat, value: Value) {
        if data_in(pat) == Data::Ignored {
            self.discard(&value);
        }
        Binder { walk: self, value }.visit_pat(pat);
    }

    /// The value as a variable holds it from here on.
    pub(super) fn stored(&self, value: Value) -> Value {
        let (place, older_than) = (value.place.map(Place::moved), Some(self.next_risk()));
        Value { place, older_than, is_named: true, ..value }
    }
}

struct Binder<'a, 'b> {
    walk: &'a mut Walk<'b>,
    value: Value,
}

impl Visit<'_> for Binder<'_, '_> {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        let mut value = self.value.clone();
        if binding.by_ref.is_some() {
            value.place = value.place.map(|place| place.borrowed(Access::Unique));
        }
        let value = self.walk.stored(value);
        self.walk.scope.variables.declare(&binding.ident, binding.mutability.is_some(), value);
        visit::visit_pat_ident(self, binding);
    }

    fn visit_field_pat(&mut self, field: &syn::FieldPat) {
        let name = field.member.to_token_stream().to_string();
        let value = Value::at(self.value.place.clone().map(|place| place.field(name)));
        Binder { walk: self.walk, value }.visit_pat(&field.pat);
    }

    fn visit_pat_tuple_struct(&mut self, variant: &syn::PatTupleStruct) {
        let value =
            if variant.path.is_ident("Err") { Value::default() } else { self.value.clone() };
        visit::visit_pat_tuple_struct(&mut Binder { walk: self.walk, value }, variant);
    }

    fn visit_pat_guard(&mut self, guarded: &syn::PatGuard) {
        self.visit_pat(&guarded.pat);
        self.walk.condition(&guarded.guard);
    }

    skip!(visit_expr: &syn::Expr, visit_block: &syn::Block, visit_type: &syn::Type, visit_path: &syn::Path);
}
