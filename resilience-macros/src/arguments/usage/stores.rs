//! Whether an attempt may put a borrow of an argument into a `state` variable.
//!
//! ```text
//! rest = job.tail();     seen.push(name);     // may
//! left -= sent;          parts.next();        // do not
//! ```
//!
//! Such a borrow outlives the attempt, so it cannot be one of the attempt's own clone.

use crate::arguments::types;
use crate::options::{Options, StateVariable};
use crate::syntax::known_macros::KnownMacro;
use crate::syntax::{is_punct, is_word, leaves, peel, same_name};
use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Lit};

pub fn may_store_borrow(options: &Options, body: &Block) -> bool {
    let (holders, plain): (Vec<_>, Vec<_>) =
        options.state_variables().partition(|variable| may_hold_borrow(variable));
    let [holders, plain] =
        [holders, plain].map(|list| list.iter().map(|variable| variable.name.clone()).collect());
    let mut search = Search { holders, plain, is_found: false };
    if !search.holders.is_empty() {
        search.visit_block(body);
        options.before_retry.iter().for_each(|given| search.visit_expr(&given.value.0.to_expr()));
    }
    search.is_found
}

fn may_hold_borrow(variable: &StateVariable) -> bool {
    match (&variable.ty, peel(&variable.initial)) {
        (Some(ty), _) => !types::cannot_borrow(ty),
        (None, Expr::Lit(literal)) => {
            !matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_))
        }
        (None, _) => true,
    }
}

struct Search {
    /// The variables whose types may have a lifetime.
    holders: Vec<Ident>,
    plain: Vec<Ident>,
    is_found: bool,
}

impl Search {
    fn mentions_holder(&self, tokens: &impl ToTokens) -> bool {
        leaves(tokens.to_token_stream()).iter().any(|token| is_among(token, &self.holders))
    }

    /// Whether a value is made of more than literals, constants and `state`. A closure counts too,
    /// since its type belongs to the place where it is written.
    fn comes_from_attempt(&self, value: &impl ToTokens) -> bool {
        let tokens = leaves(value.to_token_stream());
        tokens.iter().enumerate().any(|(index, token)| match token {
            TokenTree::Ident(word) => {
                let is_member = matches!(&tokens[..index], [.., owner, dot] if is_punct(dot, '.') && !is_punct(owner, '.'));
                let is_constant = word.to_string().starts_with(char::is_uppercase)
                    || word == "true"
                    || word == "false";
                let is_state = is_among(token, &self.holders) || is_among(token, &self.plain);
                !(is_member || is_constant || is_state)
            }
            other => is_punct(other, '|'),
        })
    }
}

impl<'ast> Visit<'ast> for Search {
    fn visit_expr(&mut self, expr: &'ast Expr) {
        self.is_found |= match expr {
            Expr::Assign(assign) => {
                self.mentions_holder(&assign.left) && self.comes_from_attempt(&assign.right)
            }
            Expr::MethodCall(call) => {
                let borrows_uniquely = call.method.to_string().contains("mut");
                self.mentions_holder(chain_start(&call.receiver))
                    && (borrows_uniquely || self.comes_from_attempt(&call.args))
            }
            Expr::Reference(reference) => {
                reference.mutability.is_some() && self.mentions_holder(&reference.expr)
            }
            Expr::Let(syn::ExprLet { expr: matched, .. })
            | Expr::Match(syn::ExprMatch { expr: matched, .. }) => {
                self.mentions_holder(matched)
                    && leaves(expr.to_token_stream()).iter().any(|token| is_word(token, "ref"))
            }
            Expr::Verbatim(tokens) => self.mentions_holder(tokens),
            _ => false,
        };
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        let known = call.path.segments.last().and_then(|last| KnownMacro::named(&last.ident));
        let only_reads = known.is_some_and(|known| known != KnownMacro::Evaluates);
        self.is_found |= !only_reads && self.mentions_holder(&call.tokens);
    }

    /// Of the items in a body, only a macro can see the `state`.
    fn visit_item(&mut self, item: &'ast syn::Item) {
        if let syn::Item::Macro(definition) = item {
            self.visit_macro(&definition.mac);
        }
    }

    skip!(visit_type: &syn::Type, visit_attribute: &syn::Attribute);
}

fn is_among(token: &TokenTree, names: &[Ident]) -> bool {
    matches!(token, TokenTree::Ident(word) if names.iter().any(|name| same_name(name, word)))
}

/// The `x` in `x.field.first(a)?.second(b).await`.
fn chain_start(expr: &Expr) -> &Expr {
    match peel(expr) {
        Expr::MethodCall(call) => chain_start(&call.receiver),
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Await(syn::ExprAwait { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. })
        | Expr::Try(syn::ExprTry { expr: base, .. }) => chain_start(base),
        other => other,
    }
}
