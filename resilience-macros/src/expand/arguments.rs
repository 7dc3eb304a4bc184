//! The code that carries out the plan for the arguments.

use super::Writer;
use crate::arguments::{Argument, CloneReason, Handling};
use crate::syntax::{as_ident, first_span, replace_self, verbatim};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, UnOp};

impl Writer<'_> {
    /// The statements before the attempt that take spare clones, and those after it that put them back.
    pub(super) fn spares(&self, plan: &[Argument]) -> (TokenStream, TokenStream) {
        let private = &self.paths.private;
        let (mut take, mut restore) = (TokenStream::new(), TokenStream::new());
        for (index, argument) in plan.iter().enumerate() {
            let Argument { ident, attributes, .. } = argument;
            let spare = Ident::new(&format!("__spare{index}"), Span::mixed_site());
            let (value, put_back) = match argument.handling {
                Handling::Clone(reason) => (self.cloned(argument, reason), code!(#ident = #spare;)),
                Handling::CloneOrLend => (
                    code_at!(ident.span()=> #private::Probe(&#ident).spare_if_clone()),
                    code! {
                        match #spare.take() {
                            #private::Ok(__spare) => #ident = __spare,
                            #private::Err(__lent) => __lent.carry_on(),
                        }
                    },
                ),
                _ => continue,
            };
            take.extend(code!(#(#attributes)* let #spare = #value;));
            restore.extend(code!(#(#attributes)* { #put_back }));
        }
        (take, restore)
    }

    fn cloned(&self, argument: &Argument, reason: CloneReason) -> TokenStream {
        let (ident, span) = (&argument.ident, argument.ident.span());
        let private = self.paths.private_at(span);
        let spare = |name, why| code_at!(span=> <#name as #private::#why<_>>::spare(&#ident));
        let our_span = Span::mixed_site().located_at(span);
        let word = |word| Ident::new(word, our_span);
        match reason {
            CloneReason::TypeIsClone => code!(#private::Clone::clone(&#ident)),
            CloneReason::Fresh => spare(code_at!(span=> ()), word("Fresh")),
            CloneReason::Consumed if argument.name == "self" => {
                spare(code_at!(span=> ()), word("ConsumedSelf"))
            }
            CloneReason::Consumed => {
                // Raw, because a keyword of our edition may be a name in the user's.
                let name = Ident::new_raw(&ident.unraw().to_string(), our_span);
                let spare = spare(code_at!(span=> #name), word("Consumed"));
                code_at!(span=> { enum #name {} #spare })
            }
        }
    }

    /// The statements that open an attempt. They fix how it captures each argument, and may need
    /// `self` renamed in `body`.
    pub(super) fn open_attempt(&self, plan: &[Argument], body: &mut Block) -> TokenStream {
        let private = &self.paths.private;
        let mut opening = TokenStream::new();
        for Argument { ident, declared_mut, attributes, handling, .. } in plan {
            let mut rebind = |value: TokenStream| {
                let mut name = ident.clone();
                if ident == "self" {
                    // `let self` is not allowed.
                    name = Ident::new("this", Span::mixed_site());
                    let statements = body.stmts.iter().map(ToTokens::to_token_stream).collect();
                    body.stmts = vec![verbatim(replace_self(statements, &name))];
                }
                code!(let #declared_mut #name = #value;)
            };
            let statement = match handling {
                Handling::LendTarget => code!(#private::hold(&mut *#ident);),
                Handling::ReborrowAtUses => {
                    ReborrowSelf.visit_block_mut(body);
                    code!(#private::hold(&mut *#ident);)
                }
                // Under `fresh`, only the new binding uses the `mut`.
                Handling::Reborrow if declared_mut.is_some() => {
                    rebind(code!({ #private::hold(&mut #ident); &mut *#ident }))
                }
                Handling::Reborrow => rebind(code!(&mut *#ident)),
                Handling::Repin => rebind(code!(#private::Pin::as_mut(&mut #ident))),
                // Bound anew, it is `mut` only if the user said so.
                Handling::Clone(_) if ident != "self" => rebind(ident.to_token_stream()),
                Handling::Lend | Handling::Clone(_) | Handling::CloneOrLend => {
                    code!(#private::hold(&mut #ident);)
                }
                Handling::CloneSurrounding => {
                    code!(let mut #ident = #private::Clone::clone(&#ident); #private::hold(&mut #ident);)
                }
            };
            opening.extend(code!(#(#attributes)* #statement));
        }
        opening
    }

    /// Makes the attempt capture the `state` variables as it does lent arguments.
    pub(super) fn hold_state(&self) -> TokenStream {
        let private = &self.paths.private;
        let state = self.options.state_variables().map(|variable| &variable.name);
        code!(#(#private::hold(&mut #state);)*)
    }
}

/// Writes `(&mut *self)` wherever `self` is used whole.
struct ReborrowSelf;

impl VisitMut for ReborrowSelf {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_self = |expr: &Expr| as_ident(expr).is_some_and(|name| name == "self");
        match expr {
            Expr::Path(path) if path.path.is_ident("self") => {
                *expr = Expr::Verbatim(code_at!(first_span(path)=> (&mut *#path)));
            }
            Expr::MethodCall(call) if is_self(&call.receiver) => {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Field(field) if is_self(&field.base) => {}
            Expr::Reference(reference) if is_self(&reference.expr) => {}
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) && is_self(&unary.expr) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
