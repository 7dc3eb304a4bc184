//! Keeps the body from moving a `&mut self` that cannot be renamed throughout, because a macro may
//! quote it.
//!
//! ```text
//! assert!(self.is_open); send(self)   =>   assert!(self.is_open); let __self = &mut *self; send(__self)
//! if done { return send(self); }      =>   if done { return send(&mut *self); }
//! ```
//!
//! A call moves `self` only if its parameter is generic, which the macro cannot see. A new name for
//! the end of the body is right either way. A reborrow at one use is unique, and so clashes with any
//! other borrow: it is left out where the code shows that `self` is not moved.

use crate::syntax::receiver::{self, Renaming};
use crate::syntax::{as_ident, first_span, known_macros, leaves, peel, verbatim};
use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Pat, PatIdent, Stmt, Token, UnOp};

pub fn keep_self(body: &mut Block, receiver: &Ident) {
    let start = start_of_new_name(&body.stmts);
    let end = start.map(|start| body.stmts.split_off(start)).unwrap_or_default();
    let is_used_later = end.iter().any(mentions_self);
    Reborrow { is_used_later, ..Reborrow::default() }.visit_block_mut(body);
    if !end.is_empty() {
        let name = receiver::other_name(receiver);
        let renamed = receiver::rename(code!(#(#end)*), &name);
        body.stmts.push(verbatim(code!(let #name = &mut *#receiver; #renamed)));
    }
}

/// The first statement from which `self` needs a new name, and can have it: nothing from there on
/// quotes `self`, or uses an earlier variable that may borrow from it.
fn start_of_new_name(statements: &[Stmt]) -> Option<usize> {
    let quotes_self = |statement: &Stmt| {
        receiver::effect_of_renaming(statement.to_token_stream()) == Renaming::Visible
    };
    let earliest = statements.iter().rposition(quotes_self).map_or(0, |index| index + 1);
    let latest = statements.iter().rposition(passes_self_on)?;
    let words: Vec<_> = statements.iter().map(words).collect();
    let uses = Uses::new(&words);

    let (mut declared, mut may_borrow) = (HashSet::new(), HashSet::new());
    let mut borrows_end = 0;
    for start in 0..=latest {
        if start >= earliest && start >= borrows_end {
            return Some(start);
        }
        if let Stmt::Local(local) = &statements[start] {
            declared.extend(bound_names(&local.pat));
        }
        if words[start].contains("self") || !words[start].is_disjoint(&may_borrow) {
            for name in words[start].intersection(&declared) {
                borrows_end = borrows_end.max(uses.end_of(name));
                may_borrow.insert(name.clone());
            }
        }
    }
    None
}

/// For each word in a block, how many statements it takes to pass its last use.
struct Uses<'a>(HashMap<&'a str, usize>);

impl<'a> Uses<'a> {
    fn new(words_of_statements: &'a [HashSet<String>]) -> Self {
        let mut ends = HashMap::new();
        for (index, words) in words_of_statements.iter().enumerate() {
            for word in words {
                ends.insert(&**word, index + 1);
            }
        }
        Self(ends)
    }

    fn end_of(&self, word: &str) -> usize {
        self.0.get(word).copied().unwrap_or(0)
    }
}

fn passes_self_on(statement: &Stmt) -> bool {
    let mut search = Reborrow::default();
    search.visit_stmt_mut(&mut statement.clone());
    search.has_seen_self
}

#[derive(Default)]
struct Reborrow {
    /// Whether the code that runs next is sure to use `self`, so that this point cannot move it.
    is_used_later: bool,
    /// Whether an expression or a variable that is still needed visibly borrows from `self`.
    is_borrowed: bool,
    has_seen_self: bool,
}

impl Reborrow {
    fn with(&mut self, is_used_later: bool, is_borrowed: bool, visit: impl FnOnce(&mut Self)) {
        let outer = (self.is_used_later, self.is_borrowed);
        (self.is_used_later, self.is_borrowed) = (is_used_later, is_borrowed);
        visit(self);
        (self.is_used_later, self.is_borrowed) = outer;
    }

    fn visit_arguments(&mut self, arguments: &mut Punctuated<Expr, Token![,]>, is_borrowed: bool) {
        let is_borrowed = self.is_borrowed || is_borrowed || arguments.iter().any(borrows_self);
        for index in 0..arguments.len() {
            let is_used_later =
                self.is_used_later || arguments.iter().skip(index + 1).any(mentions_self);
            if is_borrowed && is_self(&arguments[index]) {
                self.has_seen_self = true;
            } else {
                self.with(is_used_later, is_borrowed, |this| {
                    this.visit_expr_mut(&mut arguments[index])
                });
            }
        }
    }
}

impl VisitMut for Reborrow {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_borrowed = self.is_borrowed;
        match expr {
            Expr::Path(path) if path.path.is_ident("self") => {
                self.has_seen_self = true;
                if !self.is_used_later {
                    *expr = Expr::Verbatim(code_at!(first_span(path)=> (&mut *#path)));
                }
            }
            Expr::Call(call) => {
                self.visit_expr_mut(&mut call.func);
                self.visit_arguments(&mut call.args, false);
            }
            Expr::MethodCall(call) => {
                let receiver_borrows =
                    mentions_self(&call.receiver) && !matches!(*call.receiver, Expr::Call(_));
                if !is_self(&call.receiver) {
                    self.visit_expr_mut(&mut call.receiver);
                }
                self.visit_arguments(&mut call.args, receiver_borrows);
            }
            // The next round uses `self` again, unless a block leaves the loop.
            Expr::ForLoop(syn::ExprForLoop { expr: head, body, .. })
            | Expr::While(syn::ExprWhile { cond: head, body, .. }) => {
                self.visit_expr_mut(head);
                self.with(true, is_borrowed, |this| this.visit_block_mut(body));
            }
            Expr::Return(_) | Expr::Break(_) => {
                self.with(false, is_borrowed, |this| visit_mut::visit_expr_mut(this, expr));
            }
            Expr::Match(matched) => {
                let borrows = borrows_self(&matched.expr);
                self.visit_expr_mut(&mut matched.expr);
                for arm in &mut matched.arms {
                    let is_needed =
                        bound_names(&arm.pat).iter().any(|name| mentions(&arm.body, name));
                    self.with(self.is_used_later, is_borrowed || (borrows && is_needed), |this| {
                        this.visit_arm_mut(arm)
                    });
                }
            }
            Expr::If(syn::ExprIf { cond, then_branch, else_branch, .. }) => {
                let borrows = matches!(&**cond, Expr::Let(binding) if borrows_self(&binding.expr));
                self.visit_expr_mut(cond);
                self.with(self.is_used_later, is_borrowed || borrows, |this| {
                    this.visit_block_mut(then_branch)
                });
                else_branch.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
            }
            Expr::Field(field) if is_self(&field.base) => {}
            Expr::Index(index) if is_self(&index.expr) => self.visit_expr_mut(&mut index.index),
            Expr::Reference(reference) if is_self(&reference.expr) => {}
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) && is_self(&unary.expr) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        const EXITS: &str = "return break bail panic todo unimplemented unreachable exit";
        let words: Vec<_> = block.stmts.iter().map(words).collect();
        let uses = Uses::new(&words);
        let exits_end = EXITS.split(' ').map(|exit| uses.end_of(exit)).max().unwrap_or(0);
        let last_self = block.stmts.iter().rposition(mentions_self);
        let mut borrowers = Vec::<String>::new();
        for (index, statement) in block.stmts.iter_mut().enumerate() {
            let runs_on = exits_end <= index + 1;
            let is_used_later = last_self > Some(index) || (self.is_used_later && runs_on);
            borrowers.retain(|name| uses.end_of(name) > index);
            let is_borrowed = self.is_borrowed || !borrowers.is_empty();
            if let Stmt::Local(syn::Local { pat, init: Some(init), .. }) = statement {
                let names = bound_names(pat);
                borrowers.retain(|name| !names.contains(name));
                borrowers.extend(names.into_iter().filter(|_| borrows_self(&init.expr)));
            }
            self.with(is_used_later, is_borrowed, |this| this.visit_stmt_mut(statement));
        }
    }

    skip!(visit_item_mut: &mut Item, visit_type_mut: &mut syn::Type, visit_attribute_mut: &mut syn::Attribute);
}

fn bound_names(pat: &Pat) -> Vec<String> {
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, binding: &PatIdent) {
            self.0.push(binding.ident.to_string());
        }

        skip!(visit_expr: &Expr, visit_block: &Block, visit_type: &syn::Type, visit_path: &syn::Path);
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pat);
    names.0
}

fn is_self(expr: &Expr) -> bool {
    as_ident(expr).is_some_and(|name| name == "self")
}

/// The identifiers in `code`, and the names that its format strings capture.
fn words(code: &impl ToTokens) -> HashSet<String> {
    let words_of = |token: TokenTree| match token {
        TokenTree::Literal(text) => known_macros::captures(&text.to_string()),
        other => vec![other.to_string()],
    };
    leaves(code.to_token_stream()).into_iter().flat_map(words_of).collect()
}

fn mentions(code: &impl ToTokens, name: &str) -> bool {
    words(code).contains(name)
}

fn mentions_self(code: &impl ToTokens) -> bool {
    let tokens = leaves(code.to_token_stream());
    (0..tokens.len()).any(|index| receiver::is_self_value(&tokens[index], &tokens[index + 1..]))
}

/// Only what is a borrow beyond reasonable doubt, since a wrong guess leaves `self` to be moved.
fn borrows_self(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Reference(_) => mentions_self(expr),
        Expr::Try(tried) => borrows_self(&tried.expr),
        Expr::MethodCall(call) => match &*call.method.to_string() {
            "unwrap" | "expect" | "ok_or" => borrows_self(&call.receiver),
            "as_ref" | "as_deref" | "as_str" | "as_slice" | "iter" | "first" | "last" | "trim" => {
                mentions_self(expr)
            }
            _ => false,
        },
        _ => false,
    }
}
