//! Keeps the body from moving a `&mut self` that cannot be renamed.
//!
//! ```text
//! let client = self;   =>   let client = (&mut *self);
//! ```
//!
//! A call moves `self` only if its parameter is generic, which the macro cannot see. Where something
//! else visibly borrows from `self`, the call cannot be moving it, and a unique reborrow would clash
//! with that borrow. Such a call stays as written.

use crate::arguments::is_borrow;
use crate::syntax::{as_ident, first_span, is_word, leaves};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Local, Token, UnOp};

pub fn at_each_use(body: &mut Block) {
    Reborrow { is_borrowed: false }.visit_block_mut(body);
}

struct Reborrow {
    /// Whether code around or before this point holds a borrow from `self`.
    is_borrowed: bool,
}

impl Reborrow {
    fn under_borrow(&mut self, borrows: bool, visit: impl FnOnce(&mut Self)) {
        let outer = self.is_borrowed;
        self.is_borrowed |= borrows;
        visit(self);
        self.is_borrowed = outer;
    }

    fn visit_arguments(&mut self, arguments: &mut Punctuated<Expr, Token![,]>) {
        for index in 0..arguments.len() {
            let is_used_later = arguments.iter().skip(index + 1).any(mentions_self);
            let is_shared = self.is_borrowed || is_used_later || arguments.iter().any(borrows_self);
            if !(is_shared && is_self(&arguments[index])) {
                self.visit_expr_mut(&mut arguments[index]);
            }
        }
    }
}

impl VisitMut for Reborrow {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if path.path.is_ident("self") => {
                *expr = Expr::Verbatim(code_at!(first_span(path)=> (&mut *#path)));
            }
            Expr::Call(call) => {
                self.visit_expr_mut(&mut call.func);
                self.visit_arguments(&mut call.args);
            }
            Expr::MethodCall(call) => {
                let borrows = mentions_self(&call.receiver);
                if !is_self(&call.receiver) {
                    self.visit_expr_mut(&mut call.receiver);
                }
                self.under_borrow(borrows, |this| this.visit_arguments(&mut call.args));
            }
            Expr::ForLoop(syn::ExprForLoop { expr: head, .. })
            | Expr::Match(syn::ExprMatch { expr: head, .. }) => {
                self.under_borrow(borrows_self(head), |this| visit_mut::visit_expr_mut(this, expr));
            }
            Expr::Let(binding) => {
                self.is_borrowed |= borrows_self(&binding.expr);
                visit_mut::visit_expr_mut(self, expr);
            }
            Expr::Field(field) if is_self(&field.base) => {}
            Expr::Index(index) if is_self(&index.expr) => self.visit_expr_mut(&mut index.index),
            Expr::Reference(reference) if is_self(&reference.expr) => {}
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) && is_self(&unary.expr) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.under_borrow(false, |this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        let borrows = local.init.as_ref().is_some_and(|init| borrows_self(&init.expr));
        visit_mut::visit_local_mut(self, local);
        self.is_borrowed |= borrows;
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

fn is_self(expr: &Expr) -> bool {
    as_ident(expr).is_some_and(|name| name == "self")
}

fn mentions_self(expr: &Expr) -> bool {
    leaves(expr.to_token_stream()).iter().any(|token| is_word(token, "self"))
}

fn borrows_self(expr: &Expr) -> bool {
    is_borrow(expr) && mentions_self(expr)
}
