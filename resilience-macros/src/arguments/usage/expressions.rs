//! What each kind of expression does to its operands.

use super::walker::{Extent, Walker};
use crate::syntax::{as_ident, is_comparison, is_compound_assignment};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Pat, UnOp};

impl<'ast> Visit<'ast> for Walker<'_> {
    fn visit_expr(&mut self, expr: &'ast Expr) {
        match expr {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.place(expr, Extent::Consumed),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.place(expr, Extent::Consumed)
            }
            Expr::Reference(reference) if reference.mutability.is_some() => {
                self.assigned_place(&reference.expr)
            }
            Expr::Reference(reference) => self.place(&reference.expr, Extent::Borrowed),
            Expr::RawAddr(address) => self.place(&address.expr, Extent::Unclear),
            Expr::Assign(assign) => {
                self.assigned_place(&assign.left);
                let discards = matches!(*assign.left, Expr::Infer(_));
                self.place(
                    &assign.right,
                    if discards { Extent::Borrowed } else { Extent::Consumed },
                );
            }
            Expr::Binary(binary) if is_comparison(binary.op) => {
                self.place(&binary.left, Extent::Borrowed);
                self.place(&binary.right, Extent::Borrowed);
            }
            Expr::Binary(binary) if is_compound_assignment(binary.op) => {
                self.assigned_place(&binary.left);
                self.visit_expr(&binary.right);
            }
            Expr::MethodCall(call) => {
                match as_ident(&call.receiver) {
                    Some(name) => self.method_call(name, &call.method, !call.args.is_empty()),
                    None if call.method == "clone" && call.args.is_empty() => {
                        self.place(&call.receiver, Extent::Borrowed)
                    }
                    None if call.method == "clone" => {
                        self.place(&call.receiver, Extent::SeemsBorrowed)
                    }
                    None => self.receiver(&call.receiver),
                }
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Call(call) => {
                self.place(&call.func, Extent::Unclear);
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Struct(literal) => {
                literal.fields.iter().for_each(|field| self.visit_field_value(field));
                literal.rest.iter().for_each(|rest| self.place(rest, Extent::Unclear));
            }
            Expr::Match(matched) => {
                self.place(&matched.expr, Extent::Escapes);
                matched
                    .arms
                    .iter()
                    .for_each(|arm| self.scope(|walker| visit::visit_arm(walker, arm)));
            }
            Expr::Let(binding) => {
                self.place(&binding.expr, Extent::Escapes);
                self.visit_pat(&binding.pat);
            }
            Expr::If(branch) => {
                self.scope(|walker| {
                    walker.visit_expr(&branch.cond);
                    walker.visit_block(&branch.then_branch);
                });
                branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::While(_) => self.scope(|walker| visit::visit_expr(walker, expr)),
            Expr::ForLoop(each) => self.scope(|walker| {
                walker.visit_expr(&each.expr);
                walker.visit_pat(&each.pat);
                walker.visit_block(&each.body);
            }),
            Expr::Closure(syn::ExprClosure { capture, .. })
            | Expr::Async(syn::ExprAsync { capture, .. }) => {
                self.scope(|walker| {
                    walker.in_move_capture |= capture.is_some();
                    visit::visit_expr(walker, expr);
                });
            }
            Expr::Verbatim(tokens) => self.scan(tokens.clone()),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.scope(|walker| visit::visit_block(walker, block));
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        local.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        if let Some(init) = &local.init {
            let pat = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
            let extent = match pat {
                Pat::Ident(binding) if binding.by_ref.is_none() => Extent::Consumed,
                Pat::Wild(_) => Extent::Borrowed,
                _ => Extent::Escapes,
            };
            self.place(&init.expr, extent);
            init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
        }
        // A `let` that may be compiled out hides nothing for certain.
        if !local.attrs.iter().any(|attribute| attribute.path().is_ident("cfg")) {
            self.visit_pat(&local.pat);
        }
    }

    fn visit_pat_ident(&mut self, pat: &'ast syn::PatIdent) {
        self.bind(&pat.ident);
        visit::visit_pat_ident(self, pat);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.macro_call(call);
    }

    fn visit_lit_str(&mut self, text: &'ast syn::LitStr) {
        if self.in_macro {
            self.format_string(&text.value(), text.span());
        }
    }

    /// Of the items in a body, only a macro can see the arguments.
    fn visit_item(&mut self, item: &'ast Item) {
        if let Item::Macro(definition) = item {
            self.scan(definition.mac.tokens.clone());
        }
    }

    skip!(visit_type: &syn::Type);
}
