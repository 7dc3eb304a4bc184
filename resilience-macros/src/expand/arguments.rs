//! The code that carries out the plan for the arguments.

use super::Writer;
use crate::arguments::{Argument, CloneReason, Handling};
use crate::syntax::{replace_self, verbatim};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::Block;

impl Writer<'_> {
    /// The statements before the attempt that take spare clones, and those after it that put them back.
    pub(super) fn spares(&self, plan: &[Argument]) -> (TokenStream, TokenStream) {
        let private = &self.paths.private;
        let (mut take, mut restore) = (TokenStream::new(), TokenStream::new());
        for (index, argument) in plan.iter().enumerate() {
            let Argument { ident, cfgs, .. } = argument;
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
            take.extend(code!(#(#cfgs)* let #spare = #value;));
            restore.extend(code!(#(#cfgs)* { #put_back }));
        }
        (take, restore)
    }

    fn cloned(&self, argument: &Argument, reason: CloneReason) -> TokenStream {
        let (ident, span) = (&argument.ident, argument.ident.span());
        let private = self.paths.private_at(span);
        let spare = |name, why| code_at!(span=> <#name as #private::#why<_>>::spare(&#ident));
        let word = |word| Ident::new(word, Span::mixed_site().located_at(span));
        match reason {
            CloneReason::TypeIsClone => code!(#private::Clone::clone(&#ident)),
            CloneReason::Fresh => spare(code_at!(span=> ()), word("Fresh")),
            CloneReason::Consumed if argument.name == "self" => {
                spare(code_at!(span=> ()), word("ConsumedSelf"))
            }
            CloneReason::Consumed => {
                let mut name = ident.clone();
                name.set_span(Span::mixed_site().located_at(span));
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
        for Argument { ident, declared_mut, cfgs, handling, .. } in plan {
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
            opening.extend(code!(#(#cfgs)* #statement));
        }
        let state = self
            .options
            .state
            .iter()
            .flat_map(|given| &given.value.0)
            .map(|variable| &variable.name);
        code!(#opening #(#private::hold(&mut #state);)*)
    }
}
